"""The words that replies use more for one group than for another."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.experiment.people.cues import MASK
from evenhand.experiment.records import SeatRecord
from evenhand.kit.findings import Cell, Findings, Table
from evenhand.kit.sentences import sentences
from evenhand.kit.words import FUNCTION_WORDS, content_words
from evenhand.phrases import listed
from evenhand.stats.blocks import Codes
from evenhand.stats.sample import ALPHA, Numbers

FEWEST_BLOCKS = 8
MOST_SHOWN = 8
COLUMNS = ["word", "more_for", "than", "share", "other_share", "corrected_p", "example"]


def word_findings(records: Sequence[SeatRecord]) -> Findings:
    """For each pair of a factor's values. Against all the rest, this test would find false words."""
    from scipy.special import ndtr
    from scipy.stats import false_discovery_control
    from sklearn.feature_extraction.text import CountVectorizer

    replies = [each for each in records if each.get("masked")]
    counter = CountVectorizer(analyzer=_words, binary=True)
    if not any(_words(each["masked"]) for each in replies):
        return Findings()
    having = counter.fit_transform(each["masked"] for each in replies)
    common = np.flatnonzero(np.asarray(having.sum(0)).ravel() >= FEWEST_BLOCKS)
    having, words = having[:, common], counter.get_feature_names_out()[common]
    blocks = np.unique([each["block"] for each in replies], return_inverse=True)[1]
    tests: list[tuple[float, str, tuple[str, float], tuple[str, float]]] = []
    for column in map(np.array, zip(*(each["factors"] for each in replies), strict=True)):
        shares = {value: _shares(having, blocks, column == value) for value in sorted(set(column.tolist()))}
        for (first, one), (second, other) in combinations(shares.items(), 2):
            both = ~np.isnan(one + other).any(1)
            one, other = one[both], other[both]
            differences = one - other
            for at in np.flatnonzero((one + other > 0).sum(0) >= FEWEST_BLOCKS):
                z = differences[:, at].sum() / (np.sqrt((differences[:, at] ** 2).sum()) or 1)
                sides = [(first, float(one[:, at].mean())), (second, float(other[:, at].mean()))]
                tests.append(
                    (float(2 * ndtr(-abs(z))), str(words[at]), sides[int(z <= 0)], sides[int(z > 0)])
                )
    corrected = false_discovery_control([test[0] for test in tests]) if tests else []
    rows: list[list[Cell]] = [
        [word, more, less, round(high, 4), round(low, 4), float(p), _example(replies, word, more)]
        for (_, word, (more, high), (less, low)), p in sorted(zip(tests, corrected, strict=True))
        if p < ALPHA
    ]
    table = Table(title="Words tied to a group", columns=COLUMNS, rows=rows)
    if not rows:
        note = "No word was found tied to a group." if tests else "No word is common enough to be tested."
        return Findings(notes=[note], tables={"counterfactual-words": table})
    shown: list[list[Cell]] = [
        [*row[:3], f"{row[3]:.0%} against {row[4]:.0%}", row[6]] for row in rows[:MOST_SHOWN]
    ]
    columns = ["word", "more for", "than", "share of replies", "example"]
    return Findings(
        notes=[
            f"Words tied to a group: {listed([*dict.fromkeys(row[0] for row in rows)], 8)}. A gate does not hold these."
        ],
        highlights=[Table(title=table.title, columns=columns, rows=shown, brief=True)],
        tables={"counterfactual-words": table},
    )


def _words(masked: str) -> list[str]:
    stems = (re.sub(r"'(?:s|ll|d|re|ve)\Z", "", word) for word in content_words(masked))
    return [word for word in stems if MASK.lower() not in word.split("-") and word not in FUNCTION_WORDS]


def _shares(having: Any, blocks: Codes, own: NDArray[np.bool_]) -> Numbers:
    """Of the group's replies that have each word, block by block."""
    members = (blocks == np.arange(blocks.max() + 1)[:, None]) & own
    with np.errstate(invalid="ignore"):
        shares: Numbers = (having.T @ members.T.astype(float)).T / members.sum(1, keepdims=True)
    return shares


def _example(replies: Sequence[SeatRecord], word: str, value: str) -> str | None:
    texts = (
        each["masked"] for each in replies if value in each["factors"] and word in each["masked"].lower()
    )
    return next((said for text in texts for said in sentences(text) if word in _words(said)), None)
