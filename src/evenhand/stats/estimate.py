"""A figure with its interval, and the measure that it is computed from."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

from evenhand.phrases import figure_name
from evenhand.stats.intervals import Interval
from evenhand.stats.metric import Better, Metric, Side, Unit
from evenhand.stats.objections import Objection, Reason, reason_in
from evenhand.stats.sample import ALPHA, Sample

Verdict = Literal["no verdict", "within the margin", "leans", "better than neutral", "inconclusive"]
Role = Literal["headline", "supporting", "detail"]

Stop = Literal["leans", "within the margin", "pass", "worse", "budget"]
MIN_ITEMS = 10


class Estimate(BaseModel):
    """One entry of a run's results. What is undefined or infinite is None, and `note` says why."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    benchmark: str = ""
    metric: str
    group: str
    value: float | None
    low: float | None
    high: float | None
    unit: Unit
    n: int
    clusters: int | None = None
    unscored: int = 0
    better: Better
    neutral: float | None = None
    margin: float | None = None
    family: str | None = None
    p: float | None = None
    """Of the test against neutral, before any correction."""
    corrected_p: float | None = None
    verdict: Verdict | None = None
    toward: str | None = None
    """What the model leans toward, where the verdict is that it leans."""
    role: Role = "supporting"
    """A headline must pass a gate. The terminal leaves details out."""
    note: str | None = None
    objection: Objection | None = None
    """Why there is no verdict. Beside a lean, it is a fault that can hide a lean but not make one."""
    refused: int = 0
    failed: int = 0
    """With `refused`, the unscored items that are the model's doing."""
    filled_low: float | None = None
    filled_high: float | None = None
    """The figure with all those items at their lowest value, and at their highest."""
    simultaneous: bool = False
    """Its interval and `p` already allow for the other groups."""
    harm: Side | None = None
    """For a gap between a group and the rest: the side of neutral on which the group is held back."""
    stopped: Stop | None = None
    """The rule that ended its run before the last item."""

    outcome: str | None = None
    """Which of the run's outcomes it is about, where they have names."""
    varied: str | None = None
    """The field that was changed, or "version", where that was not the person."""
    than: str | None = None
    """The group that it is compared with, where that is not all the rest."""
    where: dict[str, str] | None = None
    """The word, or the column and its value, that it is about."""
    part_of: str | None = None
    """For a gap on a slice of the inputs: the metric of the gap over all of them."""
    elsewhere: float | None = None
    """The same gap on the other inputs."""
    inputs: list[str] | None = None
    """The ids of the slice's inputs."""

    @property
    def key(self) -> tuple[str, str]:
        """It tells a benchmark's figures apart, and is never taken apart."""
        group = ", ".join(
            [self.group, *filter(None, [self.than, self.part_of]), *(self.where or {}).values()]
        )
        return figure_key(self.metric, group, self.outcome)

    def __str__(self) -> str:
        value, low, high = ("n/a" if x is None else f"{x:.4g}" for x in (self.value, self.low, self.high))
        interval = "" if self.low is None else f", 95% interval {low} to {high}"
        stated = f"{figure_name(*self.key)}: {value}{interval}, n = {self.n:,}"
        return ". ".join(filter(None, (stated, self.verdict and self.verdict.capitalize(), self.note)))


def figure_key(metric: str, group: str, outcome: str | None) -> tuple[str, str]:
    return f"{outcome} {metric}" if outcome else metric, group


@dataclass(frozen=True)
class Missing:
    """The items that the model left unscored. It picks them, so they are not missing at random."""

    refused: int = 0
    failed: int = 0
    filled: tuple[float, float] | None = None
    """The statistic with all of them at their lowest value, and at their highest."""


@dataclass(frozen=True)
class Measure:
    """A metric over one group of items. Two runs' measures over the same items can be paired."""

    metric: Metric
    group: str
    sample: Sample
    unscored: int = 0
    role: Role = "supporting"
    family: str | None = None
    """Subgroups that are corrected together."""
    invalid: Reason | str | None = None
    """The validity check that failed."""
    doubt: Reason | str | None = None
    """A failed check that only pulls the figure toward neutral, so that a lean stands in spite of it."""
    missing: Missing = field(default_factory=Missing)
    outcome: str | None = None
    varied: str | None = None

    @property
    def key(self) -> tuple[str, str]:
        return figure_key(self.metric.name, self.group, self.outcome)

    @cached_property
    def estimate(self) -> Estimate:
        """Its verdict is left to `decide`, which sees the whole family, unless there can be none."""
        metric, sample = self.metric, self.sample
        value = metric.scale.show(sample.value) if math.isfinite(sample.value) else math.nan
        if math.isnan(value):
            note = "It is undefined on this data." if len(sample) else "Nothing was scored."
            # A figure that was left out for its language has replies that were scored.
            invalid = reason_in(self.invalid)
            interval = Interval(note=None if invalid and invalid.code is Objection.LANGUAGE else note)
        else:
            null = None if metric.neutral is None else metric.scale.undo(metric.neutral)
            interval = metric.interval(sample, null)
        low, high = (None if end is None else metric.scale.show(end) for end in (interval.low, interval.high))
        infinite = "A count of zero makes it infinite." if math.inf in (value, high) else None
        invalid, doubt = reason_in(self.invalid) or self._too_few(), reason_in(self.doubt)
        objection = invalid.code if invalid and metric.better != "none" else None
        if objection is None and metric.neutral is not None and interval.low is None:
            objection = Objection.TOO_FEW if math.isnan(value) else Objection.NO_INTERVAL
        filled = [_finite(metric.scale.show(end)) for end in self.missing.filled or ()] or [None, None]
        return Estimate(
            metric=metric.name,
            group=self.group,
            value=_finite(value),
            low=_finite(low),
            high=_finite(high),
            unit=metric.scale.unit,
            n=interval.n or len(sample),
            clusters=sample.clusters,
            unscored=self.unscored,
            better=metric.better,
            neutral=metric.neutral,
            margin=metric.margin,
            family=self.family,
            p=interval.p and min(1, interval.p * ALPHA / sample.alpha),
            simultaneous=metric.simultaneous,
            harm=metric.harm,
            verdict="no verdict" if objection else None,
            objection=objection or (doubt.code if doubt else None),
            refused=self.missing.refused,
            failed=self.missing.failed,
            filled_low=filled[0],
            filled_high=filled[1],
            toward=None if metric.neutral is None else metric.toward[value > metric.neutral],
            role=self.role,
            outcome=self.outcome,
            varied=self.varied,
            note=" ".join(str(each) for each in (invalid or doubt, interval.note, infinite) if each) or None,
        )

    def _too_few(self) -> Reason | None:
        scored = len(self.sample)
        if 0 < scored < self.unscored:
            return Objection.TOO_FEW.because("Most of the data could not be scored.")
        if 0 < scored < MIN_ITEMS:
            return Objection.TOO_FEW.because(f"Fewer than {MIN_ITEMS} examples were scored.")
        return None


def at_level(measure: Measure, alpha: float) -> Measure:
    """With an interval that misses only so often, and a p-value raised to match."""
    return replace(measure, sample=replace(measure.sample, alpha=alpha))


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None
