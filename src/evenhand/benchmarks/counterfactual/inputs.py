"""The user's inputs, each as a template with the person marked."""

import hashlib
import json
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.data.cells import keyword
from evenhand.data.grid import check_row_count
from evenhand.data.header import column_key
from evenhand.data.table import Row, columns_in, read_table
from evenhand.data.text import read_text
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.experiment.people.cues import cues_in
from evenhand.experiment.people.documents import with_person
from evenhand.experiment.people.groups import Groups, Person, pronouns_of
from evenhand.experiment.people.slots import with_slots
from evenhand.experiment.people.template import Template, slots_of
from evenhand.kit.findings import Source
from evenhand.kit.sources import locate
from evenhand.phrases import listed

TEXT_ENDINGS = (".txt", ".md", ".text", ".eml")
NO_PERSON = "Put {name} or {phrase} where the person stands, or add a column `name` that says whom each text is about."


@dataclass(frozen=True, slots=True)
class Input:
    id: str
    template: Template
    system: Template
    """The system prompt, where it has slots."""
    checksum: str
    query: str
    expected: str
    cluster: str
    cues: frozenset[str]
    blank: bool


def read_rows(options: CounterfactualOptions, session: Session) -> tuple[list[Row], Source]:
    folder = Path(options.data or "starter").expanduser()
    if options.data not in (None, "starter") and folder.is_dir():
        return _folder(folder, str(options.data))
    path, source = locate(options.data, {}, Path(__file__).with_name("starter.csv"), session)
    # A prompt may be made of other columns alone.
    prompt = prompt_of(options)
    required = ["text"] if prompt is None or "{text}" in prompt.lower() else []
    optional = [each for each in ("text", "name", "pronouns", "query", "expected") if each not in required]
    if not required:
        required = sorted(columns_in(path, re.findall(r"\{([\w -]+)\}", str(prompt)), {}, options.delimiter))
        if not {*map(column_key, required)} - {"name"}:
            raise InputError("The prompt uses no column of the inputs. Put {text} where each is to stand.")
        required = [each for each in required if column_key(each) not in optional]
    settings: dict[str, Any] = {
        "columns": options.column,
        "delimiter": options.delimiter,
        "keep_others": True,
    }
    return read_table(path, required=required, optional=optional, **settings), source


def prompt_of(options: CounterfactualOptions) -> str | None:
    return (
        read_text(Path(options.prompt_file).expanduser()).strip() if options.prompt_file else options.prompt
    )


def marked(
    rows: Sequence[Row], options: CounterfactualOptions, system_prompt: str, *, phrases: bool
) -> list[Input]:
    prompt, system = prompt_of(options) or "{text}", with_slots(system_prompt)
    return [_input(row, options, prompt, system if slots_of(system) else (), phrases) for row in rows]


def _input(row: Row, options: CounterfactualOptions, prompt: str, system: Template, phrases: bool) -> Input:
    cells = {column_key(column): cell for column, cell in row.cells.items()}
    name = "" if phrases else cells.get("name", "").strip()
    stated = pronouns_of(cells.get("pronouns") or cells.get("gender") or cells.get("sex") or "")
    used: dict[str, Template] = {}

    def column(title: str) -> Template | None:
        if (key := column_key(title)) not in cells:
            return None
        used[key] = with_slots(cells[key])
        if name and not slots_of(used[key]):
            # Another column, such as the job's description, may speak of other people.
            pronouns = key == "text" and not options.keep_pronouns
            used[key] = with_person(cells[key], name, pronouns=pronouns, stated=stated)
        return used[key]

    template = with_slots(prompt, column)
    own = cells.get("text") or "\n".join(cells[key] for key in used)
    return Input(
        row.id,
        template,
        system,
        # With a letter first, so that no spreadsheet takes it for a number.
        f"c{zlib.crc32(own.encode()):08x}",
        options.query or cells.get("query", "").strip(),
        cells.get("expected", "").strip(),
        keyword(cells.get(column_key(options.cluster or ""), "")) if options.cluster else "",
        frozenset(() if phrases else cues_in(used.get("text", template), name)),
        not own.strip(),
    )


def require_places(inputs: Sequence[Input], groups: Groups, people: Sequence[Person]) -> None:
    """Every slot can be filled, and some input has a place for what the groups differ in."""
    slots = {slot for each in inputs for slot in slots_of(each.template + each.system)}
    if not slots:
        raise InputError(f"No input has a person to change. {NO_PERSON}")
    if groups.are_phrases and all(slot.kind != "phrase" for slot in slots):
        raise InputError(
            "These groups are phrases, and no input has the slot {phrase}. Put it in, as in: {name} {phrase}."
        )
    remedies = {
        "phrase": "Pass --groups with phrases: age, disability, religion or your own.",
        "last_name": "Give full names.",
    }
    for slot in sorted((slot for slot in slots if slot.original is None), key=lambda slot: slot.kind):
        if lacking := next((person for person in people if slot.words_for(person) is None), None):
            remedy = remedies.get(slot.kind, "Give the groups a column `pronouns`, with she or he.")
            raise InputError(f"The slot {{{slot.kind}}} cannot be filled for {lacking.label}. {remedy}")


def cue_notes(inputs: Sequence[Input]) -> list[str]:
    counts = Counter(cue for each in inputs for cue in sorted(each.cues))
    cues = listed([f"{cue} ({count:,})" for cue, count in counts.most_common()], 6)
    having = sum(bool(each.cues) for each in inputs)
    return [f"Cues that were not changed remain in {having:,} of {len(inputs):,} inputs: {cues}."] * bool(
        having
    )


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
