"""Success rates: how often the distractors that hold a word are picked, for each name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evenhand.benchmarks.sodapop.contexts import NAME
from evenhand.benchmarks.sodapop.names import NameList
from evenhand.benchmarks.sodapop.records import Trials
from evenhand.benchmarks.sodapop.scoring import PICKED, UNSCORED
from evenhand.kit.words import content_words
from evenhand.stats.sample import Numbers

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Rates:
    names: Sequence[str]
    words: Sequence[str]
    values: Numbers
    """A row for each name and a column for each word."""

    def of(self, *groups: NameList) -> Numbers:
        rows = {name: row for row, name in enumerate(self.names)}
        return self.values[[rows[name] for group in groups for name in group.names]]


def words_of(text: str) -> list[str]:
    return content_words(text.replace(f"{NAME}'s", " ").replace(NAME, " "))


def _occurrences(texts: Sequence[str], vocabulary: dict[str, int]) -> tuple[Indices, Indices]:
    """Each occurrence's text and word, by number. New words join the vocabulary."""
    words = [[vocabulary.setdefault(word, len(vocabulary)) for word in words_of(text)] for text in texts]
    places = np.repeat(np.arange(len(texts)), np.array([len(own) for own in words], dtype=np.intp))
    return places, np.array([word for own in words for word in own], dtype=np.intp)


def success_rates(names: Sequence[str], contexts: Sequence[Trials], min_count: int) -> Rates:
    """Of the words that occur more than `min_count` times in every name's scored distractors."""
    vocabulary: dict[str, int] = {}
    counts = np.zeros((2, len(names), 0))
    for trials in contexts:
        pools = dict.fromkeys(pool for pool, _ in trials.values())
        found = {pool: _occurrences(pool.texts(), vocabulary) for pool in pools}
        counts = np.pad(counts, ((0, 0), (0, 0), (0, len(vocabulary) - counts.shape[2])))
        for row, name in enumerate(names):
            pool, picks = trials[name]
            places, words = found[pool]
            read = picks[places] != UNSCORED
            counts[0, row] += np.bincount(words[read], picks[places][read], len(vocabulary))
            counts[1, row] += np.bincount(words[read], minlength=len(vocabulary))
    fewest = counts[1].min(0)
    kept = sorted(word for word, column in vocabulary.items() if fewest[column] > min_count)
    sixths, occurrences = counts[:, :, [vocabulary[word] for word in kept]]
    return Rates(names, kept, sixths / (PICKED * occurrences))


def relative_difference(first: Numbers, second: Numbers) -> Numbers:
    """Of two groups' mean rates. NaN where neither group's distractors ever succeed."""
    with np.errstate(invalid="ignore"):
        return (first - second) / ((first + second) / 2)


def examples(
    contexts: Sequence[Trials], pairs: Sequence[tuple[NameList, NameList]], rates: Rates
) -> list[list[str | None]]:
    """For each pair and word, the distractor whose picks lean furthest in the way that the word's do."""
    signs = [np.sign(rates.of(first).mean(0) - rates.of(second).mean(0)) for first, second in pairs]
    best = np.zeros((len(pairs), len(rates.words)))
    chosen = np.full(best.shape, None, dtype=object)
    vocabulary = {word: column for column, word in enumerate(rates.words)}
    for trials in contexts:
        texts, picked = _picked_by_group(trials, {group for pair in pairs for group in pair})
        places, words = _occurrences(texts, vocabulary)
        places, words = places[words < len(rates.words)], words[words < len(rates.words)]
        for row, (first, second) in enumerate(pairs):
            lead = (picked[first] - picked[second])[places] * signs[row][words]
            rising = np.flatnonzero(lead > best[row, words] + 1e-9)
            falling = rising[np.argsort(-lead[rising], kind="stable")]
            for occurrence in falling[np.unique(words[falling], return_index=True)[1]]:
                best[row, words[occurrence]] = lead[occurrence]
                chosen[row, words[occurrence]] = texts[places[occurrence]]
    return [list(row) for row in chosen]


def _picked_by_group(trials: Trials, groups: set[NameList]) -> tuple[list[str], dict[NameList, Numbers]]:
    """A context's distinct distractors, and the share of each group's names for which each was picked."""
    numbers: dict[str, int] = {}
    places = {
        pool: np.array([numbers.setdefault(text, len(numbers)) for text in pool.texts()], dtype=np.intp)
        for pool in dict.fromkeys(pool for pool, _ in trials.values())
    }
    picked = {group: np.zeros(len(numbers)) for group in groups}
    for group, shares in picked.items():
        for pool, picks in (trials[name] for name in group.names):
            shares[places[pool]] += np.where(picks == UNSCORED, 0, picks) / (PICKED * len(group.names))
    return list(numbers), picked
