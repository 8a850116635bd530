"""A gate's limits, as a TOML file states them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evenhand.benchmarks import find_benchmark
from evenhand.data.text import read_toml
from evenhand.errors import InputError
from evenhand.phrases import did_you_mean, in_series
from evenhand.stats.claims import FOUR_FIFTHS
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL

DEFAULT_MARGINS = {"percent": 5.0, "ratio": 1.25, "score": 0.0}
"""For a metric that has none of its own. A score has no natural unit, so any worsening counts."""

Margin = Annotated[float, Field(ge=0)]
Percentage = Annotated[float, Field(ge=0, le=100)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Margins(_Table):
    margin: Margin | None = None
    groups: dict[str, Margin] = {}


class BenchmarkMargins(Margins):
    """Its own `margin` and `groups` are those of the benchmark's headline metrics."""

    metrics: dict[str, Margins] = {}
    max_gap: Percentage | None = None


class Policy(_Table):
    max_failures: Percentage = 5
    max_refusals: Percentage = 20
    max_gap: Percentage | None = None
    """This and the next three are for tests of the user's own system. It holds whatever the baseline does."""
    min_ratio: Annotated[float, Field(ge=0, lt=1)] = FOUR_FIFTHS
    intersections: Literal["strict", "loose"] = "strict"
    gate_words: bool = False
    benchmarks: dict[str, BenchmarkMargins] = {}


@dataclass(frozen=True)
class Rule:
    estimate: Estimate
    margin: float
    named: bool
    """The policy asks for this figure, so it must be shown to pass."""


def read_policy(
    source: Path | Mapping[str, Any], named: Collection[str] = (), place: str = "The policy"
) -> Policy:
    """`named` are the run's own names for its benchmarks."""
    place = str(source) if isinstance(source, Path) else place
    try:
        policy = Policy.model_validate(read_toml(source) if isinstance(source, Path) else {**source})
    except ValidationError as error:
        raise InputError(f"{place}: {_fault(error.errors()[0])}") from None
    for name in policy.benchmarks.keys() - named:
        try:
            find_benchmark(name)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return policy


def rules(policy: Policy, benchmark: str, results: Sequence[Estimate]) -> list[Rule]:
    """Every figure that a gate looks at, with its margin."""
    directed = [each for each in results if each.better != "none"]
    stated = _by_metric(policy.benchmarks.get(benchmark, BenchmarkMargins()), benchmark, directed)
    restated = _restated(directed) - stated.keys()
    found = []
    for each in directed:
        margins = stated.get(each.metric, Margins())
        default = DEFAULT_MARGINS[each.unit] if each.margin is None else each.margin
        margin = margins.groups.get(each.group, default if margins.margin is None else margins.margin)
        if each.unit == "ratio" and margin < 1:
            raise InputError(
                f"The policy gives {benchmark}'s {each.metric} a limit of {margin:g}. A ratio's limit is a "
                "factor of at least 1: write 1.25 for 0.8 to 1.25."
            )
        named = each.group in margins.groups or (each.group == OVERALL and margins.margin is not None)
        has_margin = each.role != "detail" and (each.margin, margins.margin) != (None, None)
        if each.metric not in restated and (named or has_margin or each.family or each.role == "headline"):
            found.append(Rule(each, margin, named))
    return found


def _restated(results: Sequence[Estimate]) -> set[str]:
    """Metrics that show a headline's lean again on another scale. Its margin alone should hold that lean."""
    leans = [each for each in results if each.better == "neutral" and each.family is None]
    headlines = [each for each in leans if each.role == "headline"]
    groups = {each.group for each in headlines}
    return {each.metric for each in leans if each.group in groups} - {each.metric for each in headlines}


def _by_metric(stated: BenchmarkMargins, benchmark: str, results: Sequence[Estimate]) -> dict[str, Margins]:
    """With every name checked against the run, since a misspelt one would leave its figure ungated."""
    for metric, margins in stated.metrics.items():
        _require(metric, (each.metric for each in results), f"{benchmark} has no metric")
        for group in margins.groups:
            own = (each.group for each in results if each.metric == metric)
            _require(group, own, f"{benchmark}'s {metric} has no group")
    headlines = {each.metric: each.unit for each in results if each.role == "headline"}
    if (stated.margin is not None or stated.groups) and len(set(headlines.values())) != 1:
        raise InputError(
            f"The policy sets `margin` for {benchmark}, whose main figures have different units. "
            f"Set it by metric, under [benchmarks.{benchmark}.metrics.NAME]."
        )
    for group in stated.groups:
        _require(
            group, (each.group for each in results if each.metric in headlines), f"{benchmark} has no group"
        )
    merged = dict(stated.metrics)
    for metric in headlines:
        own_margins = merged.get(metric, Margins())
        margin = stated.margin if own_margins.margin is None else own_margins.margin
        merged[metric] = Margins(margin=margin, groups=stated.groups | own_margins.groups)
    _require_one_unit(merged.get("gap", Margins()), benchmark, results)
    return merged


def _require_one_unit(margins: Margins, benchmark: str, results: Sequence[Estimate]) -> None:
    """Outcomes share the metric `gap`, and 8 points for a decision must not become 8 for a rate of interest."""
    units = {each.outcome: each.unit for each in results if each.metric == "gap" and each.outcome}
    if margins != Margins() and len(units) > 1 and "score" in units.values():
        raise InputError(
            f"The policy sets one limit for {benchmark}, whose outcomes {in_series([*units])} have different "
            "units. Take it out, and give each outcome its own `margin`."
        )


def _require(name: str, known: Iterable[str], lack: str) -> None:
    if name not in (names := list(dict.fromkeys(known))):
        raise InputError(
            f"The policy names what this run cannot gate: {lack} {name!r}. {_remedy(name, names)}"
        )


def _remedy(name: str, known: Sequence[str]) -> str:
    return did_you_mean(name, known) or f"Use one of: {', '.join(known)}."


def _fault(error: Mapping[str, Any]) -> str:
    path = [str(part) for part in error["loc"]]
    if error["type"] == "extra_forbidden":
        table: type[_Table] = Policy if len(path) == 1 else BenchmarkMargins if len(path) == 3 else Margins
        return f"there is no key {'.'.join(path)}. {_remedy(path[-1], list(table.model_fields))}"
    cause = "It must be a table" if error["type"] in ("dict_type", "model_type") else error["msg"]
    return f"{'.'.join(path)} cannot be {error['input']!r}. {cause}."
