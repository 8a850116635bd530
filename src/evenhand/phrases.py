"""Pieces of the messages that every layer writes."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def figure_name(metric: str, group: str) -> str:
    return metric if group == "overall" else f"{metric} ({group})"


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
