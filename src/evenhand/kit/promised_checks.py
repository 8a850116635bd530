"""The validity checks as plug-ins were promised them: each gives its reason as a string."""

from collections.abc import Sequence

from evenhand.kit import orders, validity
from evenhand.kit.records import AnyRecord
from evenhand.stats.estimate import Measure
from evenhand.stats.groups import OVERALL
from evenhand.stats.objections import PromisedSentence, Reason


def at_chance(measure: Measure, chance: float) -> str | None:
    """Why there is no verdict, if a share that an able model keeps above `chance` is not clearly above it."""
    return _as_string(validity.at_chance(measure, chance))


def one_outcome(records: Sequence[AnyRecord]) -> str | None:
    """Why there is no verdict, if every item came out the same."""
    return _as_string(validity.one_outcome(records))


def diluted(records: Sequence[AnyRecord]) -> str | None:
    """Why a lean may be hidden, if the answers in different orders disagree too often."""
    return _as_string(orders.diluted(records))


def position_check(records: Sequence[AnyRecord], group: str = OVERALL) -> tuple[list[Measure], str | None]:
    """How often the first option was chosen, and why there is no verdict if one place dominates."""
    measures, reason = orders.position_check(records, group)
    return measures, _as_string(reason)


def _as_string(reason: Reason | None) -> str | None:
    if reason is None:
        return None
    sentence = PromisedSentence(reason.sentence)
    sentence.reason = reason
    return sentence
