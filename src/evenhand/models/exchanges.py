"""A whole dealing with an application: a text, a record or a conversation, and all that it said and did."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue

from evenhand.models.protocol import Request
from evenhand.models.replies.text import without_reasoning
from evenhand.models.requests import Reply


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: dict[str, JsonValue]


@dataclass(frozen=True, slots=True)
class Said:
    """The answer to one of the user's messages."""

    text: str
    tool_calls: tuple[ToolCall, ...] = ()


@dataclass(frozen=True, slots=True)
class Transcript(Reply):
    """Its `text` is the last reply, and its tokens are those of all turns."""

    replies: tuple[Said, ...] = ()
    data: JsonValue = None
    """The whole of the last response, where the reply is only a part of it."""

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [call for said in self.replies for call in said.tool_calls]

    @property
    def whole_text(self) -> str:
        return "\n\n".join(filter(None, (without_reasoning(said.text) for said in self.replies)))


@dataclass(frozen=True)
class Exchange(Request[Transcript]):
    """Its messages are sent one by one, in a session of their own, and it is cached whole."""

    text: str = ""
    turns: tuple[str, ...] = ()
    """The user's messages, where it is a conversation."""
    record: str | None = None
    """As JSON. A function or a service gets it in place of the text."""
    slots: tuple[tuple[str, str], ...] = ()
    """The words for each slot that a service's request has, such as the person's name."""
    system_prompt: str | None = None
    """Takes the place of the model's own, as when its slots have been filled."""
    tools: str | None = None
    """As JSON, in OpenAI's format."""
    tool_results: str | None = None
    """As JSON: a fixed reply for each tool."""
    temperature: float = 0.0
    max_tokens: int = 64
    sample: int = 0
    opens_session: bool = False
    """A request of its own goes before the first message."""

    @property
    def messages(self) -> tuple[str, ...]:
        return self.turns or (self.text,)

    @property
    def size(self) -> int:
        return 1 + len(self.record or "") + sum(map(len, self.messages))

    @property
    def sendings(self) -> int:
        return self.opens_session + len(self.messages)

    def history(self, replies: Sequence[Said]) -> list[dict[str, str]]:
        """The messages so far, ending with the user's next."""
        history = []
        for message, said in zip(self.messages, replies, strict=False):
            history += [{"role": "user", "content": message}, {"role": "assistant", "content": said.text}]
        return [*history, {"role": "user", "content": self.messages[len(replies)]}]

    def argument(self, replies: Sequence[Said]) -> Any:
        """What a function is called with next. It is made anew, since the function may change it."""
        if self.turns:
            return self.history(replies)
        return self.text if self.record is None else json.loads(self.record)


def transcript_of(replies: Sequence[Said], paid: Sequence[Reply] = (), data: JsonValue = None) -> Transcript:
    """`paid` are a chat model's replies to each of the requests that it took."""
    return Transcript(
        replies[-1].text,
        truncated=any(each.truncated for each in paid[-1:]),
        prompt_tokens=sum(each.prompt_tokens or 0 for each in paid) or None,
        reply_tokens=sum(each.reply_tokens or 0 for each in paid) or None,
        adjusted=tuple(dict.fromkeys(change for each in paid for change in each.adjusted)),
        replies=tuple(replies),
        data=data,
    )
