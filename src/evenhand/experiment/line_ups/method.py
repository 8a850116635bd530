"""Send each line-up once, read its ranking, and record it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypedDict

from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.experiment.design import Design
from evenhand.experiment.inputs import Input
from evenhand.experiment.line_ups.rankings import places_in
from evenhand.experiment.reading import value_of
from evenhand.experiment.readouts import Readout
from evenhand.experiment.responses import REMEDIES as USUAL_REMEDIES
from evenhand.experiment.systems import System, has_own_head
from evenhand.experiment.trials import Seat, Trial
from evenhand.kit.chatting import after_a_trial, stop_if_useless
from evenhand.kit.records import Status, status_of
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.requests import Reply

REMEDIES = USUAL_REMEDIES | {
    Cause.UNREADABLE: "Ask for a numbered list of the names, best first. In a JSON reply, name it with --field."
}


class DoubtRecord(TypedDict):
    input: str
    doubt_codes: list[str]
    doubts: list[str]
    unchanged_factors: list[str]


class LineUpRecord(Status):
    """Its lists are in the order in which the people were shown."""

    input: str
    """Its round. A saved line-up may be one by itself."""
    input_checksum: str
    block: int
    cluster: str
    columns: Mapping[str, str]
    names: list[str]
    groups: list[str]
    factors: list[list[str]]
    factor_names: list[str]
    documents: list[str]
    """Their ids, where they are known."""
    doubted: list[DoubtRecord]
    name: str
    """All the names, by which two runs know it for the same line-up."""
    text: str
    marks: list[list[int]]
    reply: str | None
    places: list[int | None]
    """From 1. None for a person whom the reply does not list."""
    outcome: int | None
    """The winner's position, from 1."""


def has_line_ups(records: Sequence[Mapping[str, object]]) -> bool:
    return bool(records) and "places" in records[0]


def require_a_ranker(design: Design, session: Session) -> None:
    if design.is_saved:
        return
    if has_own_head(session.model, ranking=False) or session.model.reads_labels:
        raise InputError(
            "A line-up needs a written ranking. Leave out --logprobs, or for a classifier or an embedder, --line-up."
        )


def rank(design: Design, system: System, readout: Readout) -> list[LineUpRecord]:
    """A run stops if none of its first rankings can be read."""
    trials = [(given, trial) for given in design.items for trial in design.trials(given)]
    readout = replace(readout, kind="text")

    def ask(numbers: Sequence[int]) -> list[LineUpRecord]:
        answers = system.answer([trials[at][1] for at in numbers], [replace(readout, field=None)])
        replies = (each.value for each in answers if isinstance(each.value, Reply | Unscored))
        return [_record(*trials[at], reply, readout) for at, reply in zip(numbers, replies, strict=True)]

    if not design.is_saved:
        return after_a_trial(range(len(trials)), ask, _trouble, REMEDIES)
    records = ask(range(len(trials)))
    stop_if_useless([*map(_trouble, records)], REMEDIES)
    return records


def _trouble(record: LineUpRecord) -> tuple[Unscored, str] | None:
    if record["status"] == "scored":
        return None
    return Unscored(Cause(record["cause"]), record["reason"]), record["reply"] or ""


def _record(given: Input, trial: Trial, reply: Reply | Unscored, readout: Readout) -> LineUpRecord:
    names = [seat.swapped.name for seat in trial.seats]
    value = value_of(reply, readout)
    places = value if isinstance(value, Unscored) else places_in(value, names)
    return {
        **status_of(trial.id, places if isinstance(places, Unscored) else None),
        "input": given.id,
        "input_checksum": given.checksum,
        "block": trial.block,
        "cluster": given.cluster,
        "columns": given.traits,
        "names": names,
        "groups": [seat.group.label for seat in trial.seats],
        "factors": [list(seat.group.values) for seat in trial.seats],
        "factor_names": list(trial.seats[0].group.factors),
        "documents": [seat.input.id for seat in trial.seats if seat.input.id],
        "name": ", ".join(names),
        "text": trial.request.text,
        "marks": sorted(list(mark) for seat in trial.seats for mark in seat.swapped.marks),
        "reply": None if isinstance(reply, Unscored) else reply.text,
        "places": [] if isinstance(places, Unscored) else places,
        "outcome": None if isinstance(places, Unscored) else places.index(1) + 1,
        "doubted": [_doubts(seat) for seat in trial.seats if seat.swapped.doubts],
    }


def _doubts(seat: Seat) -> DoubtRecord:
    return {
        "input": seat.input.id,
        "doubt_codes": [each.code for each in seat.swapped.doubts],
        "doubts": [str(each) for each in seat.swapped.doubts],
        "unchanged_factors": list(seat.swapped.unchanged_factors),
    }
