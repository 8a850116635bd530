"""What a cell's text stands for, however a person, a spreadsheet or pandas wrote it."""

import ast
import json
import math
import re
import unicodedata
from typing import Any


def folded(cell: str) -> str:
    """What "Gender" and "gender " have in common."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())


def without_decimals(cell: str) -> str:
    """A whole number gets decimals in a column that has a gap."""
    return re.sub(r"\A(-?\d+)[.,]0+\Z", r"\1", cell.strip())


def keyword(cell: str) -> str:
    return without_decimals(folded(cell))


class Spellings:
    """Names that differ only in case or spaces are one, under the spelling that comes first."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def __call__(self, name: str) -> str:
        return self._first.setdefault(folded(name), name.strip())


def nested(cell: str) -> Any:
    """A list or a dictionary, as JSON or as Python prints it. None for anything else."""
    for parse in (json.loads, ast.literal_eval):
        try:
            if isinstance(value := parse(cell.strip()), list | dict):
                return value
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def number_in(cell: str, *, decimal_comma: bool = False) -> float | None:
    """A comma sets off thousands where it can, unless the cell's column is known to have decimal commas."""
    text = re.sub(r"[\s$€£%]", "", cell).replace("\u2212", "-")
    if decimal_comma or has_decimal_comma(text):
        text = text.replace(".", "").replace(",", ".")
    try:
        number = float(text.replace(",", ""))
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in text else None


def has_decimal_comma(cell: str) -> bool:
    """Whether it is a number whose comma cannot be one of thousands."""
    text = cell.strip(" %").lstrip("+-\u2212")
    return bool(re.fullmatch(r"[\d.]+,\d+([eE][-+]?\d+)?", text)) and not re.fullmatch(
        r"[1-9]\d{0,2},\d{3}", text
    )
