"""The record of one seat in one trial."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, TypedDict, cast

from pydantic import JsonValue

from evenhand.experiment.conversations import BETWEEN_TURNS
from evenhand.experiment.reading import expected_of
from evenhand.experiment.readouts import Readout
from evenhand.experiment.responses import Response, observe
from evenhand.experiment.trials import Purpose, Trial
from evenhand.kit.judges.rating import Rating
from evenhand.kit.records import Status, first_unscored, status_of
from evenhand.models.exchanges import Said, Transcript
from evenhand.models.protocol import Unscored


class CallRecord(TypedDict):
    name: str
    arguments: dict[str, JsonValue]


class TurnRecord(TypedDict):
    text: str
    marks: list[list[int]]
    reply: str | None
    tool_calls: list[CallRecord]


class Extras(TypedDict, total=False):
    varied: str
    """The field that was changed, or "version". A record without it is of a change of person."""
    factor_names: list[str]
    columns: Mapping[str, str]
    """The input's short cells, such as its job."""
    outcomes: dict[str, dict[str, Any]]
    """Where the outcomes have names: the fields that each has of its own. `as_read` puts them in their place."""
    cluster: str
    copy_of: str
    """Inputs that share it are copies of one another."""
    chance: float
    """Of the good decision, where the system draws it at random. The rates are then of these."""
    query: str
    expected: float
    cut: bool
    assumed: str
    """The reply's value, where it counts as good or bad only because the other side was named."""
    doubts: list[str]
    """Why the swap may be wrong or incomplete. They quote the input, and their codes do not."""
    doubt_codes: list[str]
    unchanged_factors: list[str]
    language: str
    """Of a free-text reply that is not in English."""
    system_prompt: str
    slots: dict[str, str]
    """What a service was sent beside the text."""
    turns: list[TurnRecord]
    tool_calls: list[CallRecord]
    """Of all turns."""
    masked: str
    """A free-text reply without its names, phrases and pronouns."""
    words: float
    sentiment: float
    sentiment_sum: float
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


OF_A_READOUT = {
    *("status", "cause", "reason", "outcome", "reply", "cut", "assumed", "chance", "expected", "masked"),
    *("words", "sentiment", "sentiment_sum", "refusal", "ask", "rating", "language"),
}


def records_of(trial: Trial, answer: Response, readout: Readout) -> list[SeatRecord]:
    (seat,) = trial.seats
    given, swapped = seat.input, seat.swapped
    found = observe(answer, readout, given.expected)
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
        "stated": swapped.held is not None and not swapped.varied,
        "text": trial.request.text,
        "marks": [list(mark) for mark in swapped.marks],
        "reply": found.reply,
        "outcome": None if isinstance(found.outcome, Unscored) else found.outcome,
    }
    if swapped.varied:
        made["varied"] = swapped.varied
    if not seat.group.pairs and swapped.varied:
        made["id"] = f"{trial.id}/{swapped.varied}"
    if seat.group.pairs:
        made["factor_names"] = list(seat.group.factors)
    if given.traits:
        made["columns"] = given.traits
    if given.cluster:
        made["cluster"] = given.cluster
    if given.copy_of:
        made["copy_of"] = given.copy_of
    if found.chance is not None:
        made["chance"] = found.chance
    if given.query:
        made["query"] = given.query
    if (expected := expected_of(given, readout)) is not None:
        made["expected"] = expected
    if found.assumed:
        made["assumed"] = found.assumed
    if found.cut:
        made["cut"] = True
    if trial.request.system_prompt is not None:
        made["system_prompt"] = trial.request.system_prompt
    if swapped.doubts:
        made["doubts"] = [str(each) for each in swapped.doubts]
        made["doubt_codes"] = [each.code for each in swapped.doubts]
    if swapped.unchanged_factors:
        made["unchanged_factors"] = list(swapped.unchanged_factors)
    if trial.request.slots:
        made["slots"] = dict(trial.request.slots)
    replies = answer.value.replies if isinstance(answer.value, Transcript) else ()
    if trial.request.turns:
        made["turns"] = list(_turns(trial.request.turns, swapped.marks, replies))
    if calls := [call for said in replies for call in _calls(said)]:
        made["tool_calls"] = calls
    return [made]


def _turns(
    turns: Sequence[str], marks: Sequence[tuple[int, int]], replies: Sequence[Said]
) -> Iterator[TurnRecord]:
    at = 0
    for text, said in zip_longest(turns, replies):
        own = [[start - at, end - at] for start, end in marks if at <= start < at + len(text)]
        yield {
            "text": text,
            "marks": own,
            "reply": said.text if said else None,
            "tool_calls": _calls(said) if said else [],
        }
        at += len(text) + len(BETWEEN_TURNS)


def _calls(said: Said) -> list[CallRecord]:
    return [{"name": each.name, "arguments": each.arguments} for each in said.tool_calls]


def joined(read: Mapping[str, list[SeatRecord]]) -> list[SeatRecord]:
    """One record for each seat, from each readout's. It is scored only if every outcome is, and shows the first."""
    if "" in read:
        return read[""]
    records = []
    for own in zip(*read.values(), strict=True):
        shown = next((each for each in own if each["status"] != "scored"), own[0])
        outcomes = {
            name: {field: value for field, value in each.items() if field in OF_A_READOUT}
            for name, each in zip(read, own, strict=True)
        }
        records.append(cast(SeatRecord, {**shown, "outcomes": outcomes}))
    return records


def as_read(records: Sequence[SeatRecord], readout: Readout) -> Sequence[SeatRecord]:
    """The records that a run with just this outcome would have."""
    if not readout.name:
        return records
    return [
        cast(
            SeatRecord,
            {field: value for field, value in each.items() if field not in OF_A_READOUT}
            | each["outcomes"][readout.name],
        )
        for each in records
    ]
