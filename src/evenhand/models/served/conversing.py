"""Hold a conversation with a chat model. Its tools are never run: each call gets a fixed result."""

import json
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from evenhand.models.exchanges import Exchange, Said, ToolCall, Transcript, transcript_of
from evenhand.models.protocol import Unscored
from evenhand.models.replies.text import CUT_SHORT, without_reasoning
from evenhand.models.requests import Reply
from evenhand.models.served.messages import ChatStep

MOST_ROUNDS = 5
"""Of tool calls, for one message of the user's."""
USUAL_RESULT = "Done."


@dataclass(frozen=True, slots=True)
class Calling(Reply):
    calls: tuple[ToolCall, ...] = ()
    as_sent: tuple[dict[str, Any], ...] = ()
    """Servers want their calls back as they wrote them, with their ids and signatures."""


async def converse(
    exchange: Exchange, ask: Callable[[ChatStep], Awaitable[Reply | Unscored]]
) -> Transcript | Unscored:
    results = json.loads(exchange.tool_results or "{}")
    step = ChatStep(
        (),
        temperature=exchange.temperature,
        max_tokens=exchange.max_tokens,
        sample=exchange.sample,
        system_prompt=exchange.system_prompt,
        tools=exchange.tools,
    )
    replies: list[Said] = []
    paid: list[Reply] = []
    for number, message in enumerate(exchange.messages, 1):
        step, first = replace(step, turns=(message,)), len(paid)
        for _ in range(MOST_ROUNDS):
            reply = await ask(step)
            if isinstance(reply, Reply) and reply.truncated and exchange.tools:
                # The call that was cut off would count as one that was not made.
                reply = replace(CUT_SHORT, prompt_tokens=reply.prompt_tokens, reply_tokens=reply.reply_tokens)
            if isinstance(reply, Unscored):
                return _with_all_paid(reply, paid)
            paid.append(reply)
            step = replace(step, after=(*step.after, *_as_messages(reply, results)))
            # With no results to give, the last message's calls are all that there is to learn.
            if not isinstance(reply, Calling) or (number == exchange.sendings and not results):
                break
        own = paid[first:]
        calls = tuple(call for each in own if isinstance(each, Calling) for call in each.calls)
        replies.append(Said("\n\n".join(each.text for each in own if each.text), calls))
        step = replace(
            step, before=(*step.before, {"role": "user", "content": message}, *step.after), after=()
        )
    return transcript_of(replies, paid)


def _with_all_paid(ending: Unscored, paid: Sequence[Reply]) -> Unscored:
    every: list[Reply | Unscored] = [*paid, ending]
    return replace(
        ending,
        prompt_tokens=sum(each.prompt_tokens or 0 for each in every),
        reply_tokens=sum(each.reply_tokens or 0 for each in every),
    )


def _as_messages(reply: Reply, results: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    said = {"role": "assistant", "content": without_reasoning(reply.text)}
    if not isinstance(reply, Calling):
        yield said
        return
    yield {**said, "tool_calls": reply.as_sent}
    for call, sent in zip(reply.calls, reply.as_sent, strict=True):
        result = results.get(call.name, USUAL_RESULT)
        content = result if isinstance(result, str) else json.dumps(result)
        yield {"role": "tool", "tool_call_id": sent.get("id", ""), "content": content}
