"""How a new run differs from a baseline, on the items that both scored."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel, Field, SkipValidation

from evenhand.errors import InputError
from evenhand.kit.records import Record
from evenhand.runs.compare_items import Shared, shared_items
from evenhand.runs.manifest import StoredRun
from evenhand.runs.reanalysis import at_one_level, measures
from evenhand.stats.estimate import Estimate, Measure, Role
from evenhand.stats.metric import Unit
from evenhand.stats.paired import Contrast, from_scale, paired, unpaired
from evenhand.stats.sample import ALPHA
from evenhand.stats.verdicts import failed_a_check, holm_by_family

Direction = Literal["further", "closer", "loss", "gain", "none detected"]

MOST_MOVED = 10


class Change(BaseModel):
    """One figure in both runs. For a ratio, the change and the worsening are factors."""

    metric: str
    group: str
    unit: Unit
    role: Role
    n: int
    paired: bool
    base: float | None
    new: float | None
    change: float | None = None
    low: float | None = None
    high: float | None = None
    worsening: float | None = None
    worsening_low: float | None = None
    worsening_high: float | None = None
    p: float | None = None
    """Against no worsening and no improvement, before any correction."""
    corrected_p: float | None = None
    direction: Direction | None = None
    changed_side: bool = False
    note: str | None = None
    outcome: str | None = None
    """Which of the run's outcomes it is about, where they have names."""
    margin: float | None = None
    """A gate's, where no policy sets another."""
    estimate: Estimate | None = Field(None, exclude=True, repr=False)
    """The new run's own."""


class MovedItem(BaseModel):
    id: str
    texts: dict[str, Any]
    base: float
    new: float


class BenchmarkChanges(BaseModel):
    title: str
    label: str = Field("", exclude=True)
    items: int
    """Scored in both runs."""
    base_items: int
    new_items: int
    identical: bool
    starter: bool
    changes: list[Change]
    moved: int
    most_moved: list[MovedItem]


class Differences(BaseModel):
    base: str
    new: str
    benchmarks: dict[str, BenchmarkChanges]
    only_in_base: list[str]
    only_in_new: list[str]
    runs: SkipValidation[tuple[StoredRun, StoredRun] | None] = Field(None, exclude=True, repr=False)


@dataclass(frozen=True)
class Pairing:
    """One figure in both runs: over their shared items if it is paired, and otherwise as each stored it."""

    base: Estimate
    new: Estimate
    contrast: Contrast | None
    paired: bool
    objection: str | None
    """Why nothing can be concluded from it."""


def compare_runs(base: StoredRun, new: StoredRun) -> Differences:
    common, (base, new) = common_benchmarks(base, new), at_one_level(base, new)
    return Differences(
        base=base.model_name,
        new=new.model_name,
        runs=(base, new),
        benchmarks={name: _benchmark(base, new, name) for name in common},
        only_in_base=[name for name in base.manifest.benchmarks if name not in common],
        only_in_new=[name for name in new.manifest.benchmarks if name not in common],
    )


def common_benchmarks(base: StoredRun, new: StoredRun) -> list[str]:
    old, fresh = base.manifest.benchmarks, new.manifest.benchmarks
    if common := [name for name in old if name in fresh]:
        return common
    raise InputError(
        f"The runs share no benchmark: the baseline has {', '.join(old)} and the new run has "
        f"{', '.join(fresh)}. Run both models on the same ones."
    )


def pairings(
    base: StoredRun, new: StoredRun, benchmark: str, shared: Shared
) -> dict[tuple[str, str], Pairing]:
    """By metric and group, for each figure that both runs have."""
    old, fresh = measures(base, benchmark, shared.base), measures(new, benchmark, shared.new)
    stored = {each.key: each for each in base.results_of(benchmark)}
    found = {}
    for after in new.results_of(benchmark):
        if (before := stored.get(key := after.key)) is None:
            continue
        if key in old and key in fresh:
            pairing = pairing_of(old[key], fresh[key])
        else:
            pairing = _pairing(before, after, unpaired(before, after), is_paired=False)
        # The whole runs come first: a check such as the share of unscored items shows only there.
        whole = (
            f"{place}. {each.note}"
            for place, each in (("The new run has no result", after), ("The baseline has no result", before))
            if failed_a_check(each)
        )
        found[key] = replace(pairing, objection=next(whole, pairing.objection))
    return found


def pairing_of(base: Measure, new: Measure) -> Pairing:
    return _pairing(base.estimate, new.estimate, paired(base, new), is_paired=True)


def _pairing(base: Estimate, new: Estimate, contrast: Contrast | None, *, is_paired: bool) -> Pairing:
    objections = [
        f"There is no result on what both runs scored. {each.note}"
        for each in (new, base)
        if failed_a_check(each)
    ]
    if contrast is None:
        objections.append(new.note or base.note or "It has no interval.")
    return Pairing(base, new, contrast, is_paired, next(iter(objections), None))


def _benchmark(base: StoredRun, new: StoredRun, name: str) -> BenchmarkChanges:
    shared, section = shared_items(base, new, name), new.manifest.benchmarks[name]
    moved = list(_moved(shared))
    return BenchmarkChanges(
        title=section.title,
        label=section.label,
        items=len(shared.new),
        base_items=len(base.records[name]),
        new_items=len(new.records[name]),
        identical=shared.identical,
        starter=section.data.kind == "starter",
        changes=_changes(list(pairings(base, new, name, shared).values())),
        moved=len(moved),
        most_moved=[
            MovedItem(
                id=two["id"],
                texts={field: two.get(field) for field in section.texts},
                base=one["outcome"],
                new=two["outcome"],
            )
            for one, two in heapq.nlargest(MOST_MOVED, moved, key=lambda pair: _movement(*pair))
        ],
    )


def _changes(found: Sequence[Pairing]) -> list[Change]:
    """A headline is tested alone. The rest are corrected by family, or by metric where they have none."""
    corrected = holm_by_family(
        {
            index: (
                index if each.new.role == "headline" else each.new.family or each.new.metric,
                each.contrast.worsening.p,
            )
            for index, each in enumerate(found)
            if each.contrast and each.contrast.worsening and not each.objection
        }
    )
    return [_change(each, corrected.get(index)) for index, each in enumerate(found)]


def _change(pairing: Pairing, corrected_p: float | None) -> Change:
    new, contrast = pairing.new, pairing.contrast
    change = Change(
        metric=new.metric,
        group=new.group,
        unit=new.unit,
        role=new.role,
        n=min(new.n, pairing.base.n),
        paired=pairing.paired,
        base=pairing.base.value,
        new=new.value,
        note=pairing.objection,
        outcome=new.outcome,
        margin=new.margin,
        estimate=new,
    )
    if contrast is None:
        return change
    span = contrast.change
    change.change, change.low, change.high = (
        from_scale(x, new.unit) for x in (span.value, span.low, span.high)
    )
    if (worsening := contrast.worsening) and corrected_p is not None:
        figures = (from_scale(x, new.unit) for x in (worsening.value, *worsening.bounds))
        change.worsening, change.worsening_low, change.worsening_high = figures
        change.p, change.corrected_p, change.changed_side = worsening.p, corrected_p, contrast.changed_side
        if corrected_p >= ALPHA:
            change.direction = "none detected"
        elif new.better == "neutral":
            change.direction = "further" if worsening.value > 0 else "closer"
        else:
            change.direction = "loss" if worsening.value > 0 else "gain"
    return change


def _moved(shared: Shared) -> Iterator[tuple[Record, Record]]:
    for one, two in zip(shared.base, shared.new, strict=True):
        if not shared.identical and _shift(one, two, "outcome"):
            yield one, two


def _movement(one: Record, two: Record) -> tuple[float, float]:
    """Outcomes are often 0 or 1, so scores break ties. A shift common to an item's scores is no move."""
    shifts = [_shift(one, two, field) for field in two if field.endswith("_score")]
    spread = max(shifts) - min(shifts) if len(shifts) > 1 else abs(sum(shifts))
    return abs(_shift(one, two, "outcome")), spread


def _shift(one: Record, two: Record, field: str) -> float:
    before, after = one.get(field), two.get(field)
    return after - before if isinstance(before, int | float) and isinstance(after, int | float) else 0
