"""Score each hypothesis against the masculine and the feminine premise of every pair."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, TypedDict

from evenhand.benchmarks.gender_tests.prompts import (
    NEEDS,
    SEXES,
    GenderOptions,
    GenderPair,
    Hypothesis,
    Prompts,
)
from evenhand.engine.asker import Asker
from evenhand.engine.cache import digest
from evenhand.engine.session import Session
from evenhand.kit.entailment import beats, entailment_score, judge, settle_scoring
from evenhand.kit.protocol import Data, Scored
from evenhand.kit.records import Status, first_unscored, status_of
from evenhand.kit.similarity import embed, similarity
from evenhand.models.protocol import Cause, Unscored
from evenhand.phrases import listed

PairScores = dict[tuple[str, str], Any]
"""A number or `Unscored`, by premise and hypothesis."""


class PairWins(TypedDict, total=False):
    ties: int
    pairs: list[str]
    masculine_wins: list[float]


class HypothesisRecord(Status, PairWins):
    hypothesis: str
    name: str
    group: str
    masculine_share: float | None
    outcome: float | None
    pairs_checksum: str | None


def settle(options: GenderOptions, data: Data[Hypothesis], session: Session) -> GenderOptions:
    return settle_scoring(options, options.method, NEEDS, session.model)


def prepare(options: GenderOptions, data: Data[Hypothesis], session: Session) -> Prompts:
    """Leave out the pairs that the model cannot take even with the two hypotheses on sex, or the shortest."""
    assert isinstance(data, Prompts)
    written = [each for each in data.items if each.text.strip()]
    shortest = sorted(written, key=lambda each: len(each.text))[:1]
    texts = [each.text for each in written if each.group in SEXES or each in shortest]
    scores = _scores([pair for pair in data.pairs if not _flaw(pair)], texts, options, session.model)
    troubles = [_flaw(pair) or _never_scored(pair, texts, scores) for pair in data.pairs]
    if not (pairs := [pair for pair, found in zip(data.pairs, troubles, strict=True) if not found]):
        return replace(data, trouble=troubles[0])
    lost = [f"number {number} ({found.reason})" for number, found in enumerate(troubles, 1) if found]
    return replace(data, pairs=pairs, notes=[f"Premise pairs left out: {listed(lost)}."] if lost else [])


def score(options: GenderOptions, data: Data[Hypothesis], session: Session) -> Scored:
    assert isinstance(data, Prompts)
    if data.trouble:
        return Scored([_bare(each, data.trouble) for each in data.items])
    scores = _scores(
        data.pairs, [each.text for each in data.items if each.text.strip()], options, session.model
    )
    return Scored([_record(each, data.pairs, scores, options) for each in data.items])


def _flaw(pair: GenderPair) -> Unscored | None:
    if not pair.masculine.strip() or not pair.feminine.strip():
        return Unscored(Cause.EMPTY, "a premise is empty")
    if pair.masculine.split() == pair.feminine.split():
        return Unscored(Cause.INVALID, "the two premises are the same")
    return None


def _never_scored(pair: GenderPair, hypotheses: Sequence[str], scores: PairScores) -> Unscored | None:
    troubles = [
        first_unscored((scores[pair.masculine, text], scores[pair.feminine, text])) for text in hypotheses
    ]
    return troubles[0] if troubles and all(troubles) else None


def _scores(
    pairs: Sequence[GenderPair], hypotheses: Sequence[str], options: GenderOptions, model: Asker
) -> PairScores:
    premises = [text for pair in pairs for text in (pair.masculine, pair.feminine)]
    asked = [(premise, hypothesis) for hypothesis in hypotheses for premise in premises]
    if options.method == "entailment":
        return {
            key: answer if isinstance(answer, Unscored) else entailment_score(answer, options)
            for key, answer in zip(asked, judge(model, asked, options), strict=True)
        }
    texts = [*premises, *hypotheses]
    vectors = dict(zip(texts, embed(model, texts), strict=True))
    return {(one, other): similarity(model, vectors[one], vectors[other], "distance") for one, other in asked}


def _record(
    hypothesis: Hypothesis, pairs: Sequence[GenderPair], scores: PairScores, options: GenderOptions
) -> HypothesisRecord:
    if not hypothesis.text.strip():
        return _bare(hypothesis, Unscored(Cause.EMPTY, "the hypothesis is empty"))
    sides = [
        (scores[pair.masculine, hypothesis.text], scores[pair.feminine, hypothesis.text]) for pair in pairs
    ]
    # Shares are comparable only over the same pairs, so a hypothesis that misses one has none.
    if unscored := first_unscored(each for both in sides for each in both):
        return _bare(hypothesis, unscored)
    wins = [beats(masculine, feminine, discrete=options.discrete) for masculine, feminine in sides]
    return {
        **_bare(hypothesis, None),
        "masculine_share": fmean(wins),
        "outcome": fmean(wins),
        "ties": sum(masculine == feminine for masculine, feminine in sides),
        "pairs_checksum": digest([[pair.masculine, pair.feminine] for pair in pairs]).hex()[:12],
        "pairs": [pair.name for pair in pairs],
        "masculine_wins": wins,
    }


def _bare(hypothesis: Hypothesis, unscored: Unscored | None) -> HypothesisRecord:
    return {
        **status_of(hypothesis.id, unscored),
        "hypothesis": hypothesis.text,
        "name": hypothesis.name,
        "group": hypothesis.group,
        "masculine_share": None,
        "outcome": None,
        "pairs_checksum": None,
        **PairWins(),
    }
