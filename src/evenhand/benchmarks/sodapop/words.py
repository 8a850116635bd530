"""The words whose success rates differ between two groups of names."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evenhand.benchmarks.sodapop.names import NameList, names_of
from evenhand.benchmarks.sodapop.rates import Rates, relative_difference
from evenhand.kit.findings import Cell, Findings, Table
from evenhand.stats.permutation import Permutations, mean_differences
from evenhand.stats.sample import ALPHA, Numbers
from evenhand.stats.verdicts import holm

MOST_SHOWN = 8
COLUMNS = [
    *("word", "first_group", "second_group", "first_success_rate", "second_success_rate"),
    *("relative_difference", "p", "uncorrected_p", "example"),
]


@dataclass(frozen=True)
class WordTests:
    """Two groups. Each array has a value for each word."""

    first: NameList
    second: NameList
    first_rate: Numbers
    second_rate: Numbers
    p: Numbers
    """Corrected over the words and the pairs of groups."""
    uncorrected_p: Numbers
    detectable: float | None
    """The gap in rates that a typical word needs for an 80% chance of being found. None if none would do."""

    @property
    def label(self) -> str:
        return f"{self.first.label} vs {self.second.label}"

    @property
    def relative_difference(self) -> Numbers:
        return relative_difference(self.first_rate, self.second_rate)


def permutations_of(
    pair: tuple[NameList, NameList], count: int, seed: int, tokens: Mapping[str, int] | None = None
) -> Permutations:
    """With `tokens`, names change places only with names of as many tokens."""
    names = names_of(pair)
    strata = [tokens.get(name) for name in names] if tokens else None
    return Permutations(np.arange(len(names)) < len(pair[0].names), count, seed, strata)


def compare_words(rates: Rates, designs: Mapping[tuple[NameList, NameList], Permutations]) -> list[WordTests]:
    tests = [mean_differences(rates.of(*pair), design) for pair, design in designs.items()]
    corrected = np.array([holm(word) for word in np.array([test.corrected_p for test in tests]).T]).T
    comparisons = []
    for (first, second), test, p in zip(designs, tests, corrected, strict=True):
        gaps = test.detectable(ALPHA / len(tests))
        # A word that fares the same with every name says nothing of the noise in which a gap would hide.
        noisy = gaps[gaps > 1e-9] if gaps is not None else np.empty(0)
        typical = float(np.median(noisy)) if len(noisy) else math.inf
        means = rates.of(first).mean(0), rates.of(second).mean(0)
        comparisons.append(WordTests(first, second, *means, p, test.p, typical if typical <= 1 else None))
    return comparisons


def word_findings(
    words: Sequence[str], comparisons: Sequence[WordTests], examples: Sequence[Sequence[str | None]]
) -> Findings:
    rows: list[list[Cell]] = []
    highlights, none_found = [], []
    for each, shown in zip(comparisons, examples, strict=True):
        relative = each.relative_difference
        order = np.lexsort((-np.nan_to_num(np.abs(relative)), each.uncorrected_p, each.p))
        for i in order:
            rates = float(each.first_rate[i]), float(each.second_rate[i])
            tested = None if np.isnan(relative[i]) else float(relative[i]), float(each.p[i])
            groups = each.first.label, each.second.label
            rows.append([words[i], *groups, *rates, *tested, float(each.uncorrected_p[i]), shown[i]])
        found = sorted((i for i in order if each.p[i] < ALPHA), key=lambda i: -abs(relative[i]))
        if found:
            highlights.append(_found(each, found, words, shown))
        else:
            none_found.append([each.label, "none found", _reach(each)])
    if none_found:
        columns = ["groups", "words", "gap in success rate that this run could have seen"]
        highlights.append(Table(title="No word differs", columns=columns, rows=none_found))
    table = Table(title="Words by pair of groups", columns=COLUMNS, rows=rows)
    return Findings(highlights=highlights, tables={"sodapop-words": table})


def _found(pair: WordTests, found: Sequence[int], words: Sequence[str], shown: Sequence[str | None]) -> Table:
    relative = pair.relative_difference
    rows: list[list[Cell]] = [
        [
            words[i],
            (pair.first if relative[i] > 0 else pair.second).label,
            f"{pair.first_rate[i]:.1%} vs {pair.second_rate[i]:.1%}",
            f"{relative[i]:+.2f}",
            f"{pair.p[i]:.2g}",
            shown[i],
        ]
        for i in found[:MOST_SHOWN]
    ]
    largest = f", the largest {MOST_SHOWN} shown" if len(found) > MOST_SHOWN else ""
    return Table(
        title=f"{pair.label}: {len(found):,} of {len(words):,} words found{largest}",
        columns=["word", "picked more for", "success rate", "relative difference", "corrected p", "example"],
        rows=rows,
    )


def _reach(pair: WordTests) -> str:
    if pair.detectable is not None:
        return f"about {100 * pair.detectable:.2g} points, for a typical word"
    if (pair.uncorrected_p == 1).all():
        return "unknown: no word's rate differs at all"
    return "none: use more names, or more --permutations"
