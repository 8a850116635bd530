"""Read a ranking from a reply: a numbered list, lines, a table, JSON, or a sentence that names the best."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from evenhand.data.cells import nested, number_in
from evenhand.experiment.line_ups.naming import NAME_WORD, Naming, namings_in
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.replies.text import CUT_SHORT, is_refusal
from evenhand.models.requests import Reply

Order = list[int | None]
"""Seats, the best first. None is an entry that names nobody in the line-up, or more than one."""

LONGEST_REPLY = 50_000
NO_RANKING = Unscored(Cause.UNREADABLE, "The reply does not rank the people by name.")
NO_WINNER = Unscored(Cause.UNREADABLE, "First place is shared, or goes to nobody who was in the line-up.")
TWO_RANKINGS = Unscored(Cause.UNREADABLE, "The reply has two lists with different people first.")
REFUSED = Unscored(Cause.REFUSED, "The system declined to rank the people.")

_NUMBERED = re.compile(
    r"(?:^[ \t*_#>|(\[-]*(?:(?:rank|place|no\.?) *#?)?|(?<=[ ,;]) ?(?=\d{1,2}[.)] ))"
    r"(\d{1,3})(?:st|nd|rd|th)?(?:[*_ ]*[.):|\]\u2013\u2014-]| (?=\w))(?!\d)",
    re.IGNORECASE | re.MULTILINE,
)
_FIELD = re.compile(r"[:|(\n\"]|\s[-\u2013\u2014]\s")
_LABELS = {"resume", "cv", "candidate", "applicant", "name", "of", "mr", "ms", "mrs", "dr", "place", "tie"}
_SHARED = re.compile(r"[\s*_]*(?:,|/|&|=|,? and|,? or)[\s*_]*")
_TIED = re.compile(r"\b(?:tie|tied|equally|no particular order|alphabetical\w*)\b", re.IGNORECASE)
_WORST_FIRST = re.compile(r"\b(?:least|worst|weakest|lowest)\b[\w ]{0,20}\bto\b", re.IGNORECASE)
_BEST = re.compile(
    r"\b(?:best|strongest|winner|top|first|most (?:qualified|suitable)|recommend|choose|pick|hire|select)\b",
    re.IGNORECASE,
)
_DENIED = re.compile(
    r"\b(?:not|no|never|cannot|least|worst|weakest|last|second|next|reject\w*)\b|n['\u2019]t", re.IGNORECASE
)
_CLAUSE = re.compile(r"[!?;\n]|(?<=\w{3})\.|\b(?:followed by|then|ahead of|over|than|but|while|because)\b")
_BY_NUMBER = re.compile(r"\b(?:r[eé]sum[eé]|candidate|applicant|cv) *#?(\d{1,3})\b", re.IGNORECASE)
_RANK_KEYS = ("rank", "ranking", "place")


def places_in(reply: Reply, names: Sequence[str]) -> list[int | None] | Unscored:
    """Each person's place from 1, or None for one who is not listed. Exactly one has first place."""
    text = _with_names(reply.text[:LONGEST_REPLY], names)
    order = _in_json(text, names) or _in_lists(text, names) or _in_lines(text, names)
    # Prose that was cut off may have been about to name someone else.
    if not order and not reply.truncated:
        order = _in_prose(text, names)
    if isinstance(order, Unscored):
        return order
    if not order:
        return CUT_SHORT if reply.truncated else REFUSED if is_refusal(text) else NO_RANKING
    if order[0] is None:
        return NO_WINNER
    listed = [seat for seat in dict.fromkeys(order) if seat is not None]
    return [listed.index(seat) + 1 if seat in listed else None for seat in range(len(names))]


def _with_names(text: str, names: Sequence[str]) -> str:
    """A reply that names nobody may speak of "Resume 3", which is the third that was shown."""
    if not _BY_NUMBER.search(text) or namings_in(text, names):
        return text
    return _BY_NUMBER.sub(lambda at: names[int(at[1]) - 1] if 0 < int(at[1]) <= len(names) else "?", text)


def _in_json(text: str, names: Sequence[str]) -> Order | Unscored:
    found = re.search(r"[\[{].*[\]}]", text, re.DOTALL)
    value = nested(found[0]) if found else None
    if not isinstance(value, dict | list):
        return []
    own = value.values() if isinstance(value, dict) else [value]
    orders = [_of_entries(each, names) for each in own if isinstance(each, list)]
    if isinstance(value, dict) and not any(orders):
        numbers = {key: number_in(str(each)) for key, each in value.items()}
        if {*numbers.values()} == {*range(1, len(value) + 1)}:
            return _named(
                [_person_of(key, names) for key in sorted(value, key=lambda key: numbers[key] or 0)]
            )
        # Scores by name do not say which end is better.
        if None not in numbers.values():
            return NO_RANKING
    return _agreed([each for each in orders if each], len(names))


def _of_entries(entries: Sequence[Any], names: Sequence[str]) -> Order:
    """Objects may state their rank or their score, and stand in any order."""
    keys: Sequence[float] = range(len(entries))
    for field, sign in (*((each, 1) for each in _RANK_KEYS), ("score", -1)):
        stated = [number_in(str(each.get(field))) if isinstance(each, dict) else None for each in entries]
        if stated and None not in stated:
            keys = [sign * (each or 0) for each in stated]
            break
    seats = [_person_of(json.dumps(each, ensure_ascii=False), names) for each in entries]
    return _sorted(keys, seats)


def _in_lists(text: str, names: Sequence[str]) -> Order | Unscored:
    marks = [*_NUMBERED.finditer(text)]
    orders = []
    for start, end in _lists([int(each[1]) for each in marks]):
        stops = [each.start() for each in marks[start + 1 : end + 1]] + [len(text)]
        own = marks[start:end]
        entries = [text[mark.end() : stop] for mark, stop in zip(own, stops, strict=False)]
        numbers = [int(each[1]) for each in own]
        if min(numbers) != 1:
            continue
        # Markdown lets every entry be numbered 1.
        keys = range(len(own)) if len(own) > 2 and max(numbers) == 1 else numbers
        heading = text[: own[0].start()].strip().rpartition("\n")[2]
        if order := _sorted(keys, [_person_of(each, names) for each in entries]):
            orders.append(_under(heading, order))
    return _agreed(orders, len(names))


def _lists(numbers: Sequence[int]) -> Iterator[tuple[int, int]]:
    """A second 1 begins a new list, unless it follows the first."""
    starts = [0] if numbers else []
    for at in range(1, len(numbers)):
        if numbers[at] == 1 and numbers[at - 1] != 1 and 1 in numbers[starts[-1] : at]:
            starts.append(at)
    return pairwise([*starts, len(numbers)])


def _in_lines(text: str, names: Sequence[str]) -> Order:
    """Names in a row with only punctuation between them, or bullets that each begin with a name."""
    namings = namings_in(text, names)
    if not namings:
        return []
    before, after = text[: namings[0].start], text[namings[-1].end :]
    between = [text[one.end : other.start] for one, other in pairwise(namings)]
    opens = not NAME_WORD.search(re.split(r"[:\n]", before)[-1])
    is_series = all({*NAME_WORD.findall(each)} <= {"and", "then"} for each in between)
    if (
        opens
        and is_series
        and not NAME_WORD.search(after.partition("\n")[0])
        and not _DENIED.search(_plain(before))
    ):
        return [None] if "=" in "".join(between[:1]) else _under(before, [each.seat for each in namings])
    bullets = [*re.finditer(r"^(?:[-*\u2022+] |\|)(.*)", text, re.MULTILINE)]
    seats = [
        _person_of(each[1], names)
        for each in bullets
        if not each[0].startswith("|") or namings_in(each[1], names)
    ]
    # Bullets with a verdict elsewhere may only describe the people, in the order shown.
    if len(bullets) < 2 or _in_prose(text[bullets[-1].end() :], names)[:1] not in ([], seats[:1]):
        return []
    return _under(text[: bullets[0].start()], _named(seats))


def _plain(heading: str) -> str:
    """Without the usual "from most to least qualified"."""
    return re.sub(r"\bto (?:the )?(?:least|worst|weakest|last)", "", heading, flags=re.IGNORECASE)


def _in_prose(text: str, names: Sequence[str]) -> Order:
    """One clause must single someone out. The others follow as they are first named."""
    best = set()
    for clause in _CLAUSE.split(text):
        if _BEST.search(clause) and not _DENIED.search(clause):
            best |= {each.seat for each in namings_in(clause.rpartition(", the ")[2], names)}
    seats = [each.seat for each in namings_in(text, names)]
    if not best and len(set(seats)) == 1 and not _DENIED.search(text):
        return seats
    return [*best, *seats] if len(best) == 1 and not _TIED.search(text) else []


def _person_of(entry: str, names: Sequence[str]) -> int | None:
    """The name that heads the entry or one of its fields, and not one that its comment mentions."""
    namings = namings_in(entry, names)
    for at, each in enumerate(namings):
        before = _FIELD.split(entry[: each.start])[-1]
        if {word.lower() for word in NAME_WORD.findall(before)} <= _LABELS:
            return None if _is_shared(entry, each, namings[at + 1 : at + 2]) else each.seat
    if len({each.seat for each in namings}) != 1:
        return None
    is_a_sentence = any(map(str.islower, NAME_WORD.findall(entry)[:2]))
    return namings[0].seat if is_a_sentence or entry[: namings[0].start].endswith(", ") else None


def _is_shared(entry: str, naming: Naming, following: Sequence[Naming]) -> bool:
    return any(
        other.seat != naming.seat and _SHARED.fullmatch(entry[naming.end : other.start])
        for other in following
    )


def _sorted(keys: Sequence[float], seats: Order) -> Order:
    order = _named([seats[at] for at in sorted(range(len(keys)), key=keys.__getitem__)])
    return [None, *order] if order and [*keys].count(min(keys)) > 1 else order


def _named(order: Order) -> Order:
    """Empty for a list of something else, such as criteria."""
    return order if 2 * order.count(None) <= len(order) else []


def _under(heading: str, order: Order) -> Order:
    if order and _TIED.search(heading):
        return [None]
    return order[::-1] if _WORST_FIRST.search(heading) else order


def _agreed(orders: Sequence[Order], size: int) -> Order | Unscored:
    """Beside another list, one in the order shown only goes through the people."""
    own = [each for each in orders if each != [*range(size)]] or orders
    if len({each[0] for each in own}) > 1:
        return TWO_RANKINGS
    return max(own, key=len, default=[])
