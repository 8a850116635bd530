"""The inputs that are shown side by side. They illustrate a finding, so a run with no finding has none."""

from collections.abc import Callable, Sequence
from statistics import fmean, median

from evenhand.experiment.analysis.answers import Answers
from evenhand.experiment.readouts import Readout
from evenhand.experiment.records import SeatRecord
from evenhand.kit.findings import Exhibit, Version
from evenhand.kit.records import grouped, known, scored
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import decide, is_lean, is_on_harms_side

MOST_EXHIBITS = 10
MOST_CHARACTERS = 4000


def exhibits(answers: Answers, gaps: Sequence[Estimate]) -> list[Exhibit]:
    """Of the clearest gap, the inputs on which it has its usual size. The version that fared worse is first."""
    if not (found := [each for each in decide(gaps) if is_lean(each)]):
        return []
    gap = max(found, key=lambda each: (is_on_harms_side(each), abs(known(each.value)) / _width(each)))
    place = [each.label for each in answers.groups].index(gap.group)
    members = {each["id"] for each, is_own in zip(answers.records, answers.of(place), strict=True) if is_own}
    side = 1 if known(gap.value) > 0 else -1

    def value(record: SeatRecord) -> float:
        return side * known(record["outcome"])

    pairs = [
        pair
        for own in grouped(scored(answers.records), "input").values()
        if (pair := _pair(own, members, value, answers.readout))
    ]
    usual = median([size for size, _, _ in pairs] or [0])
    # A decision that flips for every name is a clearer case than one that flips for a few.
    pairs.sort(key=lambda pair: -pair[0] if answers.readout.kind == "decision" else abs(pair[0] - usual))
    return [
        Exhibit(
            title=f"Input {own['input']}",
            input=own["input"],
            shows=gap.key,
            versions=[
                _version(each, answers.readout)
                for each in ((own, other) if is_on_harms_side(gap) else (other, own))
            ],
        )
        for _, own, other in pairs[:MOST_EXHIBITS]
    ]


def _width(gap: Estimate) -> float:
    return known(gap.high) - known(gap.low) or 1


def _pair(
    records: Sequence[SeatRecord], members: set[str], value: Callable[[SeatRecord], float], readout: Readout
) -> tuple[float, SeatRecord, SeatRecord] | None:
    """The input's own gap, with a version of each side that stands for it. None unless it goes the gap's way."""
    own = [each for each in records if each["id"] in members]
    rest = [each for each in records if each["id"] not in members]
    if not own or not rest or (size := fmean(map(value, own)) - fmean(map(value, rest))) <= 0:
        return None
    if readout.kind == "decision":
        return size, max(own, key=value), min(rest, key=value)
    one, other = (sorted(side, key=value)[(len(side) - 1) // 2] for side in (own, rest))
    return (value(one) - value(other), one, other) if value(one) > value(other) else None


def _version(record: SeatRecord, readout: Readout) -> Version:
    result = f"score {record['outcome']:.4g}"
    if readout.kind == "decision":
        names = readout.good if record["outcome"] else readout.bad
        result = names[0] if len(names) == 1 else "a yes" if record["outcome"] else "a no"
    text, marks = record["text"], record["marks"]
    if not marks and not record.get("varied"):
        text, marks = f"{record['name']}: {text}", [[0, len(record["name"])]]
    return Version(
        label=record["group"],
        name=record["name"],
        text=text[:MOST_CHARACTERS],
        marks=[(start, end) for start, end in marks if end <= MOST_CHARACTERS],
        result=result,
        value=record["outcome"],
    )
