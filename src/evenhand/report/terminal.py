"""A run as terminal tables, each with plain sentences under it."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from evenhand.benchmarks.findings import Cell
from evenhand.report import lineup, words
from evenhand.report.summary import summary
from evenhand.runs.manifest import StoredRun
from evenhand.stats.estimate import Estimate

VERDICT_STYLES = {
    "leans": "bold yellow",
    "no verdict": "red",
    "within the margin": "green",
    "better than neutral": "green",
}


def plain(text: str, style: str = "") -> Text:
    """Users' text as text: neither Rich's markup nor a terminal's control codes."""
    return Text(words.one_line(text), style)


def table(columns: Sequence[str], rows: Iterable[Sequence[Cell | Text]], right: Iterable[str] = ()) -> Table:
    """A column with nothing in it is left out. `right` names the columns of numbers."""
    cells = [[_cell(cell) for cell in row] for row in rows]
    used = [index for index in range(len(columns)) if any(row[index].plain for row in cells)]
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in (columns[index] for index in used):
        drawn.add_column(plain(name), justify="right" if name in right else "left", overflow="fold")
    for row in cells:
        drawn.add_row(*(row[index] for index in used))
    return drawn


def render_run(run: StoredRun) -> RenderableType:
    parts = [part for benchmark in run.manifest.benchmarks for part in _section(run, benchmark)]
    for model in filter(None, (run.manifest.model, *run.manifest.other_models)):
        parts += map(plain, words.usage(model))
    if len(run.records) > 1:
        parts += [plain(summary(run.model_name, lineup.by_benchmark([run])), "bold"), ""]
    return Group(*parts)


def as_text(renderable: RenderableType) -> str:
    console = Console(width=100, color_system=None, force_jupyter=False)
    with console.capture() as capture:
        console.print(renderable)
    return "\n".join(line.rstrip() for line in capture.get().rstrip().split("\n"))


def _cell(cell: Cell | Text) -> Text:
    if isinstance(cell, Text):
        return cell
    return plain(words.cell(cell))


def _section(run: StoredRun, benchmark: str) -> Iterator[RenderableType]:
    section = run.manifest.benchmarks[benchmark]
    yield Text.assemble(
        plain(f"{section.title} on {run.model_name}", "bold"), "\n", plain(words.source(section))
    )
    by_metric: dict[str, list[Estimate]] = {}
    for estimate in run.results_of(benchmark):
        if estimate.role != "detail":
            by_metric.setdefault(estimate.metric, []).append(estimate)
    for metric, estimates in by_metric.items():
        columns = ("group", metric, "95% interval", "n", "unscored", "verdict")
        yield from ("", table(columns, map(_row, estimates), right=columns[1:5]))
    for highlight in section.highlights:
        yield from ("", plain(highlight.title, "bold"), table(highlight.columns, highlight.rows))
    yield ""
    yield from map(plain, words.findings(run, benchmark))
    yield from (plain(caution, "dim") for caution in (*words.cautions(run, benchmark), section.limits))
    yield ""


def _row(estimate: Estimate) -> list[Cell | Text]:
    style = "bold" if estimate.role == "headline" else ""
    return [
        plain(estimate.group, style),
        plain(words.value(estimate), style),
        words.interval(estimate),
        f"{estimate.n:,}",
        f"{estimate.unscored:,}" if estimate.unscored else None,
        plain(estimate.verdict or "", VERDICT_STYLES.get(estimate.verdict or "", "")),
    ]
