"""Why a figure passed a gate or did not, in words. They are made last, from the check's own fields."""

from evenhand.phrases import rounded
from evenhand.runs.gate_checks import Check
from evenhand.stats.metric import Better


def reason_for(check: Check, better: Better) -> str:
    assert check.margin is not None
    low, high, margin = check.low, check.high, amount(check, f"{check.margin:g}")
    base, value, filled, detectable = rounded(
        check.base, check.value, check.filled, check.detectable, low=low, high=high
    )
    moved = f"From {base} to {value}" if check.paired else f"At {value}"
    if check.outcome == "cannot tell" and high is not None and high <= check.margin:
        return (
            f"{moved} on the items answered. With those that were refused or failed, it could be "
            f"{amount(check, filled)} worse, beyond the margin of {margin}."
        )
    standing = {"pass": "within", "worse": "beyond"}.get(check.outcome, "which may or may not be within")
    said = f"{moved}: {movement(check, better)}, {standing} the margin of {margin}."
    if check.outcome == "cannot tell":
        if low is not None and low > check.margin:
            said += " Among so many figures, one can lie that far out by chance."
        elif check.paired and low is not None and low > (check.unit == "ratio"):
            said += " The change is real, as compare says, but it may be too small to matter."
        if check.detectable is not None:
            said += f" These items would only catch about {amount(check, detectable)} or more."
        if check.more_items:
            said += f" About {check.more_items:,} more unrelated items would settle it, if the figure holds."
        elif low is not None and high is not None and low <= check.margin:
            said += " It lies too near the margin for more items to be likely to settle it."
    return said if check.margin else f"{said} Set a margin for this metric in a policy."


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
