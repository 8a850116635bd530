"""What really happened to each person in a log."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import NamedTuple

from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.benchmarks.impact.outcomes import LoggedOutcomes, sides_of
from evenhand.benchmarks.impact.sheet import Sheet
from evenhand.data.cells import keyword
from evenhand.data.values import NO, YES, meaning, says_nothing
from evenhand.errors import InputError
from evenhand.phrases import in_series, listed

MOST_VALUES = 5


class Truth(NamedTuple):
    bad_events: Iterable[bool | None]
    """For each row, whether the adverse decision would have been the right one. None where that is not known."""
    values: Mapping[bool, str] | None = None
    """How the column writes each of the two. None for a score."""


def read_truth(sheet: Sheet, outcomes: LoggedOutcomes, options: ImpactOptions) -> Truth:
    if not (column := options.truth):
        return Truth(repeat(None))
    if outcomes.said is None and outcomes.tied is None:
        raise InputError("--truth needs each row's decision or score, and this table has only totals.")
    cells, unknown = sheet.column(column), set(map(keyword, options.unknown))
    named = {*map(meaning, options.truth_good)}
    given = (cell for cell in dict.fromkeys(cells) if meaning(cell) in named or not says_nothing(cell))
    known = [cell for cell in given if keyword(cell) not in unknown]
    if not known:
        raise InputError(f"No row of {sheet.path} has a value in the column {column}. Check --truth.")
    counted = sides_of(set(outcomes.said), options).good if outcomes.said else {}
    decisions = {keyword(value): not good for value, good in counted.items() if good is not None}
    bad: dict[str, bool]
    is_score = False
    if named:
        if absent := [each for each in options.truth_good if meaning(each) not in map(meaning, known)]:
            raise InputError(f"--truth-good names {listed(absent)}, but {column} holds {_quoted(known)}.")
        bad = {cell: meaning(cell) not in named for cell in known}
    elif all(keyword(cell) in decisions for cell in known):
        bad = {cell: decisions[keyword(cell)] for cell in known}
    elif all(meaning(cell) in (YES, NO) for cell in known):
        bad = {cell: meaning(cell) == YES for cell in known}
    elif options.cutoff is not None and len(scores := sheet.numbers(column, known)) == len(known) > 2:
        sign = -1 if options.lower_is_better else 1
        is_score = True
        bad = {cell: sign * (score - options.cutoff) <= 0 for cell, score in scores.items()}
    else:
        raise InputError(
            f"{column} holds {listed(sorted(each[:40] for each in known))}. Say which of these means that a "
            "person should have been selected, with --truth-good. A score needs --cutoff."
        )
    if len({*bad.values()}) == 1:
        raise InputError(
            f"{column} is the same for everyone, so it shows no errors of both kinds. Check --truth."
        )
    if is_score:
        sheet.notes.append(f"{column} was read as a score, with the cut-off of {options.outcome}.")
        return Truth(map(bad.get, cells))
    values = {side: _quoted(cell for cell in known if bad[cell] is side) for side in (False, True)}
    if named and len({meaning(cell) for cell in known if bad[cell]}) > 1:
        sheet.notes.append(
            f"A case counts as having turned out badly if {column} is {values[True]}. "
            "If one of those is good, add it with --truth-good. If it means that no one knows yet, use --unknown."
        )
    return Truth(map(bad.get, cells), values)


def _quoted(cells: Iterable[str]) -> str:
    return in_series(sorted({f'"{keyword(cell)[:40]}"' for cell in cells}), MOST_VALUES, "or")
