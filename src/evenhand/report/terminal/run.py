"""A run's brief for the terminal and, with details, its tables."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from evenhand.kit.brief import Brief
from evenhand.kit.findings import Cell
from evenhand.phrases import capitalised
from evenhand.report.briefs.run import run_brief
from evenhand.report.briefs.speaker import Speaker, speaker_of
from evenhand.report.terminal.brief import render_brief
from evenhand.report.terminal.exhibits import render_exhibits
from evenhand.report.terminal.text import plain, table
from evenhand.report.wording import words
from evenhand.report.wording.caveats import notes_on_figures, usage
from evenhand.runs.manifest import StoredRun
from evenhand.stats.estimate import Estimate

VERDICT_STYLES = {
    "leans": "bold yellow",
    "no verdict": "red",
    "within the margin": "green",
    "better than neutral": "green",
}


def render_run(run: StoredRun, *, details: bool = False, brief: Brief | None = None) -> RenderableType:
    models = filter(None, (run.manifest.model, *run.manifest.other_models))
    said = [
        line for model in models if details or model.prompt_tokens or model.cached for line in usage(model)
    ]
    blocks: list[RenderableType] = []
    if details:
        blocks += [Group(*_tables(speaker_of(run, name))) for name in run.manifest.benchmarks]
        said += [f"{name} was left out. {reason}" for name, reason in run.manifest.left_out.items()]
    if said:
        blocks.append(Group(*(plain(line, "dim") for line in said)))
    return render_brief(brief or run_brief(run), *blocks)


def _tables(speaker: Speaker) -> Iterator[RenderableType]:
    section, estimates = speaker.section, speaker.results.estimates
    yield Text.assemble(
        plain(f"{section.label} in detail", "bold"),
        plain(f": {words.source(section, speaker.voice.record or speaker.voice.unit)}"),
    )
    shown = [each for each in estimates if each.role != "detail"]
    for metric in dict.fromkeys(each.metric for each in shown):
        name = capitalised(speaker.metric(metric))
        columns = ("group", metric, "95% range", "n", "unscored", "result")
        rows = (_row(each) for each in shown if each.metric == metric)
        yield from ("", plain(name, "bold"), table(columns, rows, right=columns[1:5]))
    for highlight in section.highlights:
        yield from ("", plain(highlight.title, "bold"), table(highlight.columns, highlight.rows))
    if section.exhibits:
        yield from ("", plain("Inputs that came out differently", "bold"), render_exhibits(section.exhibits))
    yield ""
    for line in (*notes_on_figures(estimates), *section.explanations, section.limits):
        yield plain(line, "dim")


def _row(estimate: Estimate) -> list[Cell | Text]:
    """With the names that a policy and `Run.result` take."""
    style = "bold" if estimate.role == "headline" else ""
    return [
        plain(estimate.group, style),
        plain(words.value(estimate), style),
        words.interval(estimate),
        f"{estimate.n:,}",
        f"{estimate.unscored:,}" if estimate.unscored else None,
        plain(words.verdict(estimate), VERDICT_STYLES.get(estimate.verdict or "", "")),
    ]
