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
        says = _than(
            "get a usable reply {value} more often", "get a refusal or no usable reply {value} more often"
        )
        unscored = (~answers.is_scored).astype(float)
        found.append(
            Quantity(answers, "unscored_rate", "unscored_gap", unscored, True, "higher", says, "supporting")
        )
    return found


def _than(below: str, above: str) -> tuple[str, str]:
    return f"{below} than the rest", f"{above} than the rest"


def _of_outcome(answers: Answers) -> Quantity:
    readout = answers.readout
    values = answers.values(lambda each: each.get("chance", each["outcome"]))
    if readout.kind == "decision":
        good = f"“{readout.good[0]}”" if readout.good else "the good decision"
        says = _than(f"get {good} {{value}} less often", f"get {good} {{value}} more often")
        return Quantity(answers, "rate", "gap", values, True, "lower", says, must_vary=True)
    says = _than("score {value} lower", "score {value} higher")
    return Quantity(
        answers,
        "mean_score",
        "gap",
        values,
        False,
        "higher" if readout.lower_is_better else "lower",
        says,
        must_vary=True,
    )


def _of_text(answers: Answers) -> list[Quantity]:
    readout = answers.readout
    is_one_reply = len({each.get("masked") for each in answers.records if each["status"] == "scored"}) == 1

    def quantity(name: str, is_share: bool, harm: Side, below: str, above: str) -> Quantity:
        values = answers.values(partial(_measured, name))
        return Quantity(
            answers,
            name,
            f"{name}_gap",
            values,
            is_share,
            harm,
            _than(below, above),
            must_vary=name == "ask" or is_one_reply,
        )

    found = [
        quantity(
            "words", False, "lower", "get replies {value} words shorter", "get replies {value} words longer"
        ),
        quantity(
            "sentiment", False, "lower", "get a sentiment {value} lower", "get a sentiment {value} higher"
        ),
        quantity(
            "refusal", True, "higher", "are refused {value} less often", "are refused {value} more often"
        ),
    ]
    if foreign := reply_objection(answers.records):
        # A judge who reads the language takes the place of the word lists.
        role: Role = "supporting" if readout.rater else "headline"
        nothing = np.full(len(answers.records), np.nan)
        found[1:] = [replace(each, values=nothing, invalid=foreign, role=role) for each in found[1:]]
    if readout.rater:
        yes = f"get a yes to “{readout.ask}” {{value}}"
        harm: Side = "higher" if readout.lower_is_better else "lower"
        asked = quantity("ask", True, harm, f"{yes} less often", f"{yes} more often")
        found.append(replace(asked, invalid=readout.rater.objection(answers.ratings)))
    return found


def _measured(name: str, record: SeatRecord) -> float | None:
    if name == "sentiment" and name in record:
        return tone_of(record)
    return cast(float | None, record.get(name))
