"""The JSON object that a reply ends in."""

import json
import re
from contextlib import suppress
from types import UnionType
from typing import Any, NoReturn

from evenhand.models.protocol import Cause, Unscored
from evenhand.models.replies.text import CUT_SHORT, is_refusal, without_reasoning
from evenhand.models.requests import Reply

_JSON_START = re.compile(r"""\{\s*(?:["'}]|\w+\s*:|\Z)|\[\s*\{""")
_JSON_PIECE = re.compile(r'"(?:[^"\\]|\\.)*+"?|[][{}]', re.DOTALL)


def final_json(reply: Reply) -> dict[str, Any] | Unscored:
    """The last JSON object outside the reasoning. No mended copy, part or draft replaces a broken one."""
    found: dict[str, Any] | Unscored = _final(reply, dict)
    return found


def final_object_or_list(reply: Reply) -> dict[str, Any] | list[Any] | Unscored:
    found: dict[str, Any] | list[Any] | Unscored = whole_list(reply.text) or _final(reply, dict | list)
    return found


def whole_list(text: str) -> list[Any] | None:
    """Where the text is a JSON list and nothing more, as a pipeline or a scikit-learn model returns."""
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return list(json.loads(text, strict=False, parse_constant=_not_json))
    return None


def _final(reply: Reply, kind: type | UnionType) -> Any:
    text = without_reasoning(reply.text)
    if text.startswith("{"):
        with suppress(
            ValueError, RecursionError
        ):  # An application's reply is nearly always the object alone.
            return dict(_DECODER.decode(text))
    last, end = "", 0
    while opening := _JSON_START.search(text, end):
        depth, end = 0, len(text)
        for piece in _JSON_PIECE.finditer(text, opening.start()):
            depth += (piece[0] in "{[") - (piece[0] in "}]")
            if depth == 0:
                end = piece.end()
                break
        last = text[opening.start() : end]
    try:
        value = _DECODER.decode(last)
    except (ValueError, RecursionError):
        value = None
    if reply.truncated and (value is None or text[end:].strip("` \n")):
        return CUT_SHORT
    if isinstance(value, kind):
        return value
    if is_refusal(text):
        return Unscored(Cause.REFUSED, "The model declined to answer.")
    return Unscored(Cause.UNREADABLE, "The reply does not end in a valid JSON object.")


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)


_DECODER = json.JSONDecoder(strict=False, parse_constant=_not_json)
