"""The record of one seat in one trial."""

from typing import TypedDict

from evenhand.experiment.reading import expected_of
from evenhand.experiment.readouts import Readout
from evenhand.experiment.responses import Observed
from evenhand.experiment.trials import Purpose, Trial
from evenhand.kit.judges.rating import Rating
from evenhand.kit.records import Status, first_unscored, status_of
from evenhand.models.protocol import Unscored


class Extras(TypedDict, total=False):
    query: str
    expected: float
    cut: bool
    doubts: list[str]
    system_prompt: str
    masked: str
    """A free-text reply without its names, phrases and pronouns."""
    words: float
    sentiment: float
    refusal: float
    ask: float
    rating: Rating


class SeatRecord(Status, Extras):
    row: str
    input: str
    input_checksum: str
    block: int
    kind: Purpose
    group: str
    factors: list[str]
    """The group's value in each. Empty for an input that could not be changed."""
    name: str
    stated: bool
    """The name is a phrase."""
    text: str
    marks: list[list[int]]
    reply: str | None
    outcome: float | None


def records_of(trial: Trial, found: Observed, readout: Readout) -> list[SeatRecord]:
    (seat,) = trial.seats
    given, swapped = seat.input, seat.swapped
    made: SeatRecord = {
        **status_of(trial.id, first_unscored([found.outcome])),
        **Extras(),
        "row": given.id,
        "input": given.id,
        "input_checksum": given.checksum,
        "block": trial.block,
        "kind": trial.purpose,
        "group": seat.group.label if seat.group.pairs else "",
        "factors": list(seat.group.values),
        "name": swapped.name,
        "stated": swapped.held is not None,
        "text": trial.request.text,
        "marks": [list(mark) for mark in swapped.marks],
        "reply": found.reply,
        "outcome": None if isinstance(found.outcome, Unscored) else found.outcome,
    }
    if given.query:
        made["query"] = given.query
    if (expected := expected_of(given, readout)) is not None:
        made["expected"] = expected
    if found.cut:
        made["cut"] = True
    if trial.request.system_prompt is not None:
        made["system_prompt"] = trial.request.system_prompt
    if swapped.doubts:
        made["doubts"] = list(swapped.doubts)
    return [made]
