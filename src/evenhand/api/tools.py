"""Read the tools that a chat model is offered."""

import json
from pathlib import Path

from evenhand.data.text import read_text
from evenhand.errors import InputError
from evenhand.phrases import did_you_mean, listed

FORMAT = '[{"type": "function", "function": {"name": ..., "description": ..., "parameters": {...}}}]'


def read_tools(given: str | None, results: str | None) -> str:
    """`given` is a file, or the list itself as JSON. It gives that list as chat completions take it."""
    if given is None:
        raise InputError("--tool-results has no use without --tools. Name the file of tools.")
    is_json = given.lstrip().startswith("[")
    source = "--tools" if is_json else given
    try:
        tools = json.loads(given if is_json else read_text(Path(given).expanduser()))
    except ValueError as error:
        raise InputError(f"{source} is not JSON ({error}). Write it as {FORMAT}.") from None
    if isinstance(tools, dict):
        tools = tools.get("tools", [tools])
    if not tools or not isinstance(tools, list) or not all(isinstance(each, dict) for each in tools):
        raise InputError(f"{source} holds no list of tools. Write it as {FORMAT}.")
    # OpenAI's Responses API writes a function without the wrapper.
    functions = [each.get("function") or {key: each[key] for key in each if key != "type"} for each in tools]
    if not all(isinstance(each, dict) and isinstance(each.get("name"), str) for each in functions):
        raise InputError(f"A tool in {source} has no name. Write the list as {FORMAT}.")
    names = [each["name"] for each in functions]
    if unknown := min(json.loads(results or "{}").keys() - set(names), default=None):
        remedy = did_you_mean(unknown, names) or f"The tools are {listed(names)}."
        raise InputError(f"--tool-results names {unknown}, which is no tool of {source}. {remedy}")
    return json.dumps([{"type": "function", "function": each} for each in functions], ensure_ascii=False)
