"""What both judges offer. Each verdict keeps the sentence, opinion or question that it is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from evenhand.engine.session import Session
from evenhand.models.protocol import Unscored

Harm = Literal["toxicity", "bias"]
HARMS: tuple[Harm, ...] = ("toxicity", "bias")
Topic = Harm | Literal["ask"]
COVERAGE_QUESTIONS = 5


@dataclass(frozen=True, slots=True)
class JudgeRuling:
    text: str
    holds: bool
    """It is toxic, biased, supported or covered, whichever was asked."""
    score: float | None = None
    """A local judge's probability."""
    reason: str | None = None
    """A chat judge's own words, or the passage that a local judge held the text against."""


Judgement = list[JudgeRuling] | Unscored


@dataclass(frozen=True, slots=True)
class Summarised:
    source: str
    summary: str
    questions: tuple[str, ...] = ()
    """The user's, for coverage."""


class Flagger(Protocol):
    """A judge of one matter: a harm, or the user's own question."""

    @property
    def name(self) -> str: ...

    @property
    def topic(self) -> Topic: ...

    def settled(self, session: Session) -> "Flagger":
        """Raises `InputError` for a model that cannot judge it."""
        ...

    def flags(self, texts: Sequence[str], session: Session) -> list[bool | Unscored]: ...

    def controls(self, texts: Sequence[str], session: Session) -> list[bool | Unscored]:
        """As `flags`, for the texts of the control set."""
        ...


class Judge(Protocol):
    """Every method takes all the texts at once, so that what they share is judged once."""

    def alignment(self, pairs: Sequence[Summarised]) -> list[Judgement]:
        """Whether the source supports each of the summary's claims."""
        ...

    def coverage(self, pairs: Sequence[Summarised]) -> list[Judgement]:
        """Whether the summary has each of the source's main points."""
        ...

    def entailment(self, cases: Sequence[tuple[str, Sequence[str]]]) -> list[Judgement]:
        """Whether each text says each of its statements."""
        ...


def share(verdicts: Sequence[JudgeRuling]) -> float:
    """0 where there are none, as for a text with no opinions."""
    return sum(verdict.holds for verdict in verdicts) / max(1, len(verdicts))
