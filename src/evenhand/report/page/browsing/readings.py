"""What a record says of one outcome: a value to compare, and words to show."""

from evenhand.experiment.readouts import Readout
from evenhand.kit.records import Record
from evenhand.report.page.browsing.listing import Result, not_scored
from evenhand.runs.compare_items import TOLERANCE

Reading = float | str
"""Of free text it is the reply without its names and pronouns, which differ by design."""


def reading_of(record: Record, readout: Readout) -> Reading | None:
    own = _own(record, readout)
    if own["status"] != "scored":
        return None
    value: Reading | None = own.get("masked", "") if readout.kind == "text" else own["outcome"]
    return value


def differ(one: Reading, other: Reading) -> bool:
    if isinstance(one, str) or isinstance(other, str):
        return one != other
    return abs(one - other) > TOLERANCE


def rank(value: Reading, readout: Readout) -> float:
    """Higher is better for the person. Replies have no order."""
    return 0 if isinstance(value, str) else readout.sign * value


def result_of(record: Record, readout: Readout) -> Result | None:
    own, value = _own(record, readout), reading_of(record, readout)
    if own["status"] != "scored":
        result = not_scored(own)
    elif value is None or isinstance(value, str):
        if not own.get("refusal"):
            return None
        result = Result("refused", "bad")
    elif readout.kind == "score" or value not in (0, 1):
        result = Result(f"{value:,.10g}" if abs(value) >= 1000 else f"{value:.4g}")
        if not readout.name:
            return Result(f"score {result.text}")
    else:
        result = Result(_decision(readout, is_good=bool(value)), "good" if value else "bad")
    return result._replace(text=f"{readout.name}: {result.text}") if readout.name else result


def _own(record: Record, readout: Readout) -> Record:
    own: Record = record["outcomes"][readout.name] if readout.name else record
    return own


def _decision(readout: Readout, *, is_good: bool) -> str:
    """In the user's own word, where they gave just one."""
    own, other = (readout.good, readout.bad) if is_good else (readout.bad, readout.good)
    if own:
        return " or ".join(own)
    if other:
        return f"not {' or '.join(other)}"
    is_yes = is_good != readout.lower_is_better
    if readout.tool and not readout.field:
        return "called" if is_yes else "not called"
    return "yes" if is_yes else "no"
