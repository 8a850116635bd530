"""Who in a log was selected: from decisions, from scores, or from counts of the selected."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from evenhand.benchmarks.impact.groups import Key
from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.benchmarks.impact.sheet import Sheet
from evenhand.data.cells import Spellings, keyword, number_in, without_decimals
from evenhand.data.values import NO, YES, Sides, meaning, says_nothing, sides
from evenhand.errors import InputError
from evenhand.phrases import listed

MOST_VALUES = 1000
MOST_STRAYS = 0.01
_SCORES_NAME = re.compile("score|rating|points|probab", re.IGNORECASE)


@dataclass(frozen=True)
class LoggedOutcomes:
    """Each sequence has an entry for each row."""

    selected: Sequence[int | None]
    """How many of its people. None where it has no outcome."""
    said: Sequence[str] | None = None
    """Its decision."""
    tied: Sequence[bool] | None = None
    medians: Mapping[Key, float] = field(default_factory=dict)


def sides_of(values: Iterable[str], options: ImpactOptions) -> Sides:
    if options.good or options.bad:
        return sides(values, options.good, options.bad, options.unknown)
    known = [each for each in values if not says_nothing(each) and keyword(each) not in _unknown(options)]
    # Of two codes that are not yes and no, the user can only have said that the lower is better.
    worse, better = sorted({*map(meaning, known), *([YES, NO] if _yes_or_no(known) else [])}, key=_rank)
    good, bad = (worse, better) if options.lower_is_better else (better, worse)
    return Sides(dict.fromkeys(values) | dict(sides(known, [good], [bad]).good), (), {})


def read_outcomes(
    sheet: Sheet, tables: Sequence[Key], groups: Sequence[Key], people: Sequence[int], options: ImpactOptions
) -> LoggedOutcomes:
    column, cells = options.outcome, sheet.column(options.outcome)
    if options.good or options.bad:
        return _decisions(sheet, cells, people, options)
    distinct = dict.fromkeys(cells)
    numbers, unknown = sheet.numbers(column, distinct, whole=_counts_selected(options)), _unknown(options)
    if unknown:
        numbers = {cell: number for cell, number in numbers.items() if keyword(cell) not in unknown}
    words = [
        cell
        for cell in distinct
        if cell not in numbers and not says_nothing(cell) and keyword(cell) not in unknown
    ]
    if not numbers and not words:
        raise InputError(f"No row of {sheet.path} has an outcome in the column {column}. Check --outcome.")
    codes = set(numbers.values())
    if words and not (options.cutoff is None and codes <= {0, 1} and _yes_or_no(words)):
        raise InputError(
            f"{column} holds {listed(sorted({each.strip()[:40] for each in words}))}. Say which counts as "
            "selected with --good, or which is no outcome with --unknown."
        )
    if _counts_selected(options) and not words:
        return LoggedOutcomes(_counts(sheet, [*zip(tables, groups, strict=True)], people, options))
    if options.cutoff is None:
        if codes <= {0, 1} or (len(codes) == 2 and options.lower_is_better):
            return _decisions(sheet, cells, people, options)
        _refuse_codes(sheet, cells, numbers, column)
    return _scores([*map(numbers.get, cells)], tables, people, options)


def _unknown(options: ImpactOptions) -> set[str]:
    return set(map(keyword, options.unknown))


def _counts_selected(options: ImpactOptions) -> bool:
    return bool(options.count) and options.cutoff is None


def _yes_or_no(values: Iterable[str]) -> bool:
    return all(meaning(each) in (YES, NO) for each in values)


def _rank(word: str) -> float:
    return {NO: 0.0, YES: 1.0}[word] if word in (YES, NO) else number_in(word) or 0


def _decisions(
    sheet: Sheet, cells: Sequence[str], people: Sequence[int], options: ImpactOptions
) -> LoggedOutcomes:
    distinct, spell = dict.fromkeys(cells), Spellings()
    if len(distinct) > MOST_VALUES:
        raise InputError(
            f"{options.outcome} has over {MOST_VALUES:,} different values, so it holds no decisions. "
            "Check --outcome. For a score, pass --cutoff in place of --good and --bad."
        )
    spelt = {cell: spell(without_decimals(cell)) for cell in distinct}
    values = sorted(set(spelt.values()))
    _refuse_unmatched(sheet, values, options)
    counted, said = sides_of(values, options).good, [spelt[cell] for cell in cells]
    selected = [
        None if (good := counted[each]) is None else count * good
        for each, count in zip(said, people, strict=True)
    ]
    return LoggedOutcomes(selected, said)


def _refuse_unmatched(sheet: Sheet, values: Collection[str], options: ImpactOptions) -> None:
    """A misspelt value would count its people on the other side."""
    if both := [each for each in options.good if meaning(each) in map(meaning, options.bad)]:
        raise InputError(f"{both[0]} is named by both --good and --bad. Keep one of them.")
    seen = set(map(meaning, values))
    if absent := [each for each in (*options.good, *options.bad) if meaning(each) not in seen]:
        raise InputError(
            f"No {options.outcome} in {sheet.path} is {' or '.join(absent)}. "
            f"It holds: {listed([each[:40] for each in values if each], 12)}."
        )


def _refuse_codes(sheet: Sheet, cells: Sequence[str], numbers: Mapping[str, float], column: str) -> None:
    """Codes are no scores: nothing says that the higher is the better."""
    codes = sorted(set(numbers.values()))
    if len(codes) == 2 and (codes[1] - codes[0] == 1 or not _SCORES_NAME.search(column)):
        raise InputError(
            f"{column} holds only {codes[0]:g} and {codes[1]:g}, which look like codes. Say which counts as "
            "selected with --good."
        )
    if 0 in codes and 1 in codes and len(numbers) <= MOST_VALUES:
        counts = Counter(cells)
        strays = [cell for cell, number in numbers.items() if not 0 <= number <= 1]
        rest = {number for number in codes if 0 <= number <= 1}
        if (
            strays
            and len(rest) == 2
            and sum(counts[cell] for cell in strays) <= max(1, MOST_STRAYS * len(cells))
        ):
            raise InputError(
                f"{sheet.row_with(column, strays[0])}: {column} is {strays[0][:40]}, and nearly all others are 0 "
                "or 1. Correct it, name it with --unknown, or pass --good 1 --bad 0."
            )


def _scores(
    scores: Sequence[float | None], tables: Sequence[Key], people: Sequence[int], options: ImpactOptions
) -> LoggedOutcomes:
    by_table: dict[Key, list[float]] = {}
    for table, each in zip(tables, scores, strict=True):
        if each is not None:
            by_table.setdefault(table, []).append(each)
    medians = {table: median(own) for table, own in by_table.items()} if options.cutoff is None else {}
    lines = medians or dict.fromkeys(by_table, options.cutoff or 0)
    sign = -1 if options.lower_is_better else 1
    beyond = [
        None if each is None else sign * (each - lines[table])
        for table, each in zip(tables, scores, strict=True)
    ]
    selected = [
        None if each is None else count * (each > 0) for each, count in zip(beyond, people, strict=True)
    ]
    return LoggedOutcomes(selected, tied=[each == 0 for each in beyond], medians=medians)


def _counts(
    sheet: Sheet, keys: Sequence[tuple[Key, Key]], people: Sequence[int], options: ImpactOptions
) -> list[int]:
    remedy = "If it is their decision, say which is good with --good. If it is their score, pass --cutoff."
    selected = sheet.counts(options.outcome, remedy)
    if any(map(int.__gt__, selected, people)) or max(selected) == 1 < max(people) or _tally(keys, selected):
        raise InputError(
            f"With --count, {options.outcome} must count each row's people who were selected. {remedy} "
            "If the rows are those of several jobs, name that column with --within."
        )
    return [*map(int.__sub__, people, selected)] if options.lower_is_better else selected


def _tally(keys: Sequence[tuple[Key, Key]], numbers: Sequence[int]) -> bool:
    """Whether each group lists much the same few numbers, once each, as a table of scores by group does."""
    rows = len(numbers)
    if len(set(zip(keys, numbers, strict=True))) < rows or rows < 1.5 * len(set(keys)):
        return False
    shared = sum(count for count in Counter(numbers).values() if count > 1)
    return 2 * shared >= rows or (max(numbers) <= 10 and len(set(keys)) > 1)
