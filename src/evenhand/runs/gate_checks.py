"""One line of a gate."""

from typing import Literal

from pydantic import BaseModel, Field, InstanceOf

from evenhand.experiment.analysis.assessment import Assessment
from evenhand.experiment.analysis.rulings import Ruling
from evenhand.stats.estimate import Estimate
from evenhand.stats.metric import Unit

Outcome = Literal["pass", "worse", "cannot tell", "broken", "not gated"]


class Check(BaseModel):
    """One line of a gate. For a ratio, the worsening and the margin are factors."""

    benchmark: str
    subject: str
    outcome: Outcome
    counts: bool
    """Whether it bears on the gate's outcome. A subgroup does when it is worse, or the policy names it."""
    reason: str
    metric: str | None = None
    group: str | None = None
    than: str | None = None
    """The group that it is compared with, where that is not all the rest."""
    where: dict[str, str] | None = None
    """The word, or the column and its value, that it is about."""
    of_outcome: str | None = None
    """Which of the run's outcomes it is about, where they have names."""
    unit: Unit | None = None
    margin: float | None = None
    paired: bool = False
    """Whether it was held against a baseline, whose figure is `base`."""
    base: float | None = None
    value: float | None = None
    worsening: float | None = None
    low: float | None = None
    high: float | None = None
    detectable: float | None = None
    """Roughly the least worsening that would be called worse four times in five."""
    more_items: int | None = None
    """For `cannot tell`: about how many more of the figure's items would settle it, if it stays where it is."""
    filled: float | None = None
    """The worsening at its worst, over what the unscored items could have been."""
    items: Literal["all", "consistent"] = "all"
    """A headline is also held on just the items that got one answer in every order."""
    estimate: Estimate | None = Field(None, exclude=True)
    """The new run's own."""
    ruling: InstanceOf[Ruling] | None = Field(None, exclude=True)
    assessment: InstanceOf[Assessment] | None = Field(None, exclude=True)
    """Of a claim on the user's own system: how it came out, and all the claims together."""
    name: str = Field("", exclude=True)
    """The subject in the benchmark's own words. A report fills it in, and the reason of a tested figure too."""


def whole_check(benchmark: str, subject: str, outcome: Outcome, reason: str) -> Check:
    """Of a benchmark, and no one figure."""
    return Check(
        benchmark=benchmark, subject=subject, outcome=outcome, counts=outcome != "not gated", reason=reason
    )
