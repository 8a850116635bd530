"""Say which of the user's settings, and which part of their model, a run did not use."""

from collections import Counter
from collections.abc import Iterator

from evenhand.engine.session import Session
from evenhand.models.names import OF_THE_MODEL
from evenhand.models.protocol import Capability
from evenhand.models.requests import Chat, Embed
from evenhand.phrases import flag

HEADS = {Capability.CLASSIFICATION, Capability.MULTIPLE_CHOICE}
FOR_ENDPOINTS = ("base_url", "api_key_env", "model_version", "concurrency", "timeout", "retries")


def unused(session: Session, asked: Counter[type]) -> Iterator[str]:
    """`asked` counts the requests that one benchmark put to the model under test."""
    given = session.options.model_dump(exclude_defaults=True)
    if not session.has_model:
        idle = [name for name in OF_THE_MODEL if name in given]
        yield from (f"{flag(name)} played no part here, since no model was tested." for name in idle)
        return
    if not asked[Chat]:
        names = {"system_prompt": "The system prompt", "max_tokens": "--max-tokens"}
        idle = [said for name, said in names.items() if name in given]
        yield from (f"{said} played no part here, since this method does not chat." for said in idle)
    if all(asker.back_end == "transformers" for asker in session.askers):
        idle = [name for name in FOR_ENDPOINTS if name in given]
        yield from (f"{flag(name)} played no part here, since no model is served." for name in idle)
    if asked[Embed] and HEADS & session.model.description.capabilities:
        yield (
            "The model's own head was not used. These figures are of the encoder beneath it, and say nothing "
            "of the labels or scores that it gives."
        )
