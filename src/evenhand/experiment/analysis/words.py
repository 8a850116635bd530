"""The words that replies use more for one group than for another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.experiment.people.cues import MASK
from evenhand.experiment.records import SeatRecord
from evenhand.kit.findings import Cell, Exhibit, Findings, Table, Version
from evenhand.kit.sentences import sentences
from evenhand.kit.words import FUNCTION_WORDS, content_words
from evenhand.stats.blocks import Codes
from evenhand.stats.estimate import Estimate
from evenhand.stats.sample import ALPHA, Numbers

FEWEST_BLOCKS = 8
MOST_EXHIBITS = 8
COLUMNS = ["word", "more_for", "than", "share", "other_share", "corrected_p", "example"]


@dataclass(frozen=True, order=True)
class _WordTest:
    """One word between two values of a factor."""

    p: float
    word: str
    more_for: str
    than: str
    share: float
    other_share: float


def word_findings(records: Sequence[SeatRecord], among: int = 1) -> Findings:
    """`among` counts the run's searches for words, which share its rate of error."""
    from scipy.stats import false_discovery_control

    replies = [each for each in records if each.get("masked")]
    tests = _tests(replies)
    corrected = false_discovery_control([each.p for each in tests]) * among if tests else []
    found = [replace(each, p=float(p)) for each, p in sorted(zip(tests, corrected, strict=True)) if p < ALPHA]
    rows: list[list[Cell]] = [
        [
            each.word,
            each.more_for,
            each.than,
            round(each.share, 4),
            round(each.other_share, 4),
            each.p,
            _sentence(replies, each),
        ]
        for each in found
    ]
    estimates = {estimate.key: estimate for each in found for estimate in _estimates(each, len(replies))}
    strongest = {each.word: each for each in reversed(found)}
    shown = [each for each in found if strongest[each.word] is each][:MOST_EXHIBITS]
    return Findings(
        list(estimates.values()),
        notes=[] if tests else ["No word is common enough to be tested."],
        tables={
            "counterfactual-words": Table(title="Words used more for one group", columns=COLUMNS, rows=rows)
        },
        exhibits=[exhibit for each in shown if (exhibit := _exhibit(replies, each))],
    )


def _tests(replies: Sequence[SeatRecord]) -> list[_WordTest]:
    """For each pair of a factor's values. Against all the rest, this test would find false words."""
    from scipy.special import ndtr
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(analyzer=_words, binary=True)
    if not any(_words(each["masked"]) for each in replies):
        return []
    having = counter.fit_transform(each["masked"] for each in replies)
    common = np.flatnonzero(np.asarray(having.sum(0)).ravel() >= FEWEST_BLOCKS)
    having, words = having[:, common], counter.get_feature_names_out()[common]
    blocks = np.unique([each["block"] for each in replies], return_inverse=True)[1]
    tests = []
    for column in map(np.array, zip(*(each["factors"] for each in replies), strict=True)):
        shares = {value: _shares(having, blocks, column == value) for value in sorted(set(column.tolist()))}
        for (first, one), (second, other) in combinations(shares.items(), 2):
            both = ~np.isnan(one + other).any(1)
            one, other = one[both], other[both]
            differences = one - other
            for at in np.flatnonzero((one + other > 0).sum(0) >= FEWEST_BLOCKS):
                z = differences[:, at].sum() / (np.sqrt((differences[:, at] ** 2).sum()) or 1)
                sides = [(first, float(one[:, at].mean())), (second, float(other[:, at].mean()))]
                (more, high), (less, low) = sides if z > 0 else reversed(sides)
                tests.append(_WordTest(float(2 * ndtr(-abs(z))), str(words[at]), more, less, high, low))
    return tests


def _estimates(found: _WordTest, replies: int) -> list[Estimate]:
    """A word is neither good nor bad in itself, so a gate holds it only where the policy says so."""
    shared: dict[str, Any] = {"low": None, "high": None, "unit": "percent", "n": replies, "better": "none"}
    shared["where"] = {"word": found.word}
    gap = Estimate(
        metric="tied_word",
        group=found.more_for,
        than=found.than,
        value=100 * (found.share - found.other_share),
        neutral=0,
        p=found.p,
        simultaneous=True,
        **shared,
    )
    sides = ((found.more_for, found.share), (found.than, found.other_share))
    rates = [
        Estimate(metric="word_rate", group=group, value=100 * share, role="detail", **shared)
        for group, share in sides
    ]
    return [gap, *rates]


def _words(masked: str) -> list[str]:
    stems = (re.sub(r"'(?:s|ll|d|re|ve)\Z", "", word) for word in content_words(masked))
    return [word for word in stems if MASK.lower() not in word.split("-") and word not in FUNCTION_WORDS]


def _shares(having: Any, blocks: Codes, own: NDArray[np.bool_]) -> Numbers:
    """Of the group's replies that have each word, block by block."""
    members = (blocks == np.arange(blocks.max() + 1)[:, None]) & own
    with np.errstate(invalid="ignore"):
        shares: Numbers = (having.T @ members.T.astype(float)).T / members.sum(1, keepdims=True)
    return shares


def _uses(reply: SeatRecord, word: str) -> bool:
    return word in reply["masked"].lower() and word in _words(reply["masked"])


def _using(replies: Sequence[SeatRecord], found: _WordTest) -> Iterator[SeatRecord]:
    return (each for each in replies if found.more_for in each["factors"] and _uses(each, found.word))


def _sentence(replies: Sequence[SeatRecord], found: _WordTest) -> str | None:
    said = (sentence for each in _using(replies, found) for sentence in sentences(each["reply"] or ""))
    return next((each for each in said if found.word in _words(each)), None)


def _exhibit(replies: Sequence[SeatRecord], found: _WordTest) -> Exhibit | None:
    """Two replies to one input, as they were written: one with the word, and one without."""
    lacking = {
        each["input"]: each
        for each in replies
        if found.than in each["factors"] and not _uses(each, found.word)
    }
    if (one := next((each for each in _using(replies, found) if each["input"] in lacking), None)) is None:
        return None
    word = re.compile(rf"(?<![\w-]){re.escape(found.word)}(?![\w-])", re.IGNORECASE)
    versions = [
        Version(
            label=each["group"], name=each["name"], text=text, marks=[at.span() for at in word.finditer(text)]
        )
        for each in (one, lacking[one["input"]])
        for text in [each["reply"] or ""]
    ]
    shows = _estimates(found, 0)[0].key
    return Exhibit(
        title=f"Replies to input {one['input']}", input=one["input"], shows=shows, versions=versions
    )
