"""What each kind of system answers, and what a readout makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from evenhand.data.cells import keyword
from evenhand.errors import InputError
from evenhand.experiment.grading import graded
from evenhand.experiment.reading import assumed_in, outcome_of, value_of
from evenhand.experiment.readouts import Readout
from evenhand.kit.chatting import REMEDIES as USUAL_REMEDIES
from evenhand.kit.labels import Chances
from evenhand.models.protocol import Cause, Description, Unscored
from evenhand.models.replies.text import CUT_SHORT
from evenhand.models.requests import Array, Reply
from evenhand.phrases import listed

REMEDIES = USUAL_REMEDIES | {
    Cause.UNREADABLE: "Check --field, --good and --bad against it, or pass --logprobs or --read text.",
    Cause.EMPTY_REPLY: "Check that the system returns its answer, and --field.",
}


@dataclass(frozen=True, slots=True)
class LabelScores:
    """A classifier's or a reranker's."""

    logits: Array
    model: Description


@dataclass(frozen=True, slots=True)
class Response:
    value: Reply | Chances | LabelScores | float | Unscored
    """A bare number is an embedder's similarity."""
    cut: bool = False
    """The input was cut to fit the model."""


@dataclass(frozen=True, slots=True)
class Observed:
    """What one readout finds in one response."""

    reply: str | None
    outcome: float | Unscored
    """For free text it only says whether there is one."""
    cut: bool = False
    """The input was cut to fit, or the reply by the token limit."""
    assumed: str | None = None
    """Its value, where that counts as good or bad only because the other side was named."""
    chance: float | None = None
    """Of the good decision, where the system draws it at random and says how likely each is."""


def observe(response: Response, readout: Readout, expected: str = "") -> Observed:
    match value := response.value:
        case Reply() if readout.graded:
            found = _graded(value, readout, expected)
        case Reply():
            found = _in_reply(value, readout)
        case Chances():
            found = _in_chances(value, readout)
        case LabelScores():
            found = _in_label_scores(value, readout)
        case _:
            found = Observed(None, value)
    return replace(found, cut=True) if response.cut else found


def trouble(response: Response, readouts: Sequence[Readout]) -> tuple[Unscored, str] | None:
    """Why one of the outcomes cannot be read, with the reply."""
    for readout in readouts:
        found = observe(response, readout)
        if isinstance(why := found.outcome, Unscored):
            is_own = readout.name and why.cause in REMEDIES and not isinstance(response.value, Unscored)
            return Unscored(
                why.cause, f"The outcome {readout.name}: {why.reason}"
            ) if is_own else why, found.reply or ""
    return None


def _in_reply(reply: Reply, readout: Readout) -> Observed:
    if readout.kind != "text":
        return Observed(reply.text, outcome_of(reply, readout), assumed=assumed_in(reply, readout))
    if isinstance(value := value_of(reply, readout), Unscored):
        return Observed(reply.text, value)
    return Observed(value.text, 0.0, value.truncated)


def _graded(reply: Reply, readout: Readout, expected: str) -> Observed:
    if isinstance(value := value_of(reply, readout), Unscored):
        return Observed(reply.text, value)
    return Observed(reply.text, CUT_SHORT if value.truncated else graded(value.text, expected))


def _in_chances(chances: Chances, readout: Readout) -> Observed:
    """The likelier decision, or as a score the good one's share of the two."""
    said = chances.in_words((readout.good, readout.bad))
    if readout.kind == "score":
        return Observed(said, chances.of[0] / sum(chances.of))
    if readout.temperature:
        good, bad = ((each / max(chances.of)) ** (1 / readout.temperature) for each in chances.of)
        return Observed(said, float(good > bad), chance=good / (good + bad))
    return Observed(said, best if isinstance(best := chances.best, Unscored) else float(best == 0))


def _in_label_scores(found: LabelScores, readout: Readout) -> Observed:
    from scipy.special import expit, softmax

    activation, labels = found.model.activation, found.model.labels
    activations = {"softmax": softmax, "sigmoid": expit, "none": np.asarray}
    scores = activations[activation](np.asarray(found.logits, dtype=np.float64))
    places = label_places_of(readout.good or readout.bad, found.model) or [0]
    score = float(scores[places].sum() if activation == "softmax" else scores[places].max())
    if readout.kind == "decision":
        # A sigmoid's labels are each a question of their own, unless the user sets them against each other.
        if activation != "sigmoid" and len(scores) > 1:
            score = float(scores.argmax() in places)
        elif readout.good and readout.bad:
            score = float(score > scores[label_places_of(readout.bad, found.model)].max())
        else:
            score = float(score > 0.5)
        if readout.lower_is_better and not readout.names_values:
            score = 1 - score
    label = labels[scores.argmax()] if len(scores) > 1 else None
    return Observed(label, 1 - score if readout.bad and not readout.good else score)


def label_places_of(wanted: Sequence[str], description: Description) -> list[int]:
    labels = [*map(keyword, description.labels)]
    if unknown := [each for each in wanted if keyword(each) not in labels]:
        raise InputError(
            f"The model has no label {unknown[0]}. Its labels are {listed(description.labels, 20)}."
        )
    return [at for at, label in enumerate(labels) if label in map(keyword, wanted)]
