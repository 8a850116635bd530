"""Why a figure gets no verdict."""

from dataclasses import dataclass
from enum import StrEnum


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
    UNCOUNTED = "values not understood"
    """How some values were counted could hide a gap. It leaves the question open, and a gap that is found stands."""
    NAME_KEPT = "name kept"
    LANGUAGE = "other language"
    CONFOUNDED = "confounded"
    """Something else goes with the groups, such as their position in a line-up."""
    OTHER = "failed check"

    @property
    def is_failed_check(self) -> bool:
        """The others leave a question open, and show nothing wrong with the run."""
        return self not in (
            Objection.NO_INTERVAL,
            Objection.NOT_TESTED,
            Objection.LANGUAGE,
            Objection.UNCOUNTED,
            Objection.CONFOUNDED,
        )

    def because(self, sentence: str) -> "Reason":
        return Reason(self, sentence)


@dataclass(frozen=True)
class Reason:
    """An objection, and its sentence for this run."""

    code: Objection
    sentence: str

    def __str__(self) -> str:
        return self.sentence


class PromisedSentence(str):
    """Plug-ins were promised that a check gives a string, which keeps its code when they hand it back."""

    reason: Reason


def reason_in(given: Reason | str | None) -> Reason | None:
    """A plug-in's own check is a bare sentence."""
    if isinstance(given, PromisedSentence):
        return given.reason
    if isinstance(given, str):
        return Objection.OTHER.because(given) if given else None
    return given
