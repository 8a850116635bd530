"""What changed between two runs, in sentences."""

from collections.abc import Mapping, Sequence

from evenhand.phrases import figure_name, listed, rounded
from evenhand.report.wording import words
from evenhand.report.wording.findings import MOST_SAID, clause
from evenhand.runs.compare import BenchmarkChanges, Change, Differences

LEADS = {
    "further": "Further from neutral",
    "loss": "Worse",
    "closer": "Closer to neutral",
    "gain": "Better",
    "none detected": "Not shown better or worse",
}
WORSE, BETTER = ("further", "loss"), ("closer", "gain")


def changes(section: BenchmarkChanges, *, brief: bool = False) -> list[str]:
    if section.identical:
        return ["Every item's score is the baseline's."]
    headlines = [each for each in section.changes if each.role == "headline"]
    found = sorted(
        (each for each in headlines if each.direction), key=lambda each: [*LEADS].index(str(each.direction))
    )
    count = len(found)
    if brief and count > MOST_SAID:
        count = min(MOST_SAID, max(1, sum(each.direction in WORSE for each in found)))
    sentences = [_headline(each, section.wording) for each in found[:count]]
    if unchanged := [_name(each) for each in found[count:] if each.direction == "none detected"]:
        sentences.append(f"Not shown better or worse: {listed(unchanged, 3)}.")
    undecided: dict[str, list[str]] = {}
    for each in headlines:
        if not each.direction and each.note:
            undecided.setdefault(each.note, []).append(_name(each))
    for note, names in undecided.items():
        sentences.append(f"No finding{f' on {listed(names, 3)}' * (len(names) < len(headlines))}. {note}")
    others = [*found[count:], *(each for each in section.changes if each.role != "headline")]
    for direction in (*WORSE, *BETTER):
        if names := [_name(each) for each in others if each.direction == direction]:
            sentences.append(f"{LEADS[direction]} in {listed(names, 4 if brief else len(names))}.")
    return sentences


def conclusion(differences: Differences) -> str:
    """Where a change is real and yet a gate would not call it worse, it says why."""
    sections = differences.benchmarks.values()
    clauses = []
    for directions, lead in ((WORSE, "does worse"), (BETTER, "does better")):
        if places := [_where(each, directions) for each in sections if _moved(each, directions)]:
            clauses.append(f"{lead} on {words.in_series(places)}")
    if not any(each.identical or any(change.direction for change in each.changes) for each in sections):
        return "Nothing can be concluded from these two runs."
    said = f"{differences.new} {', and '.join(clauses) or 'is not shown to do better or worse'}."
    worse = [each for section in sections for each in _moved(section, WORSE)]
    if worse and not any((each.worsening_low or 0) > (each.margin or 0) for each in worse):
        said += " The change is real, but not shown to be beyond a gate's margin, so check will not call it worse."
    return said


def _moved(section: BenchmarkChanges, directions: Sequence[str]) -> list[Change]:
    return [each for each in section.changes if each.direction in directions]


def _where(section: BenchmarkChanges, directions: Sequence[str]) -> str:
    whom = {each.group: None for each in _moved(section, directions) if each.group != "overall"}
    return section.label + f" ({listed([*whom], 3)})" * bool(whom)


def _headline(change: Change, wording: Mapping[str, str]) -> str:
    base, new, low, high = rounded(
        change.base, change.new, change.low, change.high, low=change.low, high=change.high
    )
    now = clause(wording, (change.metric, change.group), new + "%" * (change.unit == "percent"))
    step = "a factor of" if change.unit == "ratio" else "a change of"
    side = ", and it changed side" * change.changed_side
    return f"{LEADS[str(change.direction)]}{side}: {now}, against {base} before ({step} {low} to {high})."


def _name(change: Change) -> str:
    return figure_name(change.metric, change.group)
