"""What a run keeps of a log: counts of people, and never a row of it."""

from collections import Counter
from collections.abc import Iterable
from typing import NotRequired

from evenhand.kit.records import Status


class Counted(Status):
    """The people who share a table, a group, a cluster, a week and a true outcome."""

    within: list[str]
    factors: list[str]
    """Empty where their group is not known."""
    group: str
    cluster: str
    people: int
    selected: int
    outcome: float | None
    values: NotRequired[dict[str, int]]
    """Of decisions: how many of the people have each."""
    median: NotRequired[float]
    """Of the table's scores, where that decides who is selected."""
    tied: NotRequired[int]
    """The people whose score is just the median or the cut-off. They are not selected."""
    week: NotRequired[str]
    """Its Monday."""
    bad_event: NotRequired[bool]
    """What really happened, where that is known."""
    truth: NotRequired[str]
    """How the log writes that, unless it is a score."""


def people_in(records: Iterable[Counted]) -> int:
    return sum(each["people"] for each in records)


def truth_in(records: Iterable[Counted], *, bad_event: bool) -> str:
    """How the log writes one of the two true outcomes. Empty where that is not stored."""
    return next((each.get("truth", "") for each in records if each.get("bad_event") is bad_event), "")


def values_in(records: Iterable[Counted]) -> dict[str, int]:
    """Each decision with its number of people, commonest first."""
    counts = Counter[str]()
    for each in records:
        for value, people in each.get("values", {}).items():
            counts[value] += people
    return dict(counts.most_common())
