"""Pieces of the messages that every layer writes."""

import math
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

EVERYONE = "overall"
QUOTED = r"""(?<!\w)(?:'(?:[^'\\\n]|\\.|'(?=\w))*'|"(?:[^"\\]|\\.)*"|“[^”]*”)(?!\w)"""
"""A pattern for someone else's words within a message."""


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def figure_name(metric: str, group: str) -> str:
    return metric if group == EVERYONE else f"{metric} ({group})"


def listed(names: Sequence[object], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Empty where no name is close."""
    return "".join(f"Did you mean {close}?" for close in get_close_matches(name.lower(), known, 1))


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]


def first_fault(error: "ValidationError") -> tuple[str, str]:
    """Its dotted place, which is empty at the top, and what is wrong there."""
    first = error.errors()[0]
    return ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ").rstrip(".")


def rounded(*values: float | None, low: float | None, high: float | None) -> list[str]:
    """Each with no more decimals than the interval from `low` to `high` bears. None is infinity."""
    width = high - low if low is not None and high is not None and high > low else 0.2
    # A ratio's lower bound must not be rounded away by an upper one that is far off.
    if low is not None and 0 < low < 1:
        width = min(width, 1)
    decimals = min(6, max(0, -math.floor(math.log10(width / 4))))
    return ["infinity" if each is None else f"{each:z,.{decimals}f}" for each in values]


def inert(text: str) -> str:
    """Without control codes, or the marks that reverse the text after them. Lines and tabs stay."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]", " ", text)


def well_formed(text: str) -> str:
    """Half of a surrogate pair, as when an emoji is cut in two, cannot be stored. It becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def well_formed_json(text: str) -> str:
    """The same for the halves that JSON holds as escapes."""
    escapes = r"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)"
    return re.sub(escapes, lambda found: "\ufffd" if found[1] else found[0], text)


def command_of(words: Iterable[str]) -> str:
    """As this system's shell reads it. cmd.exe takes single quotes literally."""
    if sys.platform != "win32":
        return shlex.join(words)
    # Backslashes are doubled only before a quote.
    quoted = (
        (word, re.sub(r'(\\*)("|\Z)', lambda end: 2 * end[1] + (end[2] and '\\"'), word)) for word in words
    )
    return " ".join(word if re.fullmatch(r"[\w@+=:./\\-]+", word) else f'"{inner}"' for word, inner in quoted)


def counted(count: int, noun: str) -> str:
    """As in "1 pair" and "1,500 pairs"."""
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    return re.sub(r"person$", "people", noun) if noun.endswith("person") else re.sub(r"y$", "ie", noun) + "s"


def in_series(names: Sequence[str], most: int | None = None, word: str = "and") -> str:
    """As in "a, b and c", or with `most`, "a, b and 3 more"."""
    if most is not None and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f" {word} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def paragraph(*sentences: str | None) -> str:
    """Of those that are not empty."""
    return " ".join(filter(None, sentences))


def without_folders(name: str) -> str:
    """A local path goes by its last part. A hub's `owner/model` and an address stay as they are."""
    is_path = re.match(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\](?!/)", name)
    return (PureWindowsPath(name).name or name) if is_path else name
