"""A table of changed inputs that the user has run elsewhere, and brought back with its replies."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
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

FURTHER = ("text", "kind", "block", "total", "input_checksum", "query", "expected", "varied")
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


_Rows = dict[str, list[tuple[Row, _Answer]]]
"""Of one swap, by their input."""


@dataclass(frozen=True)
class SavedSwap:
    by_input: Mapping[str, Sequence[Trial]]

    def trials(self, given: Input) -> Sequence[Trial]:
        return self.by_input.get(given.id, ())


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
    numbers = read_numbers((row.cells["reply"] for row in rows), "the column reply")
    parts = _by_swap(rows, factors)
    found = {varied: _answers(path, *own, person, numbers.values) for varied, own in parts.items()}
    blocks = {varied: _blocks(own, options.cluster, by_name=not varied) for varied, own in found.items()}
    ours = {*map(column_key, ("input", *factors, person, "reply", "system_prompt", *FURTHER, *OF_THE_PERSON))}
    given: dict[str, Input] = {}
    for varied, own in found.items():
        for key in own.keys() - given.keys():
            given[key] = _input(key, [row for row, _ in own[key]], blocks[varied][key], ours, options.cluster)
    swaps = []
    for varied, own in found.items():
        groups, its_factors = {each.values for some in own.values() for _, each in some}, parts[varied][1]
        require_crossing(path, groups)
        named = {
            values: Group.of(its_factors, told) for values, told in told_apart(its_factors, groups).items()
        }
        kind = Swapped(Sent(""), held="" if phrases else None, varied=varied or "")
        trials = {key: _trials(given[key], own[key], named, blocks[varied][key], kind) for key in own}
        swaps.append(SavedSwap(trials))
    inputs = [given[key] for key in sorted(given, key=lambda key: (len(key), key))]
    notes = [*filter(None, [numbers.note]), *_notes(rows, [*found.values()], swaps)]
    return Design(limited(inputs, options, lambda _: None), source, swaps, is_saved=True, notes=notes)


def _by_swap(rows: Sequence[Row], factors: Sequence[str]) -> dict[str | None, tuple[list[Row], list[str]]]:
    """The rows and the factors of the person, and of each field that the column `varied` names."""
    fields = {column_key(each): each for each in factors}
    parts: dict[str | None, list[Row]] = {}
    for row in rows:
        parts.setdefault(fields.get(column_key(row.cells["varied"])), []).append(row)
    of_the_person = [
        each for each in factors if each not in parts or any(row.cells[each] for row in parts.get(None, ()))
    ]
    return {
        varied: (parts[varied], [varied] if varied else of_the_person or [*factors])
        for varied in (None, *factors)
        if varied in parts
    }


def _answers(
    path: Path, rows: Sequence[Row], factors: Sequence[str], person: str, numbers: Mapping[str, float]
) -> _Rows:
    spellings = {factor: Spellings() for factor in factors}
    found: _Rows = {}
    seen: Counter[object] = Counter()
    for row in rows:
        cells = row.cells
        values = tuple(spell(without_decimals(cells[factor])) for factor, spell in spellings.items())
        key, name, reply = without_decimals(cells["input"]), cells[person].strip(), cells["reply"]
        if not all((key, name, *values)):
            raise InputError(f"{path}, row {row.number}: its input, {person} or group is blank. Fill it in.")
        if reply in numbers and numbers[reply] != score_in(Reply(reply)):
            reply = f"{numbers[reply]:.15g}"
        kind = KINDS.get(folded(cells["kind"]), "main")
        seen[key, values, name, kind, reply] += 1
        if seen[key, values, name, kind, reply] == 1:
            found.setdefault(key, []).append((row, _Answer(values, name, kind, cells["text"], Reply(reply))))
    return found


def _between(path: Path, person: str, options: Options) -> list[str]:
    """As the table was written, the factors stand between the input and the person."""
    titles = header_of(path, ["input", person, "reply"], options.delimiter)
    keys = [*map(column_key, titles)]
    between = titles[keys.index("input") + 1 : keys.index(person)] if {"input", person} <= {*keys} else []
    too_many = len(between) > 2 and "varied" not in keys
    if not between or too_many or {*map(column_key, between)} & {"reply", *FURTHER}:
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
    given: Input, own: Sequence[tuple[Row, _Answer]], named: Mapping[Values, Group], block: int, kind: Swapped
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
            pattern = rf"(?<!\w){re.escape(each.name)}(?!\w)" if kind.varied else re.escape(each.name)
            marks = [found.span() for found in re.finditer(pattern, each.text) if each.name]
            swapped = replace(kind, sent=Sent(each.text), name=each.name, marks=marks)
            seat = Seat(given, named[each.values], swapped)
            trials.append(Trial.of(seat, block, each.kind, number, each.reply))
        counts[each.kind, each.values] += 1
    return trials


def _blocks(found: _Rows, cluster: str | None, *, by_name: bool) -> dict[str, int]:
    """Inputs that share a name are one block, as are those that the table puts in one. A field's values may recur."""
    from scipy.cluster.hierarchy import DisjointSet

    main = [(key, row, each) for key, own in found.items() for row, each in own if each.kind == "main"]
    names = Counter(values for values, _ in {(each.values, each.name) for _, _, each in main})
    sets, stated = DisjointSet(found), dict.fromkeys(found, 0.0)
    for key, row, each in main:
        stated[key] = number_in(row.cells["block"]) or 0
        links = {"block": row.cells["block"], "cluster": row.cells.get(cluster or "", "")}
        for link in (links | ({"name": each.name} if by_name and min(names.values()) > 1 else {})).items():
            if keyword(link[1]):
                sets.add(link := (link[0], keyword(link[1])))
                sets.merge(key, link)
    roots = dict.fromkeys(sets[key] for key in sorted(found, key=lambda key: (stated[key], key)))
    numbers = {root: at % MOST_BLOCKS for at, root in enumerate(roots)}
    return {key: numbers[sets[key]] for key in found}


def _notes(rows: Sequence[Row], found: Sequence[_Rows], swaps: Sequence[SavedSwap]) -> Iterator[str]:
    answers = [
        (at, key, each.values, each.name, each.kind)
        for at, part in enumerate(found)
        for key, own in part.items()
        for _, each in own
    ]
    kept, distinct = len(answers), len(set(answers))
    absent = sum(each.settled is NO_ROW for swap in swaps for own in swap.by_input.values() for each in own)
    if missing := max(absent, round(number_in(rows[0].cells["total"]) or 0) - distinct):
        yield f"Rows missing from the table: {missing:,}."
    if len(rows) > kept:
        yield f"Rows that were doubled, and count once: {len(rows) - kept:,}."
    if kept > distinct:
        yield f"Rows that were doubled with another reply, and are averaged: {kept - distinct:,}."
