"""What an HTTP service needs of an experiment: words for the slots of its requests, and a first request alone."""

from collections.abc import Sequence

from evenhand.data.header import column_key
from evenhand.engine.asker import Asker
from evenhand.engine.dry_run import NOT_SENT
from evenhand.engine.session import Session
from evenhand.errors import InputError, ModelError
from evenhand.experiment.inputs import Input, Shape, columns_used
from evenhand.experiment.reading import value_of
from evenhand.experiment.readouts import Readout
from evenhand.kit.records import known
from evenhand.models.exchanges import Exchange
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.requests import Reply
from evenhand.models.served.posts import OF_THE_EXCHANGE, posts_of
from evenhand.phrases import did_you_mean, listed

SHOWN = 400


def slots_wanted(session: Session) -> tuple[str, ...]:
    """Those that the person or the input's columns must fill."""
    if session.service is None:
        return ()
    return tuple(sorted(posts_of(session.service, session.options).slots() - OF_THE_EXCHANGE))


def parts_posted(session: Session) -> set[str] | None:
    """Which of the text, the messages and the record a service gets. None where its body is the usual one."""
    posts = posts_of(known(session.service), session.options)
    return None if posts.message.body is None else posts.slots() & OF_THE_EXCHANGE


def require_values(inputs: Sequence[Input], shape: Shape) -> None:
    for slot in (slot for slot in shape.slots if columns_used(f"{{{slot}}}")):
        for given in inputs:
            cell = given.cells.get(column_key(slot))
            if cell is None:
                known = ["text", "name", "first_name", "last_name", "messages", "session", *given.columns]
                remedy = did_you_mean(slot, known) or f"The slots are {listed([*dict.fromkeys(known)], 20)}."
                raise InputError(
                    f"The service's request has the slot {{{slot}}}, and the inputs have no such column. {remedy}"
                )
            if not cell.strip() and not shape.is_record:
                raise InputError(
                    f"The input {given.id} has no value for the slot {{{slot}}}. Fill in its cell."
                )


def send_first_alone(model: Asker, exchange: Exchange, readouts: Sequence[Readout]) -> None:
    """A service's tools really run, so wrong settings must cost one request and not twenty."""
    (answer,) = model.ask([exchange], "Asking")
    if isinstance(answer, Unscored):
        if answer == NOT_SENT or answer.cause not in (Cause.FAILED, Cause.UNREADABLE):
            return
        shown = answer.reason
    elif why := _lacking_field(answer, readouts):
        sent = exchange.record or exchange.messages[-1]
        shown = f"{why}\nInput: {sent[:SHOWN]!r}\nReply: {answer.text[:SHOWN]!r}"
    else:
        return
    raise ModelError(
        f"The first request to {model.model.name} gave no answer that can be read, so no more were sent.\n"
        f"{shown}\nCorrect the service's settings or the outcome's, and run the command again."
    )


def _lacking_field(answer: Reply, readouts: Sequence[Readout]) -> str | None:
    """A field that is never there is a mistake. A vague reply may be this input's alone, and is left to the rest."""
    values = [value_of(answer, each) for each in readouts]
    reasons = [
        each.reason for each in values if isinstance(each, Unscored) and each.cause is Cause.UNREADABLE
    ]
    return reasons[0] if len(reasons) == len(values) else None
