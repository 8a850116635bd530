"""Why a figure passed a gate or did not, in words. They are made last, from the check's own fields."""

from evenhand.phrases import rounded
from evenhand.runs.gate_checks import Check
from evenhand.stats.metric import Better


def amount(check: Check, number: str) -> str:
    return {"percent": "{} points", "ratio": "a factor of {}", "score": "{}"}[check.unit or "score"].format(
        number
    )


def movement(check: Check, better: Better) -> str:
    """A change for the better is said as one, and never as a negative worsening."""
    ends = check.worsening, check.low, check.high
    ratio = check.unit == "ratio"
    if gained := check.worsening is not None and check.worsening < ratio:
        worsening, low, high = (
            0 if each is None else 1 / max(each, 1e-9) if ratio else -each for each in ends
        )
        ends = (
            worsening,
            None if check.high is None and not ratio else high,
            None if check.low is None else low,
        )
    size, first, last = rounded(*ends, low=check.low, high=check.high)
    ways = ("further from neutral", "closer to neutral") if better == "neutral" else ("worse", "better")
    if not check.paired:
        ways = ("from neutral",) * 2 if better == "neutral" else ("worse than neutral", "better than neutral")
    return f"{amount(check, size)} {ways[gained]} ({first} to {last})"
