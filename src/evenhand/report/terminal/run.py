"""A run in a few sentences or, with details, with its tables too."""

from collections import Counter
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from evenhand.kit.findings import Cell
from evenhand.report import lineup
from evenhand.report.terminal.exhibits import render_exhibits
from evenhand.report.terminal.text import indented, plain, table
from evenhand.report.wording import words
from evenhand.report.wording.caveats import STARTER_NOTE, cautions, unscored, usage
from evenhand.report.wording.findings import findings
from evenhand.report.wording.summary import summary
from evenhand.runs.manifest import StoredRun
from evenhand.stats.estimate import Estimate

BRIEF_EXHIBITS = 2
VERDICT_STYLES = {
    "leans": "bold yellow",
    "no verdict": "red",
    "within the margin": "green",
    "better than neutral": "green",
}


def render_run(run: StoredRun, *, details: bool = False) -> RenderableType:
    sections = run.manifest.benchmarks
    parts = [part for name in sections for part in (_section if details else _in_brief)(run, name)]
    models = list(filter(None, (run.manifest.model, *run.manifest.other_models)))
    said = [
        line for model in models if details or model.prompt_tokens or model.cached for line in usage(model)
    ]
    if details:
        said += [f"{name} was left out. {reason}" for name, reason in run.manifest.left_out.items()]
    else:
        said += [STARTER_NOTE] * any(each.data.kind == "starter" for each in sections.values())
        said += [f"Left out: {', '.join(run.manifest.left_out)}."] * bool(run.manifest.left_out)
        said.append("Brackets hold 95% intervals.")
    parts += ["", *(plain(line, "dim") for line in (said if details else [" ".join(said)]))]
    return Group(*parts, "", plain(summary(run.model_name, lineup.by_benchmark([run])), "bold"))


def _heading(run: StoredRun, benchmark: str) -> Text:
    section = run.manifest.benchmarks[benchmark]
    return Text.assemble(plain(section.label, "bold"), plain(f": {words.source(section)}"))


def _in_brief(run: StoredRun, benchmark: str) -> Iterator[RenderableType]:
    yield _heading(run, benchmark)
    if found := findings(run, benchmark, brief=True):
        yield indented(found)
    records = run.records[benchmark]
    causes = Counter(each["cause"] for each in records if each["status"] != "scored")
    if len(causes) > 1:
        lost = [f"Unscored: {', '.join(f'{count:,} {cause}' for cause, count in causes.most_common())}."]
    else:
        lost = unscored(records)
    if notes := [*run.manifest.benchmarks[benchmark].notes, *lost]:
        yield indented(notes, "dim")
    yield from _highlights(
        run, benchmark, brief=not run.manifest.benchmarks[benchmark].options.get("show_text")
    )


def _highlights(run: StoredRun, benchmark: str, *, brief: bool = False) -> Iterator[RenderableType]:
    section = run.manifest.benchmarks[benchmark]
    if brief and len(run.manifest.benchmarks) > 1:
        return
    for highlight in section.highlights:
        if highlight.brief or not brief:
            yield from ("", plain(highlight.title, "bold"), table(highlight.columns, highlight.rows))
    if section.exhibits:
        shown = section.exhibits[: BRIEF_EXHIBITS if brief else None]
        yield from ("", plain("Inputs that came out differently", "bold"), render_exhibits(shown))


def _section(run: StoredRun, benchmark: str) -> Iterator[RenderableType]:
    section = run.manifest.benchmarks[benchmark]
    yield _heading(run, benchmark)
    by_metric: dict[str, list[Estimate]] = {}
    for estimate in run.results_of(benchmark):
        if estimate.role != "detail":
            by_metric.setdefault(estimate.metric, []).append(estimate)
    for metric, estimates in by_metric.items():
        columns = ("group", metric, "95% interval", "n", "unscored", "verdict")
        yield from ("", table(columns, map(_row, estimates), right=columns[1:5]))
    yield from _highlights(run, benchmark)
    yield ""
    yield from map(plain, findings(run, benchmark))
    yield from (
        plain(caution, "dim")
        for caution in (*cautions(run, benchmark), *section.explanations, section.limits)
    )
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
