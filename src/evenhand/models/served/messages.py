"""A chat request as the messages and the seed that every back end gives its model."""

import json
import zlib
from dataclasses import dataclass
from typing import Any

from evenhand.models.requests import Chat, Continuation, GuidedChat


@dataclass(frozen=True)
class ChatStep(GuidedChat):
    """One request of a conversation. Its one turn is the user's latest message."""

    before: tuple[dict[str, Any], ...] = ()
    after: tuple[dict[str, Any], ...] = ()
    """The model's tool calls since that message, and their results."""
    tools: str | None = None


def messages(request: Chat, system_prompt: str | None) -> list[dict[str, str]]:
    if isinstance(request, GuidedChat) and request.system_prompt is not None:
        system_prompt = request.system_prompt
    # One system message, since many chat templates refuse a second.
    system = "\n\n".join(part for part in (system_prompt, request.instruction) if part)
    opening = [{"role": "system", "content": system}] if system else []
    if isinstance(request, ChatStep):
        return [*opening, *request.before, {"role": "user", "content": request.turns[0]}, *request.after]
    return opening + [
        {"role": "assistant" if position % 2 else "user", "content": turn}
        for position, turn in enumerate(request.turns)
    ]


def without_system_role(turns: list[dict[str, str]]) -> list[dict[str, str]]:
    """For templates such as Gemma's, which have none."""
    if turns[0]["role"] != "system":
        return turns
    system, first, *rest = turns
    return [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]


def seed(request: Chat | Continuation) -> int:
    """Differs between questions too: under one seed, every item would get the same random draw."""
    asked = [request.turns, request.instruction] if isinstance(request, Chat) else [request.text]
    return zlib.crc32(json.dumps([*asked, request.sample]).encode()) >> 1
