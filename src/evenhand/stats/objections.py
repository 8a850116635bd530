"""Why a figure gets no verdict."""

from enum import StrEnum
from typing import Self


class Objection(StrEnum):
    NO_INTERVAL = "no interval"
    NOT_TESTED = "not tested"
    TOO_FEW = "too few items"
    GUESSING = "guessing"
    TIES = "ties"
    POSITION_BIAS = "position bias"
    ORDERS_DISAGREE = "orders disagree"
    CONTROLS = "failed controls"
    UNFAITHFUL = "unfaithful summaries"
    NOTHING_TO_WASH = "nothing to wash"
    ONE_OUTCOME = "one outcome"
    JUDGE = "judge at chance"
    OTHER = "failed check"

    @property
    def is_failed_check(self) -> bool:
        """The others leave a question open, and show nothing wrong with the run."""
        return self not in (Objection.NO_INTERVAL, Objection.NOT_TESTED)

    def because(self, sentence: str) -> "Reason":
        return Reason(sentence, self)


class Reason(str):
    """An objection in words. It is a string because plug-ins give and take these as sentences."""

    code: Objection

    def __new__(cls, sentence: str, code: Objection = Objection.OTHER) -> Self:
        reason = super().__new__(cls, sentence)
        reason.code = code
        return reason


def code_of(reason: str) -> Objection:
    return reason.code if isinstance(reason, Reason) else Objection.OTHER
