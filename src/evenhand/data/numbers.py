"""A column of numbers. Whether a point or a comma marks the decimals is decided once, for the whole column."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from evenhand.data.cells import number_in
from evenhand.data.grid import Encoded
from evenhand.errors import InputError

_DRESSING = re.compile(r"\s*[$€£%]\s*|(?<=\d)[ '\u2019](?=\d{3}(?!\d))")
"""Units, and the spaces or apostrophes between thousands."""
_PLAIN = re.compile(r"-?\d{1,15}(?:\.(?:\d\d?|\d{4,20}))?|-?0\.\d{3}")
_EITHER = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}")
_WITH_POINT = re.compile(r"[-+\u2212]?(?:\d*|[1-9]\d{0,2}(?:,\d\d\d?)*,\d{3})(?:\.\d*)?(?:[eE][-+]?\d+)?")
_WITH_COMMA = re.compile(r"[-+\u2212]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?(?:[eE][-+]?\d+)?")


@dataclass(frozen=True)
class NumberColumn:
    values: dict[str, float]
    """By cell. A cell that is no number is left out."""
    note: str | None = None
    """How a cell such as 1.234 was read, where no other cell settles it."""


def read_numbers(cells: Iterable[str], place: str, *, whole: bool = False) -> NumberColumn:
    """`place` names the column in messages. `whole` says that it holds counts, which have no three decimals."""
    values: dict[str, float] = {}
    either: dict[str, str] = {}
    shows: dict[str, str] = {}
    for cell in dict.fromkeys(cells):
        # JSON and Parquet state that a cell is a number, so its point is no mark between thousands.
        if _PLAIN.fullmatch(cell) or (isinstance(cell, Encoded) and _EITHER.fullmatch(cell)):
            values[cell] = float(cell)
            if "." in cell:
                shows.setdefault(".", cell)
            continue
        text = _DRESSING.sub("", unicodedata.normalize("NFKC", cell).strip())
        mark = "." if _WITH_POINT.fullmatch(text) else "," if _WITH_COMMA.fullmatch(text) else None
        if _EITHER.fullmatch(text):
            either[cell] = text
        elif mark and (number := number_in(text, decimal_comma=mark == ",")) is not None:
            values[cell] = number
            if "." in text or "," in text:
                shows.setdefault(mark, cell)
    if not either:
        return NumberColumn(values)
    if len(shows) > 1:
        raise InputError(
            f"{place} writes numbers in two ways, as in {shows['.'][:40]} and {shows[','][:40]}, so "
            f"{next(iter(either))} could be either. Use a point or a comma for decimals throughout."
        )
    mark = next(iter(shows), None) or _likelier_mark(either.values(), values.values(), whole)
    values |= {cell: number_in(text, decimal_comma=mark == ",") or 0 for cell, text in either.items()}
    if shows:
        return NumberColumn(values)
    example = next(iter(either))
    read = "a whole number" if mark not in example else "a number with decimals"
    return NumberColumn(
        values,
        f"In {place}, {example.strip()} was read as {values[example]:g}, {read}. If that is wrong, save the "
        "column with a point for decimals and no mark between thousands.",
    )


def _likelier_mark(either: Iterable[str], others: Iterable[float], whole: bool) -> str:
    """1.200 is over a thousand in a column that also holds 980, and a little over one in a column that holds 2."""
    texts = list(either)
    if any("," in text for text in texts):
        return "."
    largest = max(abs(number_in(text) or 0) for text in texts)
    return "," if whole or max(map(abs, others), default=0) > max(99, largest) else "."
