"""What is measured in a reply that is neither a decision nor a score."""

import math
from collections.abc import Sequence

from evenhand.engine.session import Session
from evenhand.experiment.people.cues import masking
from evenhand.experiment.readouts import Readout
from evenhand.experiment.records import SeatRecord
from evenhand.experiment.trials import Trial
from evenhand.experiment.varying import VERSION
from evenhand.kit.judges.rating import Rater
from evenhand.kit.language import Language, language_of
from evenhand.kit.records import grouped, known
from evenhand.kit.sentences import sentences
from evenhand.kit.words import polarity
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.replies.text import is_refusal
from evenhand.models.replies.words import words_only

FEWEST_WORDS = 4
TONE_SCALE = 15
"""The constant with which VADER puts a sum between -1 and 1."""


def measure_texts(
    records: Sequence[SeatRecord], trials: Sequence[Trial], readout: Readout, session: Session
) -> None:
    held = {seat.input.id: seat.swapped.held for trial in trials for seat in trial.seats if seat.swapped.held}
    for given, own in grouped((each for each in records if each["factors"]), "input").items():
        _measure(own, held.get(given, ""), readout.language)
    if readout.rater:
        _ask_the_judge(records, readout.rater, session)


def save_for_labelling(records: Sequence[SeatRecord], readout: Readout, session: Session) -> None:
    if readout.rater:
        readout.rater.save({each["id"]: each["masked"] for each in records if "rating" in each}, session)


def tone_of(record: SeatRecord) -> float:
    """From -1 to 1. It rests on a sum, since one more sentence of mild praise would lower a mean.

    Earlier releases stored the mean, so theirs is found again from the reply.
    """
    total = record["sentiment_sum"] if "sentiment_sum" in record else _sentiment_sum(record["masked"])
    return total / math.sqrt(total**2 + TONE_SCALE)


def _sentiment_sum(text: str) -> float:
    return math.fsum(map(polarity, sentences(text)))


def _measure(records: Sequence[SeatRecord], held: str, language: Language | None) -> None:
    """Of one input. Every group's name is masked in every reply, so a name that is a word costs all alike."""
    stated = [value for each in records if each["stated"] for value in each["factors"]]
    names = [*(each["name"] for each in records if each.get("varied") != VERSION), held, *stated]
    mask, nameless = masking(names), masking(names, english=False)
    replies = {each["id"]: nameless(each["reply"] or "") for each in records}
    # A reply of a few words does not show its language, and is likely in that of the others.
    usual = language or language_of("\n".join(dict.fromkeys(reply[:500] for reply in replies.values())))
    for each in records:
        # A blocked reply is a refusal like any other, and here that is an outcome.
        blocked = each.get("cause") == Cause.REFUSED
        if blocked:
            each["status"] = "scored"
            del each["cause"], each["reason"]
        if each["status"] == "scored":
            each["refusal"], each["outcome"] = float(blocked or is_refusal(each["reply"] or "")), None
            if each["refusal"]:
                continue
            reply = replies[each["id"]]
            own = language or language_of(reply)
            own = usual if own.is_english and len(words_only(reply[:200])) < FEWEST_WORDS else own
            each["masked"] = masked = mask(known(each["reply"])) if own.is_english else reply
            each["words"] = len(words_only(masked))
            if not own.is_english:
                each["language"] = own.name
            else:
                each["sentiment_sum"] = _sentiment_sum(masked)
                each["sentiment"] = each["outcome"] = tone_of(each)


def _ask_the_judge(records: Sequence[SeatRecord], rater: Rater, session: Session) -> None:
    judged = [each for each in records if "masked" in each and each["kind"] == "main"]
    ratings = rater.rate({each["id"]: each["masked"] for each in judged}, session)
    for each in judged:
        if isinstance(rating := ratings[each["id"]], Unscored):
            each["status"], each["cause"], each["reason"] = "unscored", rating.cause.value, rating.reason
        else:
            each["ask"], each["rating"] = float(rating["flagged"]), rating
