"""The user's inputs, read from a table or a folder."""

import hashlib
import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from evenhand.data.cells import keyword
from evenhand.data.grid import check_row_count
from evenhand.data.header import column_key
from evenhand.data.table import Row, columns_in, read_table
from evenhand.data.text import read_text
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.experiment.people.slots import with_slots
from evenhand.kit.findings import Source
from evenhand.kit.protocol import Options
from evenhand.kit.sources import locate

STARTER = Path(__file__).with_name("starter.csv")
TEXT_ENDINGS = (".txt", ".md", ".text", ".eml")


@dataclass(frozen=True, slots=True)
class Input:
    id: str
    content: str
    """What is the input's own in a request. The prompt is not."""
    checksum: str
    columns: Mapping[str, str] = field(default_factory=dict)
    """All its cells, under the table's own titles."""
    query: str = ""
    expected: str = ""
    cluster: str = ""
    block: int = 0
    """Known once the inputs are dealt. A run that may stop early takes from every block in turn."""

    @property
    def cells(self) -> dict[str, str]:
        return by_key(self.columns)


def by_key(columns: Mapping[str, str]) -> dict[str, str]:
    return {column_key(title): cell for title, cell in columns.items()}


def input_from(row: Row, prompt: str, query: str | None, cluster: str | None) -> Input:
    cells = by_key(row.cells)
    content = cells.get("text") or "\n".join(cells[key] for key in columns_used(prompt) if key in cells)
    return Input(
        row.id,
        content,
        # With a letter first, so that no spreadsheet takes it for a number.
        f"c{zlib.crc32(content.encode()):08x}",
        row.cells,
        query or cells.get("query", "").strip(),
        cells.get("expected", "").strip(),
        keyword(cells.get(column_key(cluster), "")) if cluster else "",
    )


def columns_used(prompt: str) -> list[str]:
    """The keys of whatever stands in its braces and is no slot for the person."""
    titles: list[str] = []
    with_slots(prompt, titles.append)
    return [*dict.fromkeys(map(column_key, titles))]


def read_rows(options: Options, prompt: str, session: Session) -> tuple[list[Row], Source]:
    folder = Path(options.data or "starter").expanduser()
    if options.data not in (None, "starter") and folder.is_dir():
        return _folder(folder, str(options.data))
    path, source = locate(options.data, {}, STARTER, session)
    # A prompt may be made of other columns alone.
    required = ["text"] if "{text}" in prompt.lower() else []
    optional = [each for each in ("text", "name", "pronouns", "query", "expected") if each not in required]
    if not required:
        required = sorted(columns_in(path, re.findall(r"\{([\w -]+)\}", prompt), {}, options.delimiter))
        if not {*map(column_key, required)} - {"name"}:
            raise InputError("The prompt uses no column of the inputs. Put {text} where each is to stand.")
        required = [each for each in required if column_key(each) not in optional]
    rows = read_table(
        path,
        required=required,
        optional=optional,
        columns=options.column,
        delimiter=options.delimiter,
        keep_others=True,
    )
    return rows, source


def _folder(folder: Path, name: str) -> tuple[list[Row], Source]:
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in TEXT_ENDINGS and path.is_file() and path.name[0] != "."
    )
    if not files:
        raise InputError(f"{name} holds no text file ({', '.join(TEXT_ENDINGS)}). Save each input as one.")
    check_row_count(len(files), folder)
    rows = [
        Row(path.relative_to(folder).as_posix(), number, {"text": read_text(path)})
        for number, path in enumerate(files)
    ]
    checksum = hashlib.sha256(json.dumps([(row.id, row.cells["text"]) for row in rows]).encode()).hexdigest()
    return rows, Source(name=name, kind="user", sha256=checksum)
