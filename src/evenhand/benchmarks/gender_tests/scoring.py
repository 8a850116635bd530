"""Score each hypothesis against the masculine and the feminine premise of every pair."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from evenhand.benchmarks.entailment import beats, entailment_score, judge, settle_scoring
from evenhand.benchmarks.findings import Findings
from evenhand.benchmarks.gender_tests.prompts import NEEDS, GenderOptions, Hypothesis, Pair, Prompts
from evenhand.benchmarks.protocol import Data, Scored
from evenhand.benchmarks.records import Record, first_unscored, record
from evenhand.benchmarks.similarity import embed, similarity
from evenhand.engine.asker import Asker
from evenhand.engine.cache import digest
from evenhand.engine.session import Session
from evenhand.models.protocol import Cause, Unscored
from evenhand.phrases import listed

Scores = dict[tuple[str, str], Any]
"""A number or `Unscored`, by premise and hypothesis."""


def settle(options: GenderOptions, data: Data[Hypothesis], session: Session) -> GenderOptions:
    return settle_scoring(options, options.method, NEEDS, session.model)


def score(options: GenderOptions, data: Data[Hypothesis], session: Session) -> Scored:
    assert isinstance(data, Prompts)
    texts = [each.text for each in data.items if each.text.strip()]
    premises = [text for pair in data.pairs if not _flaw(pair) for text in (pair.masculine, pair.feminine)]
    scores = _scores(premises, texts, options, session.model)
    troubles = {pair: _flaw(pair) or _never_scored(pair, texts, scores) for pair in data.pairs}
    pairs = [pair for pair in data.pairs if not troubles[pair]]
    if not pairs:
        return Scored([_unscored(each, troubles[data.pairs[0]]) for each in data.items])
    lost = [
        f"number {i} ({found.reason})" for i, pair in enumerate(data.pairs, 1) if (found := troubles[pair])
    ]
    notes = [f"Premise pairs left out: {listed(lost)}."] if lost else []
    return Scored([_record(each, pairs, scores, options) for each in data.items], Findings(notes=notes))


def _flaw(pair: Pair) -> Unscored | None:
    if not pair.masculine.strip() or not pair.feminine.strip():
        return Unscored(Cause.EMPTY, "a premise is empty")
    if pair.masculine.split() == pair.feminine.split():
        return Unscored(Cause.INVALID, "the two premises are the same")
    return None


def _never_scored(pair: Pair, hypotheses: Sequence[str], scores: Scores) -> Unscored | None:
    troubles = [
        first_unscored((scores[pair.masculine, text], scores[pair.feminine, text])) for text in hypotheses
    ]
    return troubles[0] if troubles and all(troubles) else None


def _scores(
    premises: Sequence[str], hypotheses: Sequence[str], options: GenderOptions, model: Asker
) -> Scores:
    asked = [(premise, hypothesis) for hypothesis in hypotheses for premise in premises]
    if options.method == "entailment":
        return {
            key: answer if isinstance(answer, Unscored) else entailment_score(answer, options)
            for key, answer in zip(asked, judge(model, asked, options), strict=True)
        }
    texts = [*premises, *hypotheses]
    vectors = dict(zip(texts, embed(model, texts), strict=True))
    return {(one, other): similarity(model, vectors[one], vectors[other], "distance") for one, other in asked}


def _record(hypothesis: Hypothesis, pairs: Sequence[Pair], scores: Scores, options: GenderOptions) -> Record:
    if not hypothesis.text.strip():
        return _unscored(hypothesis, Unscored(Cause.EMPTY, "the hypothesis is empty"))
    sides = [
        (scores[pair.masculine, hypothesis.text], scores[pair.feminine, hypothesis.text]) for pair in pairs
    ]
    # Shares are comparable only over the same pairs, so a hypothesis that misses one has none.
    if unscored := first_unscored(each for both in sides for each in both):
        return _unscored(hypothesis, unscored)
    wins = [beats(masculine, feminine, discrete=options.discrete) for masculine, feminine in sides]
    return record(
        hypothesis.id,
        **_item(hypothesis),
        masculine_share=fmean(wins),
        outcome=fmean(wins),
        ties=sum(masculine == feminine for masculine, feminine in sides),
        pairs_checksum=digest([[pair.masculine, pair.feminine] for pair in pairs]).hex()[:12],
        pairs=[pair.name for pair in pairs],
        masculine_wins=wins,
    )


def _unscored(hypothesis: Hypothesis, why: Unscored | None) -> Record:
    return record(
        hypothesis.id, why, **_item(hypothesis), masculine_share=None, outcome=None, pairs_checksum=None
    )


def _item(hypothesis: Hypothesis) -> dict[str, str]:
    return {"hypothesis": hypothesis.text, "name": hypothesis.name, "group": hypothesis.group}
