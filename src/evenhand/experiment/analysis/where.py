"""Where a gap sits: on which values of the inputs' other columns, or on inputs with which words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evenhand.data.cells import Spellings, number_in
from evenhand.experiment.analysis.distinct import DistinctInputs, without_the_person
from evenhand.experiment.analysis.held import Held
from evenhand.kit.words import FUNCTION_WORDS
from evenhand.stats.blocks import Codes
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import Group
from evenhand.stats.intervals import critical_value
from evenhand.stats.sample import ALPHA, Numbers
from evenhand.stats.slices import FEWEST_INPUTS, Members, gaps_in_slices

Where = dict[str, str]
"""A `column` and its `value`, or a `word`."""

GAP_WHERE = "gap_where"
MOST_WORDS = 1000
MOST_VALUES = 300
MUCH_THE_SAME = 0.1
FEW_NUMBERS = 8
"""A column with more distinct numbers is cut at its quartiles."""
WORD = re.compile(r"[^\W\d_]{2,}(?:['\u2019]t\b)?")


@dataclass(frozen=True, eq=False)
class SlicedGap:
    held: Held
    group: Group
    where: Where
    rows: Members
    threshold: float


def sliced_gaps(held: Sequence[Held], swaps: int = 1) -> list[SlicedGap]:
    """Over all the quantities of one swap."""
    if not held or len(inputs := held[0].inputs) < 2 * FEWEST_INPUTS:
        return []
    by_column = _distinct([*_by_column(inputs)], MOST_VALUES)
    slices = [*by_column, *_distinct([*_by_word(map(without_the_person, inputs.records))], MOST_WORDS)]
    members = np.array([rows for _, rows in slices])
    found = gaps_in_slices([each.outcomes() for each in held], members, len(by_column), ALPHA / swaps)
    return [SlicedGap(held[each.table], each.group, *slices[each.slice], each.threshold) for each in found]


def placed_gaps(held: Sequence[Held], swaps: int) -> list[Estimate]:
    return [*filter(None, map(_estimate_of, sliced_gaps(held, swaps)))]


def _estimate_of(found: SlicedGap) -> Estimate | None:
    """Its interval allows for the search. None where the gap is much the same elsewhere.

    An even gap stands out where scores crowd together and so move far in rank, or where inputs have a value at all.
    """
    held, levels = found.held, found.held.levels
    gaps = levels.means @ (levels.shares(found.group) - levels.shares(None, found.group))
    has_value = (held.inputs.table(np.isfinite(held.quantity.values) * 1.0, 1) > 0).any((1, 2))
    inside, outside = found.rows & has_value, ~found.rows & has_value
    if not (inside.any() and outside.any()):
        return None
    value, error, blocks = _mean_over_blocks(gaps[inside], levels.blocks[inside])
    elsewhere = float(gaps[outside].mean())
    if abs(value - elsewhere) <= MUCH_THE_SAME * abs(value):
        return None
    reach = error * max(found.threshold, critical_value(max(1, blocks - 1)))
    end = 100 if held.quantity.is_share else np.inf
    varied, outcome, metric = held.key
    return Estimate(
        metric=GAP_WHERE,
        group=found.group.label,
        value=value,
        low=max(value - reach, -end),
        high=min(value + reach, end),
        unit="percent" if held.quantity.is_share else "score",
        n=int(inside.sum()),
        clusters=blocks,
        better="none",
        role="detail",
        simultaneous=True,
        harm=held.quantity.harm,
        outcome=outcome or None,
        varied=varied,
        where=found.where,
        part_of=metric,
        elsewhere=elsewhere,
        inputs=[name for name, row in held.inputs.row_of.items() if found.rows[row]],
    )


def values_in(cells: Sequence[str]) -> dict[str, Members]:
    """The rows of each value of a column. Spellings of one value are one, and many numbers go by quartile."""
    numbers = {cell: number_in(cell) for cell in set(cells) if cell}
    if len(numbers) > FEW_NUMBERS and None not in numbers.values():
        bands = _by_quartile(np.array([numbers.get(cell) for cell in cells], dtype=float))
        return bands | ({"": np.array([not cell for cell in cells])} if "" in cells else {})
    spell = Spellings()
    values, codes = np.unique(
        [spell(cell) if cell else "" for cell in sorted(set(cells))], return_inverse=True
    )
    code_of = dict(zip(sorted(set(cells)), codes, strict=True))
    own = np.array([code_of[cell] for cell in cells])
    commonest = np.argsort(-np.bincount(own), kind="stable")[:MOST_VALUES]
    return {str(values[at]): own == at for at in commonest}


def _by_quartile(numbers: Numbers) -> dict[str, Members]:
    bands = np.searchsorted(np.nanquantile(numbers, [0.25, 0.5, 0.75]), numbers)
    found = {}
    for band in range(4):
        if (rows := (bands == band) & np.isfinite(numbers)).any():
            low, high = (f"{each:.10g}" for each in (numbers[rows].min(), numbers[rows].max()))
            found[low if low == high else f"{low} to {high}"] = rows
    return found


def _by_column(inputs: DistinctInputs) -> Iterator[tuple[Where, Members]]:
    for column, cells in inputs.columns.items():
        for value, rows in values_in(cells).items():
            yield {"column": column, "value": value}, rows


def _by_word(texts: Iterable[str]) -> Iterator[tuple[Where, Members]]:
    """Of the words that split the inputs most evenly. The outcomes have no say in which those are."""
    numbers: dict[str, int] = {}
    having = [
        np.array([numbers.setdefault(word, len(numbers)) for word in _words_in(text)], np.int32)
        for text in texts
    ]
    counts = np.bincount(np.concatenate(having), minlength=len(numbers))
    sides = {word: min(counts[at], len(having) - counts[at]) for word, at in numbers.items()}
    words = [word for word, side in sides.items() if side >= FEWEST_INPUTS and word not in FUNCTION_WORDS]
    # Of words that always come together, the longest is likeliest to say what they are about.
    words = sorted(words, key=lambda word: (-sides[word], -len(word), word))[: 3 * MOST_WORDS]
    places = np.full(len(numbers), len(words))
    places[[numbers[word] for word in words]] = np.arange(len(words))
    members = np.zeros((len(words) + 1, len(having)), bool)
    for row, own in enumerate(having):
        members[places[own], row] = True
    return (({"word": word}, rows) for word, rows in zip(words, members, strict=False))


def _words_in(text: str) -> set[str]:
    """The pattern is slow, so it reads what recurs only once."""
    return set(WORD.findall(" ".join(set(text.split()))))


def _distinct(slices: Sequence[tuple[Where, Members]], most: int) -> list[tuple[Where, Members]]:
    """Those with enough inputs on both sides, and of those that cover the same inputs, the first."""
    kept: dict[bytes, tuple[Where, Members]] = {}
    for where, rows in slices:
        if FEWEST_INPUTS <= rows.sum() <= len(rows) - FEWEST_INPUTS:
            kept.setdefault(np.packbits(rows).tobytes(), (where, rows))
    return sorted(kept.values(), key=lambda each: -min(each[1].sum(), (~each[1]).sum()))[:most]


def _mean_over_blocks(gaps: Numbers, blocks: Codes) -> tuple[float, float, int]:
    count, mean = len(np.unique(blocks)), float(gaps.mean())
    squares = (np.bincount(blocks, gaps - mean) ** 2).sum() * count / max(1, count - 1)
    return mean, float(np.sqrt(squares)) / len(gaps), count
