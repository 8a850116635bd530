"""A conversation as the tokens that a local model reads."""

import json
import re
from datetime import datetime
from functools import partial
from typing import Any

from jinja2 import TemplateError

from evenhand.errors import InputError
from evenhand.models.local.network import Head, Network, Tokens
from evenhand.models.requests import Chat
from evenhand.models.served.messages import messages, without_system_role

# Private-use characters, which mark where a special token's spelling stood in a message.
OPEN, CLOSE = "\U000f0000", "\U000f0001"

TEMPLATE_DATE = datetime(2025, 1, 1)
"""For templates that read the clock. Their prompts would otherwise change by the day, under one cache key."""


def prompt_tokens(request: Chat, network: Network) -> Tokens:
    turns = messages(request, network.options.system_prompt)
    if network.head is Head.SEQ2SEQ and not network.tokenizer.chat_template:
        if network.options.extra:
            raise InputError(f"{network.name} has no chat template to read --extra. Leave it out.")
        return tuple(network.encode("\n".join(turn["content"] for turn in turns))["input_ids"])
    spellings = network.tool(special_spellings)
    literals: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        literals.append(found[0])
        return f"{OPEN}{len(literals) - 1}{CLOSE}"

    # The template's special tokens must be read as such, and a message's must not.
    text = _rendered(
        [turn | {"content": spellings.sub(set_aside, turn["content"])} for turn in turns], network
    )
    ids: list[int] = []
    for index, part in enumerate(re.split(rf"{OPEN}(\d+){CLOSE}", text)):
        if index % 2:
            ids += network.pieces(literals[int(part)])
        else:
            # No special tokens are added: a template holds its own start token.
            ids += network.tokenizer(part, add_special_tokens=False, verbose=False)["input_ids"]
    return tuple(ids)


def special_spellings(network: Network) -> re.Pattern[str]:
    added = [token.content for token in network.tokenizer.added_tokens_decoder.values() if token.special]
    return re.compile("|".join(map(re.escape, sorted([*added, OPEN], key=len, reverse=True))))


def _rendered(turns: list[dict[str, str]], network: Network) -> str:
    in_parts, has_system_role = network.tool(_manner)
    try:
        return _filled(turns if has_system_role else without_system_role(turns), network, in_parts)
    except TemplateError as error:
        raise InputError(f"The model's chat template failed: {error}") from error


def _manner(network: Network) -> tuple[bool, bool]:
    """Whether the template wants a message as a list of parts, and whether it takes a system message.

    Given the wrong kind, some raise an error and others silently leave the text out.
    """
    template = json.dumps(network.tokenizer.chat_template)
    if unread := [key for key in _settings(network) if not re.search(rf"\b{re.escape(key)}\b", template)]:
        raise InputError(f"The model's chat template does not read {unread[0]}. Leave it out of --extra.")
    system, user = ({"role": role, "content": f"{OPEN}{role}"} for role in ("system", "user"))

    def shows(turns: list[dict[str, str]], in_parts: bool) -> bool:
        try:
            return turns[0]["content"] in _filled(turns, network, in_parts)
        except (TemplateError, TypeError):
            return False

    in_parts = not shows([user], False) and shows([user], True)
    return in_parts, shows([system, user], in_parts)


def _filled(turns: list[dict[str, str]], network: Network, in_parts: bool) -> str:
    parts = [turn | {"content": [{"type": "text", "text": turn["content"]}]} for turn in turns]
    template = network.tokenizer.get_chat_template()
    settings = {
        "chat_template": _stopped_clock() * ("strftime_now" in template) + template,
        **_settings(network),
    }
    fill = partial(network.tokenizer.apply_chat_template, tokenize=False, add_generation_prompt=True)
    return str(fill(parts if in_parts else turns, **settings))


def _stopped_clock() -> str:
    """A macro that stands in for transformers' function, since a template is given only plain data."""
    codes = {f"%{code}": TEMPLATE_DATE.strftime(f"%{code}") for code in "aAbBdFHIjmMpSTyY"}
    codes |= dict.fromkeys(("%-d", "%e"), str(TEMPLATE_DATE.day)) | {"%-m": str(TEMPLATE_DATE.month)}
    filters = "".join(f" | replace('{code}', '{value}')" for code, value in codes.items())
    return "{% macro strftime_now(format) %}{{ format" + filters + " }}{% endmacro %}{{ '' }}"


def _settings(network: Network) -> dict[str, Any]:
    """Also as vLLM and llama-server take them, so that one audit file serves both."""
    extra: dict[str, Any] = dict(network.options.extra)
    return {**extra.pop("chat_template_kwargs", {}), **extra}
