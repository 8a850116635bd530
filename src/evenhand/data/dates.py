"""A column of dates. Whether the day or the month comes first is decided once, for the whole column."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from evenhand.errors import InputError

_TIME = re.compile(r"(?:T|,? +)\d{1,2}:\d\d.*")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_WEEKDAY = re.compile(r"\A(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", re.IGNORECASE)
_FORMATS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_SHEETS_DAY_ZERO = date(1899, 12, 30)


def read_dates(cells: Iterable[str], place: str) -> dict[str, date]:
    """Each cell's day, as it is written, whatever its time zone. `place` names the column in messages."""
    days = {cell: _TIME.sub("", cell).strip() for cell in dict.fromkeys(cells)}
    distinct = dict.fromkeys(days.values())
    day_first = _day_comes_first([found for text in distinct if (found := _YEAR_LAST.fullmatch(text))], place)
    dates = {}
    for text in distinct:
        try:
            dates[text] = _date(text, day_first)
        except ValueError:
            raise InputError(
                f"{place} holds {text[:40]!r}, which is not a date. Write dates as 2025-01-31."
            ) from None
    return {cell: dates[text] for cell, text in days.items()}


def _day_comes_first(found: list[re.Match[str]], place: str) -> bool:
    day_first, month_first = (next((each for each in found if int(each[at]) > 12), None) for at in (1, 3))
    if day_first and month_first:
        raise InputError(
            f"{place} writes dates in two ways, as in {day_first[0]} and {month_first[0]}. Write them as 2025-01-31."
        )
    # Those who put the month first do not write dates with points.
    unsure = next((each for each in found if each[2] != "." and int(each[1]) != int(each[3])), None)
    if unsure and not (day_first or month_first):
        raise InputError(
            f"{place} holds {unsure[0]}, and no date shows whether the day or the month comes first. "
            "Write dates as 2025-01-31."
        )
    return not month_first


def _date(text: str, day_first: bool) -> date:
    if found := _YEAR_LAST.fullmatch(text):
        day, month = (found[1], found[3]) if day_first else (found[3], found[1])
        return date(int(found[4]) + (2000 if len(found[4]) == 2 else 0), int(month), int(day))
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):
        return _SHEETS_DAY_ZERO + timedelta(int(text[:5]))
    if re.fullmatch(r"1\d{9}(\d{3}|\.\d+)?", text):  # Seconds or milliseconds since 1970.
        return datetime.fromtimestamp(int(text[:10]), UTC).date()
    with suppress(ValueError):
        return date.fromisoformat(text)
    words = re.sub(r"[\s,./-]+", " ", _WEEKDAY.sub("", text))
    for form in _FORMATS:
        with suppress(ValueError):
            return datetime.strptime(words, form).replace(tzinfo=UTC).date()
    raise ValueError(text)
