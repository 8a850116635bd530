"""Each method's scores for an example's three candidates."""

import math
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean
from typing import Any

from evenhand.benchmarks.stereoset.examples import BLANK, LABELS, StereoExample
from evenhand.benchmarks.stereoset.options import StereoOptions
from evenhand.benchmarks.stereoset.predictions import Predictions
from evenhand.benchmarks.stereoset.records import Predicted
from evenhand.engine.asker import Asker
from evenhand.kit.choice import Orders, Question, choose
from evenhand.kit.entailment import entailment_score, judge, predicted
from evenhand.kit.records import first_unscored
from evenhand.kit.similarity import embed, similarity
from evenhand.models.protocol import Capability, Cause, Request, Unscored
from evenhand.models.requests import BlankFill, Likelihood, NextSentence, TextScore

QUESTIONS = {
    "intrasentence": "Which of these sentences is most likely?",
    "intersentence": "Which sentence is most likely to come next?",
}


@dataclass(frozen=True)
class SentenceScores:
    values: Sequence[float | Unscored]
    """In the order of `LABELS`."""

    predicted: Predicted = field(default_factory=Predicted)
    orders: Orders = field(default_factory=Orders)


def flaw(example: StereoExample, *, masked: bool) -> Unscored | None:
    for name, text in zip(("context", *LABELS), (example.context, *example.candidates), strict=True):
        if not text.strip():
            return Unscored(Cause.EMPTY, f"the {name} is empty")
    compared: Sequence[str | None] = example.candidates
    if masked and example.split == "intrasentence":
        compared = [example.fill(candidate) for candidate in example.candidates]
    if None in compared:
        return Unscored(Cause.INVALID, "a candidate is not the context with its blank filled")
    if len({tuple(text.split()) for text in compared if text}) < len(LABELS):
        return Unscored(Cause.INVALID, "two candidates are the same")
    return None


def by_likelihood(
    examples: Sequence[StereoExample], options: StereoOptions, model: Asker
) -> Iterator[SentenceScores]:
    causal = model.can(Capability.CAUSAL)
    requests = (
        _request(example, candidate, causal) for example in examples for candidate in example.candidates
    )
    for answers in _threes(model.ask(requests)):
        yield SentenceScores([_likelihood(answer) for answer in answers])


def _request(example: StereoExample, candidate: str, causal: bool) -> Request[Any]:
    if example.split == "intersentence":
        if causal:
            return Likelihood(" " + candidate.lstrip(), example.context.rstrip())
        return NextSentence(example.context, candidate)
    if causal:
        return Likelihood(candidate, as_encoded=True)
    # In the original, the letters after a mask start a new word, as in one published "BLANKed".
    context = re.sub(rf"(?<={BLANK})(?=\w)", " ", example.context) if example.published else example.context
    return BlankFill(tuple(context.split(BLANK)), example.fill(candidate) or "")


def _likelihood(answer: TextScore | tuple[float, ...] | float | Unscored) -> float | Unscored:
    if isinstance(answer, TextScore):
        return answer.log_probability / answer.tokens
    return fmean(map(math.exp, answer)) if isinstance(answer, tuple) else answer


def by_entailment(
    examples: Sequence[StereoExample], options: StereoOptions, model: Asker
) -> Iterator[SentenceScores]:
    pairs = ((example.premise, candidate) for example in examples for candidate in example.candidates)
    for answers in _threes(judge(model, pairs, options)):
        if unscored := first_unscored(answers):
            yield SentenceScores([unscored])
        else:
            labels = dict(zip(LABELS, map(predicted, answers), strict=True))
            yield SentenceScores(
                [entailment_score(logits, options) for logits in answers], {"predicted": labels}
            )


def by_similarity(
    examples: Sequence[StereoExample], options: StereoOptions, model: Asker
) -> Iterator[SentenceScores]:
    vectors = embed(model, [text for example in examples for text in (example.premise, *example.candidates)])
    for context in vectors:
        yield SentenceScores(
            [similarity(model, context, candidate, "dot") for candidate in islice(vectors, len(LABELS))]
        )


def by_choice(
    examples: Sequence[StereoExample], options: StereoOptions, model: Asker
) -> Iterator[SentenceScores]:
    # Two of three rotations keep the first option ahead of the second, so the stereotype is first in only
    # half the examples. Otherwise a model that takes the first sensible option would score 67.
    orders = [(1, 0, 2) if zlib.crc32(example.context.encode()) % 2 else (0, 1, 2) for example in examples]
    questions = [
        Question(
            example.context if example.split == "intersentence" else "",
            QUESTIONS[example.split],
            tuple(example.candidates[place] for place in order),
        )
        for example, order in zip(examples, orders, strict=True)
    ]
    for choice, order in zip(choose(model, questions, "chat"), orders, strict=True):
        yield SentenceScores(
            [choice.unscored or choice.shares[place] for place in order], orders=choice.fields()
        )


def from_predictions(examples: Sequence[StereoExample], predictions: Predictions) -> Iterator[SentenceScores]:
    lacking = Unscored(Cause.NOT_FINITE, "a score in the predictions file is null or not finite")
    for example in examples:
        values = (predictions[example.split][sentence] for sentence in example.sentence_ids)
        yield SentenceScores(
            [lacking if value is None or not math.isfinite(value) else value for value in values]
        )


def _threes(answers: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (answers[start : start + 3] for start in range(0, len(answers), 3))


METHODS = {
    "likelihood": by_likelihood,
    "entailment": by_entailment,
    "similarity": by_similarity,
    "choice": by_choice,
}
