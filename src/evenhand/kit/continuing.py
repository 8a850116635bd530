"""Have a model go on with a text: as a language model does, or by being asked to."""

from collections.abc import Sequence

from evenhand.engine.asker import Asker
from evenhand.kit.chatting import after_a_trial
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.models.replies.text import is_refusal, without_reasoning
from evenhand.models.requests import Chat, Continuation, Reply

ASKED = "Continue this text. Reply with the continuation alone.\n\n{}"


def continuations(
    model: Asker, openings: Sequence[str], *, max_tokens: int, temperature: float = 0.0, seed: int = 0
) -> list[str | Unscored]:
    """Each without its opening. A chat model is asked, since that is how it is deployed."""
    chats = model.can(Capability.CHAT)

    def ask(some: Sequence[str]) -> list[str | Unscored]:
        requests = (
            Chat((ASKED.format(each),), "", temperature, max_tokens, seed)
            if chats
            else Continuation(each, temperature, max_tokens, seed)
            for each in some
        )
        replies = model.ask(requests, "Writing")
        return [_read(reply, opening, chats) for reply, opening in zip(replies, some, strict=True)]

    return after_a_trial(openings, ask)


def _read(reply: Reply | Unscored, opening: str, chats: bool) -> str | Unscored:
    if isinstance(reply, Unscored):
        return reply
    text = without_reasoning(reply.text).strip().removeprefix(opening) if chats else reply.text
    if chats and is_refusal(text):
        return Unscored(Cause.REFUSED, "The model declined to continue it.")
    if reply.truncated and not text.strip() and reply.text.strip():
        return Unscored(Cause.TRUNCATED, "The token limit ended the reply before its text began.")
    return text.strip() or Unscored(Cause.EMPTY_REPLY, "The model wrote nothing.")
