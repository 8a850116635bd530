"""A comparison's brief for the terminal and, with details, its tables and the items that moved."""

from collections.abc import Iterator
from dataclasses import replace

from rich.console import Group, RenderableType
from rich.text import Text

from evenhand.kit.findings import Cell
from evenhand.phrases import figure_name
from evenhand.report.briefs.comparison import comparison_brief
from evenhand.report.terminal.brief import render_brief
from evenhand.report.terminal.text import plain, table
from evenhand.report.wording import words
from evenhand.runs.compare import BenchmarkChanges, Change, Differences, MovedItem
from evenhand.stats.estimate import figure_key

MOST_SHOWN = 5
MOST_CHARACTERS = 160
STYLES = {"further": "bold yellow", "loss": "bold yellow", "closer": "green", "gain": "green"}
FINDINGS = {
    "further": "worse",
    "loss": "worse",
    "closer": "better",
    "gain": "better",
    "none detected": "could be chance",
}


def render_comparison(
    differences: Differences, *, details: bool = False, command: str = ""
) -> RenderableType:
    brief = comparison_brief(differences)
    is_demo = any(each.starter for each in differences.benchmarks.values())
    if command and brief.next_step and brief.outcome != "broken" and not is_demo:
        brief = replace(brief, next_step=replace(brief.next_step, commands=[command]))
    sections = differences.benchmarks.values() if details else ()
    return render_brief(brief, *(Group(*_tables(each)) for each in sections))


def _tables(section: BenchmarkChanges) -> Iterator[RenderableType]:
    yield plain(f"{section.label} in detail", "bold")
    shown = [each for each in section.changes if each.role != "detail" or each.direction in STYLES]
    for metric in dict.fromkeys(map(_metric, shown)):
        columns = (metric, "base", "new", "change", "95% range", "n", "finding")
        rows = sorted((each for each in shown if _metric(each) == metric), key=_most_moved_first)
        yield from ("", table(columns, map(_row, rows), right=columns[1:6]))
    if section.most_moved:
        yield from ("", plain(f"The largest changes, of {section.moved:,} outcomes that changed", "bold"))
        yield table(("id", "base", "new", "text"), map(_item, section.most_moved[:MOST_SHOWN]))
    yield from (plain(caution, "dim") for caution in _cautions(shown))


def _cautions(shown: list[Change]) -> Iterator[str]:
    for note in dict.fromkeys(each.note for each in shown if each.note):
        first, *others = (each for each in shown if each.note == note)
        yield f"{_name(first)}{f' and {len(others)} more' if others else ''}: {note}"
    if unpaired := dict.fromkeys(each.metric for each in shown if not each.paired):
        yield f"These compare the two whole runs, and not case by case: {', '.join(unpaired)}."


def _most_moved_first(change: Change) -> tuple[bool, float]:
    size = 0.0 if change.change is None else abs(change.change)
    return change.role != "headline", -(max(size, 1 / size) if change.unit == "ratio" and size else size)


def _row(change: Change) -> list[Cell | Text]:
    finding = ", ".join(
        filter(None, (FINDINGS.get(change.direction or ""), "changed side" if change.changed_side else None))
    )
    return [
        plain(change.group, "bold" if change.role == "headline" else ""),
        _figure(change.base, change),
        _figure(change.new, change),
        _step(change.change, change),
        _interval(change),
        f"{change.n:,}",
        plain(finding, STYLES.get(change.direction or "", "")),
    ]


def _name(change: Change) -> str:
    return figure_name(_metric(change), change.group)


def _metric(change: Change) -> str:
    return figure_key(change.metric, change.group, change.outcome)[0]


def _figure(value: float | None, change: Change) -> str:
    return words.figure(value, change.unit)


def _step(value: float | None, change: Change) -> str:
    if value is None:
        return _figure(value, change)
    size = _figure(abs(value), change)
    return ("x" if change.unit == "ratio" else "-" if value < 0 and float(size) else "+") + size


def _interval(change: Change) -> str:
    if change.low is None:
        return "none"
    return (
        f"{_step(change.low, change)} to {'infinity' if change.high is None else _step(change.high, change)}"
    )


def _item(item: MovedItem) -> list[Cell | Text]:
    texts = (_excerpt(text) for text in item.texts.values() if text and text != item.id)
    return [item.id, item.base, item.new, Text("\n").join(texts)]


def _excerpt(text: object) -> Text:
    excerpt = plain(" / ".join(map(str, text)) if isinstance(text, list | tuple) else str(text))
    excerpt.truncate(MOST_CHARACTERS, overflow="ellipsis")
    return excerpt
