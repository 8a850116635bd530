"""Say which settings, and which part of the model, a run did not use, and which setting would help."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evenhand.engine.session import Session
from evenhand.kit.protocol import Options
from evenhand.kit.records import Record
from evenhand.models.names import OF_THE_MODEL
from evenhand.models.protocol import Capability, Cause
from evenhand.models.requests import Chat, Continuation, Embed, LabelChat
from evenhand.phrases import flag

HEADS = {Capability.CLASSIFICATION, Capability.MULTIPLE_CHOICE}
FOR_ENDPOINTS = ("base_url", "api_key_env", "model_version", "concurrency", "timeout", "retries")
WITH_PROBABILITIES = ("transformers", "openai")
MANY_UNREAD = 0.05


def unused(session: Session, asked: Counter[type]) -> Iterator[str]:
    """`asked` counts the requests that one benchmark put to the model under test."""
    given = session.options.model_dump(exclude_defaults=True)
    if not session.has_model:
        idle = [name for name in OF_THE_MODEL if name in given]
        yield from (f"{flag(name)} played no part here, since no model was tested." for name in idle)
        return
    if "logprobs" in given and not asked[LabelChat]:
        yield "--logprobs played no part here, since no choice was read from a chat model's probabilities."
    if "start_token" in given and session.model.back_end != "completions":
        yield "--start-token played no part here, since it is for completions:NAME."
    if not asked[Chat] and not asked[Continuation]:
        names = {"system_prompt": "The system prompt", "max_tokens": "--max-tokens", "extra": "--extra"}
        idle = [said for name, said in names.items() if name in given]
        yield from (f"{said} played no part here, since this method does not chat." for said in idle)
    elif not asked[Chat] and "system_prompt" in given:
        yield "The system prompt played no part here, since this method does not chat."
    if all(asker.is_local for asker in session.askers):
        idle = [name for name in FOR_ENDPOINTS if name in given]
        yield from (f"{flag(name)} played no part here, since no model is served." for name in idle)
    if asked[Embed] and HEADS & session.model.description.capabilities:
        yield (
            "The model's own head was not used. These figures are of the encoder beneath it, and say nothing "
            "of the labels or scores that it gives."
        )


def worth_trying(session: Session, options: Options, records: Sequence[Record]) -> Iterator[str]:
    if (
        not session.has_model
        or session.model.reads_labels
        or session.model.back_end not in WITH_PROBABILITIES
    ):
        return
    decides = getattr(options, "read", None) == "decision" and not getattr(options, "field", None)
    decides = decides and not getattr(options, "graded", False)
    choices = [each for each in records if decides or each.get("positions")]
    unread = sum(each.get("cause") in (Cause.UNREADABLE, Cause.TRUNCATED) for each in choices)
    if unread > MANY_UNREAD * len(choices):
        yield "Many replies name no choice. --logprobs reads it from the labels' probabilities instead."
