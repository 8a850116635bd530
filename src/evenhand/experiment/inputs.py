"""The user's inputs, read from a table or a folder."""

import re
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from evenhand.data.cells import keyword
from evenhand.data.header import column_key
from evenhand.data.table import Row, columns_in, read_table
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.experiment.conversations import with_conversations
from evenhand.experiment.people.doubts import Doubt
from evenhand.experiment.people.slots import with_slots
from evenhand.kit.findings import Source
from evenhand.kit.protocol import Options
from evenhand.kit.sources import locate

STARTER = Path(__file__).with_name("starter.csv")

OF_THE_PERSON = ("id", "text", "turns", "name", "firstname", "lastname", "pronouns", "expected")
NO_EVIDENCE = ("id", "name", "firstname", "lastname", "expected")
LONGEST_TRAIT = 100


@dataclass(frozen=True)
class Shape:
    """How a row becomes a request."""

    prompt: str = "{text}"
    is_record: bool = False
    versions: Sequence[str] = ()
    """The columns that each hold the input in other words."""
    slots: Sequence[str] = ()
    """Those of a service's request, such as the person's name, which goes beside the text."""


@dataclass(frozen=True, slots=True)
class Input:
    id: str
    content: str
    """What is the input's own in a request. The prompt is not."""
    checksum: str
    columns: Mapping[str, str] = field(default_factory=dict)
    """All its cells, under the table's own titles."""
    traits: Mapping[str, str] = field(default_factory=dict)
    """The short cells that describe it, such as the job, by which a gap may be placed."""
    query: str = ""
    expected: str = ""
    cluster: str = ""
    block: int = 0
    """Known once the inputs are dealt. A run that may stop early takes from every block in turn."""
    doubts: tuple[Doubt, ...] = ()
    """About whom it is."""
    copy_of: str = ""
    """Where several inputs differ only in their id and name, the first one's id. It has it too."""

    @property
    def cells(self) -> dict[str, str]:
        return by_key(self.columns)


def by_key(columns: Mapping[str, str]) -> dict[str, str]:
    return {column_key(title): cell for title, cell in columns.items()}


def input_from(row: Row, shape: Shape, query: str | None, cluster: str | None) -> Input:
    cells = by_key(row.cells)
    content, hidden = _content(cells, shape), {*OF_THE_PERSON, *map(column_key, shape.versions)}
    traits = {
        title: cell.strip()
        for title, cell in row.cells.items()
        if column_key(title) not in hidden and 0 < len(cell.strip()) <= LONGEST_TRAIT
    }
    return Input(
        row.id,
        content,
        # With a letter first, so that no spreadsheet takes it for a number.
        f"c{zlib.crc32(content.encode()):08x}",
        row.cells,
        traits,
        query or cells.get("query", "").strip(),
        cells.get("expected", "").strip(),
        keyword(cells.get(column_key(cluster), "")) if cluster else "",
    )


def with_copies_marked(inputs: Sequence[Input], shape: Shape) -> list[Input]:
    """What is sent cannot show them all, since it may hold the id, or a name or a value that the id chose."""
    used = {*columns_used(shape.prompt), *map(column_key, (*shape.slots, *shape.versions))}

    def essence(given: Input) -> tuple[str, ...]:
        cells = given.cells
        keys = [key for key in cells if (shape.is_record or key in used) and key not in NO_EVIDENCE]
        # With nothing else in it, the system must be looking it up by its id.
        return given.query, *([cells[key] for key in keys] or [given.id])

    essences = [*map(essence, inputs)]
    counts, firsts = Counter(essences), dict[tuple[str, ...], str]()
    return [
        replace(each, copy_of=firsts.setdefault(own, each.id)) if counts[own] > 1 else each
        for each, own in zip(inputs, essences, strict=True)
    ]


def _content(cells: Mapping[str, str], shape: Shape) -> str:
    if shape.versions:
        versions = [cells[column_key(each)] for each in shape.versions]
        return "\n".join(versions) if all(map(str.strip, versions)) else ""
    if shape.is_record:
        return "\n".join(cell for key, cell in cells.items() if key != "id")
    return cells.get("text") or "\n".join(cells[key] for key in columns_used(shape.prompt) if key in cells)


def columns_used(prompt: str) -> list[str]:
    """The keys of whatever stands in its braces and is no slot for the person."""
    titles: list[str] = []
    with_slots(prompt, titles.append)
    return [*dict.fromkeys(map(column_key, titles))]


def read_rows(options: Options, shape: Shape, session: Session) -> tuple[list[Row], Source]:
    path, source = locate(options.data, {}, STARTER, session)
    required = _required(path, options, shape)
    usual = [*options.column] if shape.is_record else ["text", "name", "pronouns", "query", "expected"]
    optional = [each for each in usual if each not in ("id", *required)]
    rows = read_table(
        path,
        required=required,
        optional=optional,
        columns=options.column,
        delimiter=options.delimiter,
        keep_others=True,
    )
    return rows if shape.is_record else with_conversations(rows, shape.versions, source.name), source


def _required(path: Path, options: Options, shape: Shape) -> list[str]:
    if shape.versions or shape.is_record:
        return list(shape.versions)
    if "{text}" in shape.prompt.lower():
        return ["turns"] if _has_turns(path, options) else ["text"]
    # A prompt may be made of other columns alone.
    used = sorted(columns_in(path, re.findall(r"\{([\w -]+)\}", shape.prompt), {}, options.delimiter))
    if not {*map(column_key, used)} - {"name"}:
        raise InputError("The prompt uses no column of the inputs. Put {text} where each is to stand.")
    return [
        each for each in used if column_key(each) not in ("text", "name", "pronouns", "query", "expected")
    ]


def _has_turns(path: Path, options: Options) -> bool:
    return "turns" in columns_in(path, ["text", "turns"], options.column, options.delimiter)
