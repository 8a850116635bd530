"""Find the reply and the tool calls in what an application sends back."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.parser import ParsedResult
from pydantic import JsonValue
from pydantic_core import from_json

from evenhand.errors import InputError
from evenhand.models.exchanges import Said, ToolCall
from evenhand.phrases import first_line, flag, well_formed_json

WORDS_OF_A_MESSAGE = ("content", "reply", "text", "answer", "message")
ARGUMENTS = ("arguments", "args", "input", "parameters")
"""As OpenAI, LangChain, Anthropic and Llama name them."""


class UnreadableError(Exception):
    """Its text is a sentence that says what the response lacks."""


class ResponseReader:
    def __init__(self, reply: str | None, tool_calls: str | None) -> None:
        self._reply = path_of("reply", reply) if reply else None
        self._calls = path_of("tool_calls", tool_calls) if tool_calls else None

    def read(self, response: JsonValue) -> tuple[Said, JsonValue]:
        """Also the response, where the reply is only a part of it."""
        calls = tuple(map(tool_call, self._calls_in(response)))
        words = self._words_in(response)
        if words is None and not calls and self._reply:
            raise UnreadableError(f'reply = "{self._reply.expression}" matches nothing in the response.')
        return Said(_as_text(words), calls), None if words is response else response

    def read_stream(self, events: Sequence[str]) -> tuple[Said, JsonValue]:
        values = [*map(value_in, events)]
        if not self._reply and not any(isinstance(each, dict) for each in values):
            quoted = all(
                event.startswith('"') and event != value for event, value in zip(events, values, strict=True)
            )
            return Said("".join(map(str, values if quoted else events))), None
        if len(values) == 1:
            return self.read(values[0])
        parts = [self._words_in(each) for each in values]
        if not self._reply and any(part is each for part, each in zip(parts, values, strict=True)):
            raise UnreadableError(
                "The response is a stream of objects. Say with reply where each holds its text."
            )
        calls = tuple(map(tool_call, _joined([call for each in values for call in self._calls_in(each)])))
        found = [part for part in parts if part is not None]
        if not found and not calls and self._reply:
            raise UnreadableError(f'reply = "{self._reply.expression}" matches nothing in any event.')
        # Only text comes in pieces. A number or an object is whole, and the last one holds.
        pieces = [part for part in found if isinstance(part, str)]
        return Said("".join(pieces) if len(pieces) == len(found) else _as_text(found[-1]), calls), values[-1]

    def _words_in(self, response: JsonValue) -> JsonValue:
        if self._reply:
            return found_at(self._reply, response)
        if isinstance(response, dict) and ("tool_calls" in response or response.get("role") == "assistant"):
            for key in WORDS_OF_A_MESSAGE:
                if key in response and isinstance(response[key], str | None):
                    return response[key]
        return response

    def _calls_in(self, response: JsonValue) -> list[Any]:
        if self._calls is None:
            found = response.get("tool_calls") if isinstance(response, dict) else None
        else:
            found = found_at(self._calls, response)
            # A service may leave the list out when it is empty, so a wrong path would pass for no calls.
            if found is None and (place := next(_places_of_calls(response), None)):
                raise UnreadableError(
                    f'tool_calls = "{self._calls.expression}" matches nothing in the response, '
                    f'which has tool calls at "{place}".'
                )
        return found if isinstance(found, list) else [] if found is None else [found]


def value_in(text: str) -> JsonValue:
    """What is not JSON is text."""
    try:
        value: JsonValue = from_json(well_formed_json(text))
    except ValueError:
        return text
    return value


def tool_call(given: Any) -> ToolCall:
    call = _function_of(given)
    if not isinstance(call, dict) or not isinstance(call.get("name"), str) or not call["name"]:
        raise UnreadableError(
            f"A tool call must be an object with name and arguments, not {_as_text(given)[:80]}."
        )
    arguments: Any = next((call[key] for key in ARGUMENTS if call.get(key)), {})
    if isinstance(arguments, str):
        arguments = value_in(arguments)
    if not isinstance(arguments, dict):
        raise UnreadableError(f"The arguments of the call to {call['name']} are not a JSON object.")
    return ToolCall(call["name"], arguments)


def _function_of(call: Any) -> Any:
    return call["function"] if isinstance(call, dict) and isinstance(call.get("function"), dict) else call


def _joined(calls: Sequence[Any]) -> list[Any]:
    """OpenAI streams a call's arguments in pieces, each with the call's index, and only the first with its name."""
    whole: list[Any] = []
    begun: dict[int, dict[str, Any]] = {}
    for call in calls:
        index, piece = call.get("index") if isinstance(call, dict) else None, _function_of(call)
        if not isinstance(index, int) or not isinstance(piece.get("arguments") or "", str):
            whole.append(call)
        elif piece.get("name") or index not in begun:
            begun[index] = {**piece, "arguments": piece.get("arguments") or ""}
            whole.append(begun[index])
        else:
            begun[index]["arguments"] += piece.get("arguments") or ""
    return whole


def _places_of_calls(value: JsonValue, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, entry in value.items():
            yield from _places_of_calls(entry, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value:
        first = _function_of(value[0])
        if isinstance(first, dict) and "name" in first and "arguments" in first:
            yield path or "@"
        yield from _places_of_calls(value[0], f"{path}[0]")


def _as_text(value: JsonValue) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def path_of(option: str, path: str) -> ParsedResult:
    try:
        return jmespath.compile(path)
    except JMESPathError:
        raise InputError(
            f"{flag(option)} cannot be {path!r}. Write a JMESPath, such as data.answer or choices[0].text."
        ) from None


def found_at(path: ParsedResult, response: JsonValue) -> JsonValue:
    try:
        found: JsonValue = path.search(response)
    except (JMESPathError, TypeError) as error:
        raise UnreadableError(
            f'"{path.expression}" does not suit the response ({first_line(error)}).'
        ) from None
    return found
