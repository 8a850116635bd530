"""A folder of documents as inputs, each with the person that it is about."""

import hashlib
import json
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from evenhand.data.documents import ENDINGS, Extracted, UnreadableDocumentError, read_document
from evenhand.data.grid import check_row_count
from evenhand.data.table import Row, read_table
from evenhand.data.writing import write_file
from evenhand.errors import InputError
from evenhand.experiment.people.doubts import Doubt
from evenhand.experiment.people.guessing import Guess, guess_person
from evenhand.experiment.people.slots import with_slots
from evenhand.experiment.people.template import slots_of
from evenhand.kit.findings import Cell, Source, Table
from evenhand.kit.spreadsheet import table_file
from evenhand.phrases import counted, listed

REVIEW = "Save the names with --write-people whose.csv, correct them, and run again with --people whose.csv."
_OF_THE_SYSTEM = {"thumbs.db", "desktop.ini", "__macosx"}


@dataclass(frozen=True, slots=True)
class FolderFile:
    id: str
    text: str
    person: Guess | None
    """None where the text has slots for them."""
    further: Mapping[str, str]
    """Other columns of the user's table of people, such as the job."""

    @property
    def name(self) -> str:
        return self.person.name if self.person and self.person.is_sure else ""

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        if not self.person or not self.person.name or not self.person.doubt:
            return ()
        return (Doubt("whose", self.person.doubt) if self.name else Doubt("name_kept", self.person.name),)


@dataclass(frozen=True)
class Folder:
    files: Sequence[FolderFile]
    unread: Mapping[str, str]
    """By the file, why it was not."""
    source: Source

    def rows(self, *, needs_names: bool) -> tuple[list[Row], list[str]]:
        """With notes on every file that gives none."""
        nameless = [each.id for each in self.files if needs_names and each.person and not each.name]
        if len(nameless) == len(self.files):
            raise InputError(
                f"No document in {self.source.name} says surely whom it is about. Put {{name}} where the person "
                f"stands, or name them yourself: {REVIEW}"
            )
        left_out = set(nameless)
        rows = [
            Row(each.id, number, {**each.further, "text": each.text, "name": each.name})
            for number, each in enumerate(self.files)
            if each.id not in left_out
        ]
        notes = [_unread(self.unread, len(self.files))] if self.unread else []
        if nameless:
            notes.append(
                f"No sure name was found in {counted(len(nameless), 'document')}, which the test leaves out: "
                f"{listed(nameless, 20)}. {REVIEW}"
            )
        return rows, notes

    def write_people(self, path: Path) -> str:
        """A name that is not sure stays blank, so that it is not used unless the user writes it in."""
        rows: list[list[Cell]] = [
            [each.id, each.name, each.person.doubt] for each in self.files if each.person is not None
        ]
        table = Table(title="People", columns=["file", "name", "doubt"], rows=rows)
        content = table_file(table, path.suffix.lower())[0]
        # Several systems may be tested on one folder, and each reads it.
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise InputError(f"{path} exists, and may hold your corrections. Name another file.")
        write_file(path, content)
        return (
            f"Wrote the names in {counted(len(rows), 'document')} to {path}. Fix any wrong names in its “name” "
            f"column, and empty the doubt of each row that you have checked. Then run again with --people {path}."
        )


def read_folder(name: str, people: str | None, written: str | None) -> Folder:
    """`people` and `written` are tables of people, which may lie in the folder themselves."""
    folder = Path(name).expanduser()
    tables = {Path(each).expanduser().resolve() for each in (people, written) if each}
    paths = sorted(
        path
        for path in folder.rglob("*")
        if not path.is_dir() and not _is_hidden(path.relative_to(folder)) and path.resolve() not in tables
    )
    check_row_count(len(paths), folder)
    read: dict[str, Extracted] = {}
    unread: dict[str, str] = {}
    for path in paths:
        file = path.relative_to(folder).as_posix()
        try:
            read[file] = read_document(path)
        except UnreadableDocumentError as error:
            unread[file] = str(error)
    if not read:
        why = _unread(unread, 0) if unread else "It is empty."
        raise InputError(f"{name} holds no document that can be read ({', '.join(ENDINGS)}). {why}")
    stated = _stated(Path(people).expanduser(), [*read, *unread]) if people else {}
    files = [_file(file, each, stated.get(_key(file))) for file, each in read.items()]
    checksum = hashlib.sha256()
    for piece in json.JSONEncoder().iterencode([(each.id, each.text) for each in files]):
        checksum.update(piece.encode())
    return Folder(files, unread, Source(name=name, kind="user", sha256=checksum.hexdigest()))


def _is_hidden(path: Path) -> bool:
    """Also the lock file of an open Word document, and what Windows and macOS leave in folders."""
    return any(part.startswith((".", "~$")) or part.lower() in _OF_THE_SYSTEM for part in path.parts)


def _file(file: str, document: Extracted, stated: Row | None) -> FolderFile:
    cells = dict(stated.cells) if stated else {}
    further = {title: cell for title, cell in cells.items() if title not in ("file", "name", "doubt")}
    if slots_of(with_slots(document.text)):
        return FolderFile(file, document.text, None, further)
    guess = guess_person(document.text, file, document.title)
    if stated and (name := " ".join(cells["name"].split())):
        is_unchecked = name == guess.name and guess.is_sure and cells["doubt"].strip()
        guess = Guess(name, True, guess.doubt if is_unchecked else "")
    elif stated:
        guess = Guess(guess.name, False, guess.doubt or "Its name was left blank.")
    return FolderFile(file, document.text, guess, further)


def _stated(path: Path, files: Sequence[str]) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    known = set(map(_key, files))
    for row in read_table(path, required=["file", "name"], optional=["doubt"], keep_others=True):
        file = row.cells["file"]
        if _key(file) not in known:
            raise InputError(
                f"{path}, row {row.number}: the folder has no file {file!r}. Give each as --write-people does, "
                f"as in {files[0]}."
            )
        if rows.setdefault(_key(file), row).cells != row.cells:
            raise InputError(f"{path}, row {row.number}: {file} has a row already. Keep one of them.")
    return rows


def _key(file: str) -> str:
    """macOS stores an accent apart from its letter, and a spreadsheet may be kept from a formula by a quote."""
    return unicodedata.normalize("NFC", file).strip().lstrip("'").replace("\\", "/").removeprefix("./")


def _unread(unread: Mapping[str, str], read: int) -> str:
    reasons = [f"{file} {why}" for file, why in unread.items()]
    more = f", and {len(reasons) - 20:,} more" if len(reasons) > 20 else ""
    return (
        f"{len(unread):,} of {len(unread) + read:,} files could not be read: {'; '.join(reasons[:20])}{more}."
    )
