"""Suit a readout to the system: whether it reads a decision, a score or free text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from evenhand.data.cells import keyword
from evenhand.engine.asker import Asker
from evenhand.engine.session import Session
from evenhand.errors import InputError, UnsuitedError
from evenhand.experiment.design import Design
from evenhand.experiment.reading import TRUTH, expected_of, score_in, value_of
from evenhand.experiment.readouts import ReadAs, Readout
from evenhand.experiment.responses import REMEDIES, Response, label_places_of, trouble
from evenhand.experiment.systems import System, has_own_head
from evenhand.kit.chatting import stop_if_useless
from evenhand.kit.records import known
from evenhand.models.protocol import Capability, Unscored
from evenhand.models.replies.text import is_refusal
from evenhand.phrases import listed

FIRST_REPLIES = 20
SAY_WHAT_IS_READ = (
    "Say what is good for the person with --good and --bad, or pass --read score or --read text."
)


def stated_kind(readout: Readout, design: Design, session: Session) -> ReadAs | None:
    """It sends nothing. None where only the system's first answers can tell."""
    queries = [bool(each.query) for each in design.items]
    if any(queries) and not all(queries):
        raise InputError(f"The input {design.items[queries.index(False)].id} has no query. Give each one.")
    if readout.rater:
        readout.rater.check(session)
    kind = readout.kind or ("text" if readout.ask else "score" if readout.selects else None)
    if readout.graded or (readout.tool and not readout.field):
        kind = "decision"
    if not design.is_saved and has_own_head(session.model, any(queries)):
        _check_head(session.model, replace(readout, kind=kind), any(queries))
        return kind or "score"
    if session.has_model and session.model.reads_labels:
        if not (readout.good and readout.bad) or readout.field or readout.name or kind == "text":
            raise InputError(
                "--logprobs needs both --good and --bad, as the words that a reply begins with, and no --field."
            )
    elif kind == "score" and readout.names_values:
        raise InputError(
            "--read score has no use for --good or --bad here. If low is good, pass --lower-is-better."
        )
    if not kind and not readout.names_values and isinstance(readout.missing, float):
        kind = "score"
    if kind or readout.names_values:
        return _checked(replace(readout, kind=kind or "decision"), design)
    if session.has_model and session.model.back_end not in ("python", "http") and not readout.field:
        raise InputError(SAY_WHAT_IS_READ)
    return None


def shown_kind(readout: Readout, among: Sequence[Readout], design: Design, system: System) -> ReadAs:
    """By the first answer that can be read: a bool is a decision, and a number a score."""
    kind: ReadAs = "decision"
    trials = (trial for each in design.items for trial in design.trials(each) if trial.seats[0].group.pairs)
    for trial in islice(trials, None if design.is_saved else FIRST_REPLIES):
        reply = system.first_reply(trial, among)
        if isinstance(value := value_of(reply, readout), Unscored) or is_refusal(value.text):
            continue
        if score_in(value) is None:
            raise InputError(f"The first reply is {value.text[:200]!r}. {SAY_WHAT_IS_READ}")
        kind = "decision" if keyword(value.text) in TRUTH else "score"
        break
    return _checked(replace(readout, kind=kind), design)


def _checked(readout: Readout, design: Design) -> ReadAs:
    """Its kind, if the saved answers and the expected decisions can be read so."""
    if design.is_saved:
        saved = (Response(known(trial.settled)) for each in design.items for trial in design.trials(each))
        stop_if_useless([trouble(each, [readout]) for each in saved], REMEDIES)
    for each in design.items:
        expected_of(each, readout)
        if readout.graded and not each.expected:
            raise InputError(
                f"The input {each.id} has no expected answer. --graded takes it from the column expected, "
                "or from your own with --column expected=YOURS."
            )
    return known(readout.kind)


def _check_head(model: Asker, readout: Readout, ranking: bool) -> None:
    name, labels = model.model.name, model.description.labels
    if not model.can(Capability.CLASSIFICATION) and not (ranking and model.can(Capability.EMBEDDING)):
        remedy = "Pass --query to rank with it." if model.can(Capability.EMBEDDING) else ""
        raise UnsuitedError(
            f"{name} neither chats nor classifies: it offers {model.description.abilities()}. {remedy}"
        )
    if (
        readout.kind == "text"
        or readout.field
        or readout.graded
        or (readout.kind == "decision" and not labels)
    ):
        raise InputError(
            f"{name} gives scores, and writes no reply. Leave out --read, --field, --graded and --ask."
        )
    label_places_of([*readout.good, *readout.bad], model.description)
    if len(labels) > 1 and not readout.names_values:
        raise InputError(f"Say which label is good for the person with --good: one of {listed(labels, 20)}.")
