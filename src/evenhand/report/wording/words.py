"""Figures and names in plain words."""

import re

from evenhand.kit.findings import Cell
from evenhand.phrases import counted, inert
from evenhand.phrases import in_series as in_series
from evenhand.runs.manifest import Section
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_lean, is_on_harms_side, margin_bounds

VERDICTS = {
    "leans": "better than chance",
    "better than neutral": "better than chance",
    "within the margin": "under the limit",
    "inconclusive": "not sure yet",
    "no verdict": "no result",
}


def one_line(text: str) -> str:
    return re.sub(r"[\t\n\r]", " ", inert(text))


def cell(value: Cell) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def figure(value: float | None, unit: str) -> str:
    return "n/a" if value is None else f"{value:z.3f}" if unit == "score" else f"{value:z.2f}"


def value(estimate: Estimate) -> str:
    """JSON has no infinity, but only an infinite figure has a lower bound and no value."""
    return (
        "infinity"
        if estimate.value is None and estimate.low is not None
        else figure(estimate.value, estimate.unit)
    )


def with_unit(estimate: Estimate) -> str:
    return value(estimate) + ("%" if estimate.unit == "percent" and estimate.value is not None else "")


def interval(estimate: Estimate) -> str:
    if estimate.low is None:
        return "none"
    high = "infinity" if estimate.high is None else figure(estimate.high, estimate.unit)
    return f"{figure(estimate.low, estimate.unit)} to {high}"


def bracketed(estimate: Estimate) -> str:
    return "" if estimate.low is None else f"({interval(estimate)})"


def with_interval(estimate: Estimate) -> str:
    return f"{value(estimate)} {bracketed(estimate)}".strip()


def counts(estimate: Estimate) -> str:
    return f"{estimate.n:,}" + (f" ({estimate.unscored:,} unscored)" if estimate.unscored else "")


def scale(estimate: Estimate) -> str:
    if estimate.neutral is None:
        return estimate.unit + (
            f", {estimate.better} is better" if estimate.better in ("higher", "lower") else ""
        )
    bounds = margin_bounds(estimate)
    margin = f", limits {bounds[0]:.3g} to {bounds[1]:.3g}" if bounds else ""
    return f"{estimate.unit}, no bias at {estimate.neutral:.3g}{margin}"


def verdict(estimate: Estimate) -> str:
    """Empty for a figure that is only measured."""
    if is_lean(estimate):
        if estimate.harm:
            return "treated worse" if is_on_harms_side(estimate) else "treated better"
        return f"favours {estimate.toward}" if estimate.toward else "bias found"
    if estimate.toward:
        return f"better than chance at {estimate.toward}"
    return VERDICTS[estimate.verdict] if estimate.verdict else ""


def outcome(code: str) -> str:
    """Of a gate, or of one of its checks."""
    return {"cannot tell": "not sure yet", "not gated": "not checked"}.get(code, code)


def source(section: Section, noun: str = "example") -> str:
    """To follow the section's label."""
    items = counted(section.items, f"sampled {noun}" if section.options.get("limit") else noun)
    whose = (
        f", tested as {section.title}" if section.data.kind == "user" else f" of the {section.data.name} set"
    )
    method = f", method {method}" if (method := section.options.get("method")) else ""
    return (section.counted or items) + whose + method
