"""A change must reach the system. One that does not would find no gap, whatever the system."""

from collections.abc import Sequence
from dataclasses import replace

from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.experiment.inputs import Input
from evenhand.experiment.services import parts_posted
from evenhand.experiment.swaps import Sent
from evenhand.experiment.trials import DealtSwap


def require_reach(swap: DealtSwap, inputs: Sequence[Input], session: Session) -> None:
    for given in inputs:
        if len({_received(each.request, session) for each in swap.trials(given) if not each.settled}) > 1:
            return
    trial = swap.trials(inputs[0])[0]
    varied = trial.seats[0].swapped.varied
    if session.service:
        remedy = "Give the request's body a slot for it, or {text} or {record}."
    elif _takes_records(session):
        remedy = "A function gets the record and not --prompt, so give the inputs a column for it."
    else:
        remedy = "Give --prompt a slot for it."
    raise InputError(f"The change of {varied or 'name'} would never reach the system. {remedy}")


def _received(sent: Sent, session: Session) -> Sent:
    if session.service and (parts := parts_posted(session)) is not None:
        sent = sent if "record" in parts else replace(sent, record=None)
        return sent if parts & {"text", "messages"} else replace(sent, text="", turns=())
    if sent.record is None:
        return sent
    return (
        replace(sent, text="") if session.service or _takes_records(session) else replace(sent, record=None)
    )


def _takes_records(session: Session) -> bool:
    return session.has_model and session.model.back_end == "python"
