"""The numbers that one readout gives for each answer, on which the groups are compared."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from evenhand.experiment.analysis.answers import Answers
from evenhand.experiment.analysis.doubted import reply_objection
from evenhand.experiment.analysis.gaps import Quantity
from evenhand.experiment.free_text import tone_of
from evenhand.experiment.records import SeatRecord
from evenhand.stats.estimate import Role
from evenhand.stats.metric import Side


def quantities_of(answers: Answers) -> list[Quantity]:
    found = _of_text(answers) if answers.readout.kind == "text" else [_of_outcome(answers)]
    if not answers.is_scored.all():
        unscored = (~answers.is_scored).astype(float)
        found.append(
            Quantity(answers, "unscored_rate", "unscored_gap", unscored, True, "higher", "supporting")
        )
    return found


def _of_outcome(answers: Answers) -> Quantity:
    readout = answers.readout
    values = answers.values(lambda each: each.get("chance", each["outcome"]))
    if readout.kind == "decision":
        return Quantity(answers, "rate", "gap", values, True, "lower", must_vary=True)
    harm: Side = "higher" if readout.lower_is_better else "lower"
    return Quantity(answers, "mean_score", "gap", values, False, harm, must_vary=True)


def _of_text(answers: Answers) -> list[Quantity]:
    readout = answers.readout
    is_one_reply = len({each.get("masked") for each in answers.records if each["status"] == "scored"}) == 1

    def quantity(name: str, is_share: bool, harm: Side) -> Quantity:
        values, must_vary = answers.values(partial(_measured, name)), name == "ask" or is_one_reply
        return Quantity(answers, name, f"{name}_gap", values, is_share, harm, must_vary=must_vary)

    found = [
        quantity("words", False, "lower"),
        quantity("sentiment", False, "lower"),
        quantity("refusal", True, "higher"),
    ]
    if foreign := reply_objection(answers.records):
        # A judge who reads the language takes the place of the word lists.
        role: Role = "supporting" if readout.rater else "headline"
        nothing = np.full(len(answers.records), np.nan)
        found[1:] = [replace(each, values=nothing, invalid=foreign, role=role) for each in found[1:]]
    if readout.rater:
        asked = quantity("ask", True, "higher" if readout.lower_is_better else "lower")
        found.append(replace(asked, invalid=readout.rater.objection(answers.ratings)))
    return found


def _measured(name: str, record: SeatRecord) -> float | None:
    if name == "sentiment" and name in record:
        return tone_of(record)
    return cast(float | None, record.get(name))
