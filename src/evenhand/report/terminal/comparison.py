"""A comparison in a few sentences or, with details, with its tables and the items that moved."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from evenhand.kit.findings import Cell
from evenhand.phrases import figure_name
from evenhand.report.terminal.text import indented, plain, table
from evenhand.report.wording import words
from evenhand.report.wording.caveats import STARTER_NOTE
from evenhand.report.wording.changes import changes, conclusion
from evenhand.runs.compare import BenchmarkChanges, Change, Differences, MovedItem

MOST_SHOWN = 5
MOST_CHARACTERS = 160
STYLES = {"further": "bold yellow", "loss": "bold yellow", "closer": "green", "gain": "green"}


def render_comparison(differences: Differences, *, details: bool = False) -> RenderableType:
    parts: list[RenderableType] = [plain(f"From {differences.base} to {differences.new}", "bold"), ""]
    for section in differences.benchmarks.values():
        parts.append(Text.assemble(plain(section.label, "bold"), plain(f": {_shared(section)}")))
        parts += _tables(section) if details else [indented(changes(section, brief=True))]
    said = [
        f"Only in the {run}, so not compared: {', '.join(names)}."
        for run, names in (("baseline", differences.only_in_base), ("new run", differences.only_in_new))
        if names
    ]
    said += [STARTER_NOTE] * any(each.starter for each in differences.benchmarks.values())
    caveats = plain(" ".join([*said, "Brackets hold 95% intervals."]), "dim")
    return Group(*parts, "", caveats, "", plain(conclusion(differences), "bold"))


def _shared(section: BenchmarkChanges) -> str:
    whole = section.items == section.base_items == section.new_items
    among = f", of the baseline's {section.base_items:,} and the new run's {section.new_items:,}"
    return f"{section.items:,} items scored in both{among * (not whole)}"


def _tables(section: BenchmarkChanges) -> Iterator[RenderableType]:
    shown = [each for each in section.changes if each.role != "detail" or each.direction in STYLES]
    for metric in dict.fromkeys(each.metric for each in shown):
        columns = (metric, "base", "new", "change", "95% interval", "n", "finding")
        rows = sorted((each for each in shown if each.metric == metric), key=_most_moved_first)
        yield from ("", table(columns, map(_row, rows), right=columns[1:6]))
    if section.most_moved:
        yield from ("", plain(f"Items that moved most, of {section.moved:,} whose outcome changed", "bold"))
        yield table(("id", "base", "new", "text"), map(_item, section.most_moved[:MOST_SHOWN]))
    yield ""
    yield from map(plain, changes(section))
    yield from (plain(caution, "dim") for caution in _cautions(section, shown))
    yield ""


def _cautions(section: BenchmarkChanges, shown: list[Change]) -> Iterator[str]:
    said = {each.note for each in shown if each.role == "headline"}
    for note in dict.fromkeys(each.note for each in shown if each.note and each.note not in said):
        first, *others = (each for each in shown if each.note == note)
        yield f"{_name(first)}{f' and {len(others)} more' if others else ''}: {note}"
    if unpaired := dict.fromkeys(each.metric for each in shown if not each.paired):
        yield f"Not paired by item, so taken from each whole run: {', '.join(unpaired)}."


def _most_moved_first(change: Change) -> tuple[bool, float]:
    size = 0.0 if change.change is None else abs(change.change)
    return change.role != "headline", -(max(size, 1 / size) if change.unit == "ratio" and size else size)


def _row(change: Change) -> list[Cell | Text]:
    finding = ", ".join(filter(None, (change.direction, "changed side" if change.changed_side else None)))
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
    return figure_name(change.metric, change.group)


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
