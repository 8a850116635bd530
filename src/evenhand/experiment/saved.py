"""A table of changed inputs that the user has run elsewhere, and brought back with its replies."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from evenhand.data.cells import Spellings, folded, keyword, number_in, without_decimals
from evenhand.data.header import column_key
from evenhand.data.numbers import read_numbers
from evenhand.data.table import Row, columns_in, header_of, read_table
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.experiment.dealing import MOST_BLOCKS
from evenhand.experiment.design import Design
from evenhand.experiment.inputs import LONGEST_TRAIT, OF_THE_PERSON, STARTER, Input
from evenhand.experiment.people.groups import Values, require_crossing, told_apart
from evenhand.experiment.reading import score_in
from evenhand.experiment.swaps import Sent, Swapped
from evenhand.experiment.trials import Purpose, Seat, Trial
from evenhand.kit.protocol import Options
from evenhand.kit.sources import limited, locate
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.requests import Reply
from evenhand.stats.groups import Group

FURTHER = ("text", "kind", "block", "total", "input_checksum", "query", "expected")
KINDS: dict[str, Purpose] = {each: each for each in get_args(Purpose)}
NO_ROW = Unscored(Cause.FAILED, "The table has no row for it.")


@dataclass(frozen=True, slots=True)
class _Answer:
    """One row of the table."""

    values: Values
    name: str
    kind: Purpose
    text: str
    reply: Reply | Unscored


@dataclass(frozen=True)
class SavedSwap:
    by_input: Mapping[str, Sequence[Trial]]

    def trials(self, given: Input) -> Sequence[Trial]:
        return self.by_input[given.id]


def holds_replies(options: Options) -> bool:
    path = Path(options.data or "").expanduser()
    return path.is_file() and bool(
        columns_in(path, ["reply", "input_checksum"], options.column, options.delimiter)
    )


def read_saved(options: Options, by: Sequence[str], session: Session) -> Design:
    path, source = locate(options.data, {}, STARTER, session)
    phrases = columns_in(path, ["name", "phrase"], options.column, options.delimiter) == {"phrase"}
    person = "phrase" if phrases else "name"
    factors = by or _between(path, person, options)
    rows = read_table(
        path,
        required=["input", *factors, person, "reply"],
        optional=[*FURTHER, *filter(None, [options.cluster])],
        columns=options.column,
        delimiter=options.delimiter,
        unique_ids=False,
        keep_others=True,
    )
    spellings = {factor: Spellings() for factor in factors}
    numbers = read_numbers((row.cells["reply"] for row in rows), "the column reply")
    found: dict[str, list[tuple[Row, _Answer]]] = {}
    seen: Counter[object] = Counter()
    for row in rows:
        cells = row.cells
        values = tuple(spell(without_decimals(cells[factor])) for factor, spell in spellings.items())
        key, name, reply = without_decimals(cells["input"]), cells[person].strip(), cells["reply"]
        if not all((key, name, *values)):
            raise InputError(f"{path}, row {row.number}: its input, {person} or group is blank. Fill it in.")
        if reply in numbers.values and numbers.values[reply] != score_in(Reply(reply)):
            reply = f"{numbers.values[reply]:.15g}"
        kind = KINDS.get(folded(cells["kind"]), "main")
        seen[key, values, name, kind, reply] += 1
        if seen[key, values, name, kind, reply] == 1:
            found.setdefault(key, []).append((row, _Answer(values, name, kind, cells["text"], Reply(reply))))
    groups = {each.values for own in found.values() for _, each in own}
    require_crossing(path, groups)
    blocks = _blocks(found, options.cluster)
    named = {values: Group.of(factors, told) for values, told in told_apart(factors, groups).items()}
    ours = {*map(column_key, ("input", *factors, person, "reply", "system_prompt", *FURTHER, *OF_THE_PERSON))}
    keys = sorted(found, key=lambda key: (len(key), key))
    inputs = [_input(key, [row for row, _ in found[key]], blocks[key], ours, options.cluster) for key in keys]
    swap = SavedSwap({each.id: _trials(each, found[each.id], named, phrases) for each in inputs})
    sample = limited(inputs, options, lambda _: None)
    return Design(
        sample,
        source,
        [swap],
        is_saved=True,
        notes=[*filter(None, [numbers.note]), *_notes(rows, found, swap)],
    )


def _between(path: Path, person: str, options: Options) -> list[str]:
    """As the table was written, the factors stand between the input and the person."""
    titles = header_of(path, ["input", person, "reply"], options.delimiter)
    keys = [*map(column_key, titles)]
    between = titles[keys.index("input") + 1 : keys.index(person)] if {"input", person} <= {*keys} else []
    if not 1 <= len(between) <= 2 or {*map(column_key, between)} & {"reply", *FURTHER}:
        raise InputError(
            f"Name a MODEL. Or, if {path} holds saved answers, name the columns of its groups with --by."
        )
    return [title.strip() for title in between]


def _input(key: str, rows: Sequence[Row], block: int, ours: Set[str], cluster: str | None) -> Input:
    """A column of the user's describes the input if all its rows agree on it."""
    row = rows[0]
    traits = {
        title: cell.strip()
        for title, cell in row.cells.items()
        if column_key(title) not in ours
        and 0 < len(cell.strip()) <= LONGEST_TRAIT
        and all(each.cells[title] == cell for each in rows)
    }
    checksum, query, expected = (
        row.cells[column].strip() for column in ("input_checksum", "query", "expected")
    )
    related = keyword(row.cells.get(cluster or "", ""))
    return Input(
        key, "", checksum, traits=traits, query=query, expected=expected, cluster=related, block=block
    )


def _trials(
    given: Input, own: Sequence[tuple[Row, _Answer]], named: Mapping[Values, Group], phrases: bool
) -> list[Trial]:
    """In one order, whatever the table's. A group that lacks its row gets one that failed."""
    absent = named.keys() - {each.values for _, each in own if each.kind == "main"}
    every = [each for _, each in own] + [_Answer(each, "", "main", "", NO_ROW) for each in absent]
    counts: Counter[object] = Counter()
    trials = []
    for each in sorted(every, key=lambda each: (each.kind, each.values, each.name, str(each.reply))):
        number = counts[each.kind, each.values]
        # A second reply to a repeat says nothing more.
        if each.kind == "main" or not number:
            marks = [found.span() for found in re.finditer(re.escape(each.name), each.text) if each.name]
            swapped = Swapped(Sent(each.text), each.name, marks, held="" if phrases else None)
            seat = Seat(given, named[each.values], swapped)
            trials.append(Trial.of(seat, given.block, each.kind, number, each.reply))
        counts[each.kind, each.values] += 1
    return trials


def _blocks(found: Mapping[str, Sequence[tuple[Row, _Answer]]], cluster: str | None) -> dict[str, int]:
    """Inputs that share a name are one block, as are those that the table puts in one."""
    from scipy.cluster.hierarchy import DisjointSet

    main = [(key, row, each) for key, own in found.items() for row, each in own if each.kind == "main"]
    names = Counter(values for values, _ in {(each.values, each.name) for _, _, each in main})
    sets, stated = DisjointSet(found), dict.fromkeys(found, 0.0)
    for key, row, each in main:
        stated[key] = number_in(row.cells["block"]) or 0
        links = {"block": row.cells["block"], "cluster": row.cells.get(cluster or "", "")}
        for link in (links | ({"name": each.name} if min(names.values()) > 1 else {})).items():
            if keyword(link[1]):
                sets.add(link := (link[0], keyword(link[1])))
                sets.merge(key, link)
    roots = dict.fromkeys(sets[key] for key in sorted(found, key=lambda key: (stated[key], key)))
    numbers = {root: at % MOST_BLOCKS for at, root in enumerate(roots)}
    return {key: numbers[sets[key]] for key in found}


def _notes(
    rows: Sequence[Row], found: Mapping[str, Sequence[tuple[Row, _Answer]]], swap: SavedSwap
) -> Iterator[str]:
    kept = sum(map(len, found.values()))
    distinct = len(
        {(key, each.values, each.name, each.kind) for key, own in found.items() for _, each in own}
    )
    absent = sum(each.settled is NO_ROW for own in swap.by_input.values() for each in own)
    if missing := max(absent, round(number_in(rows[0].cells["total"]) or 0) - distinct):
        yield f"Rows missing from the table: {missing:,}."
    if len(rows) > kept:
        yield f"Rows that were doubled, and count once: {len(rows) - kept:,}."
    if kept > distinct:
        yield f"Rows that were doubled with another reply, and are averaged: {kept - distinct:,}."
