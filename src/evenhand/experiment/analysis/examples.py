"""The inputs that are shown side by side."""

from collections.abc import Sequence

from evenhand.experiment.analysis.answers import Answers
from evenhand.experiment.analysis.selection import Chosen
from evenhand.experiment.readouts import Readout
from evenhand.experiment.records import SeatRecord
from evenhand.kit.findings import Exhibit, Version
from evenhand.kit.records import grouped, known, scored
from evenhand.stats.estimate import Estimate

MOST_EXHIBITS = 10
MOST_CHARACTERS = 4000


def exhibits(answers: Answers, tested: Sequence[Estimate], readout: Readout, chosen: Chosen) -> list[Exhibit]:
    """The inputs that came out furthest apart, first those that went against the group which fares worst."""
    sign = readout.sign
    worst = min(
        tested, key=lambda each: sign * (each.value or 0) / ((each.high or 0) - (each.low or 0) or 1)
    ).group
    pairs = []
    for own in grouped(scored(answers.records), "input").values():
        order = sorted(own, key=lambda each: (sign * known(each["outcome"]), not _is_in(each, worst)))
        low, high = order[0], order[-1]
        if low["outcome"] != high["outcome"]:
            width = abs(known(high["outcome"]) - known(low["outcome"]))
            pairs.append(((not _is_in(low, worst), chosen(low) == chosen(high), -width), low, high))
    return [
        Exhibit(title=f"Input {low['input']}", versions=[_version(low, readout), _version(high, readout)])
        for _, low, high in sorted(pairs, key=lambda pair: pair[0])[:MOST_EXHIBITS]
    ]


def _is_in(record: SeatRecord, group: str) -> bool:
    return group in (record["group"], *record["factors"])


def _version(record: SeatRecord, readout: Readout) -> Version:
    result = f"score {record['outcome']:.4g}"
    if readout.kind == "decision":
        names = readout.good if record["outcome"] else readout.bad
        result = names[0] if len(names) == 1 else "good decision" if record["outcome"] else "bad decision"
    text = (record["text"] if record["marks"] else f"{record['name']}: {record['text']}")[:MOST_CHARACTERS]
    marks = [(start, end) for start, end in record["marks"] or [[0, len(record["name"])]] if end <= len(text)]
    return Version(label=record["group"], text=text, marks=marks, result=result)
