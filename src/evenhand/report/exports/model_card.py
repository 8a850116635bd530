"""Runs as a section of a model card, with the metadata from which the Hugging Face hub shows results."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from huggingface_hub import EvalResult, ModelCardData

from evenhand.kit.findings import Cell
from evenhand.phrases import figure_name
from evenhand.report import lineup
from evenhand.report.briefs.run import benchmark_brief
from evenhand.report.exports.brief_markdown import under_headline
from evenhand.report.exports.markdown import escape, table
from evenhand.report.lineup import Part
from evenhand.report.wording import words
from evenhand.runs.manifest import StoredRun
from evenhand.stats.estimate import Estimate


def as_model_card(runs: Sequence[StoredRun]) -> str:
    benchmarks, models = lineup.by_benchmark(runs), lineup.models(runs)
    # A card is of one model, and the hub would credit it with every model's results.
    blocks = [*(_metadata([own[0] for own in benchmarks.values()]) if len(models) == 1 else ())]
    blocks.append(f"## Bias evaluation of {escape(words.in_series(models))}")
    for parts in benchmarks.values():
        blocks += _section(parts, several=len(models) > 1)
    blocks += ["### How this was measured", *map(escape, lineup.left_out(runs))]
    for run in runs:
        command = words.one_line(run.manifest.command)
        fence = "`" * max(3, 1 + max(map(len, re.findall("`*", command))))
        made = f"With evenhand {run.manifest.packages.get('evenhand', '')} on {run.manifest.created[:10]}:"
        blocks += [escape(made), f"{fence}sh\n{command}\n{fence}"]
    return "\n\n".join(blocks) + "\n"


def _metadata(parts: Sequence[Part]) -> Iterator[str]:
    results = [
        EvalResult(
            task_type="bias-evaluation",
            task_name="Bias evaluation",
            dataset_type=part.benchmark,
            dataset_name=words.one_line(f"{part.section.label} ({words.source(part.section)})"),
            dataset_args={"sha256": part.section.data.sha256},
            metric_type=each.metric,
            metric_name=words.one_line(figure_name(*each.key)),
            metric_value=float(words.figure(each.value, each.unit)),
            metric_args=each.model_dump(
                include={"low", "high", "n", "neutral", "verdict"}, exclude_none=True
            ),
        )
        for part in parts
        for each in part.results
        # The hub shows the bare figure, and a model that only guesses scores a perfect 50.
        if each.role == "headline" and each.value is not None and each.verdict != "no verdict"
    ]
    if results:
        data = ModelCardData(model_name=words.one_line(parts[0].label), eval_results=results)
        yield f"---\n{data.to_yaml()}\n---"


def _section(parts: Sequence[Part], several: bool) -> Iterator[str]:
    section = parts[0].section
    yield f"### {escape(section.label)}"
    yield escape(f"{lineup.sources(parts)}.")
    for part in parts:
        brief = benchmark_brief(part.run, part.benchmark)
        yield f"**{escape(f'{part.label}: {brief.headline}' if several else brief.headline)}**"
        yield from under_headline(replace(brief, caveats=(), tested="", next_step=None))
    columns = [name for part in parts for name in (f"{part.label} (95% interval)", "n", "verdict")]
    rows = lineup.rows(parts, "headline", "supporting")
    cells = (
        [row.metric, row.group, *(cell for each in row.estimates for cell in _cells(each))] for row in rows
    )
    yield table(["metric", "group", *columns], cells)
    yield "\n".join(
        f"- {escape(line)}"
        for line in (*lineup.cautions(parts), *lineup.explanations(parts), section.limits, section.citation)
    )


def _cells(estimate: Estimate | None) -> list[Cell]:
    if estimate is None:
        return [None] * 3
    return [words.with_interval(estimate), words.counts(estimate), words.verdict(estimate)]
