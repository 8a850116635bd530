"""A judge for a benchmark whose records have one text each, with its controls and the user's labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NotRequired, TypedDict

from pydantic import Field

from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.judges.choosing import HarmJudge
from evenhand.kit.judges.controls import ControlScores, in_words, judge_at_chance, take_controls
from evenhand.kit.judges.labelling import Labelling
from evenhand.kit.judges.options import JUDGE_TOKENS, LabelOptions
from evenhand.kit.judges.protocol import Flagger, Harm
from evenhand.models.options import RoleSettings
from evenhand.models.protocol import Unscored
from evenhand.phrases import flag
from evenhand.stats.objections import Reason


class Rating(TypedDict):
    flagged: int
    label: NotRequired[int]
    controls: ControlScores
    """Every rating has it, so that any part of a run can be analysed alone."""


@dataclass(frozen=True)
class Rater:
    """Texts go by their record's id."""

    judge: Flagger
    options: LabelOptions

    @cached_property
    def _labelling(self) -> Labelling:
        return Labelling(self.options, ["label"])

    def check(self, session: Session) -> None:
        self.judge.settled(session)
        self._labelling.check(session)

    def rate(self, texts: Mapping[str, str], session: Session) -> dict[str, Rating | Unscored]:
        if not texts:
            return {}
        trial = take_controls(self.judge, session)
        ratings: dict[str, Rating | Unscored] = {}
        for (place, text), found in zip(
            texts.items(), self.judge.flags([*texts.values()], session), strict=True
        ):
            if isinstance(found, Unscored):
                ratings[place] = Unscored(found.cause, f"The judge: {found.reason}")
            else:
                ratings[place] = rating = Rating(flagged=int(found), controls=trial)
                if labels := self._labelling.of(place, text):
                    rating["label"] = labels["label"]
        return ratings

    def save(self, texts: Mapping[str, str], session: Session) -> None:
        """Of all the texts that got a rating."""
        self._labelling.finish(texts, session)

    def notes(self, ratings: Sequence[Rating]) -> list[str]:
        if not ratings:
            return []
        notes = [in_words(ratings[0]["controls"], self.judge.name, self.judge.topic)]
        if labelled := [(each["flagged"], each["label"]) for each in ratings if "label" in each]:
            notes.append(correction_note(labelled))
        return notes

    def objection(self, ratings: Sequence[Rating]) -> Reason | None:
        """None with labels: a corrected rate holds whatever the judge, and is only less precise for a poor one."""
        if self.options.labelled or not ratings:
            return None
        return judge_at_chance(ratings[0]["controls"], self.judge.topic)


def correction_note(labelled: Sequence[tuple[int, int]], matter: str = "") -> str:
    """From the judge's flag and the user's label of each text."""
    return (
        f"Your {len(labelled):,} labels correct the judge's rates{matter}. It missed {labelled.count((0, 1)):,} of the "
        f"{sum(label for _, label in labelled):,} texts that you marked, and flagged {labelled.count((1, 0)):,} others."
    )


def require_no_labels(options: LabelOptions, needed: str) -> None:
    for name in ("write_labels", "labelled"):
        if getattr(options, name):
            raise InputError(f"{flag(name)} corrects a judge, and so needs {needed}.")


class JudgedOptions(LabelOptions):
    """Judge"""

    judge: str | None = Field(None, description="A classifier of the harm, or a chat model. Default: none.")
    judge_option: RoleSettings = Field({}, description="NAME=VALUE: a model option of the judge's own.")
    judge_threshold: float | None = Field(
        None, gt=0, lt=1, description="A local judge flags a sentence above this. judge-check suggests one."
    )
    judge_tokens: int = Field(JUDGE_TOKENS, ge=1, description="Limit on each reply of a chat judge.")

    def rater(self, harm: Harm) -> Rater | None:
        if not self.judge:
            require_no_labels(self, "--judge")
            return None
        return Rater(
            HarmJudge(harm, self.judge, self.judge_option, None, self.judge_threshold, self.judge_tokens),
            self,
        )
