"""Each of a report's figures as a file of its own."""

import re
from collections.abc import Callable, Sequence

from evenhand.report import lineup
from evenhand.report.charts import drawing, plots
from evenhand.report.wording import words
from evenhand.runs.manifest import StoredRun


def as_svgs(runs: Sequence[StoredRun]) -> dict[str, bytes]:
    """By file name. A plot travels without its report, so each names its models and its data."""
    benchmarks, models = lineup.by_benchmark(runs), lineup.models(runs)
    drawn = {}
    if (forest := plots.forest(benchmarks, models)).panels:
        data = [
            f"{parts[0].section.label}: {lineup.sources(parts)}. {lineup.mismatch(parts) or ''}".strip()
            for parts in benchmarks.values()
        ]
        drawn["headlines.svg"] = drawing.draw(forest, heading=[forest.title, words.in_series(models), *data])
    for name, parts in benchmarks.items():
        subject = f"{words.in_series([part.label for part in parts])} on {parts[0].section.label}"
        lines = [f"{subject}: {lineup.sources(parts)}.", lineup.mismatch(parts) or ""]
        for number, plot in enumerate(plots.charts(parts, models), 1):
            stem = re.sub(r"[^a-z0-9]+", "-", f"{name} {number} {plot.title}".lower())[:80].strip("-")
            drawn[f"{stem}.svg"] = drawing.draw(plot, heading=[plot.title, *lines])
    return {name: picture.encode() for name, picture in drawn.items()}


def as_pdfs(runs: Sequence[StoredRun]) -> dict[str, bytes]:
    return _converted(runs, "pdf", drawing.as_pdf)


def as_pngs(runs: Sequence[StoredRun]) -> dict[str, bytes]:
    return _converted(runs, "png", drawing.as_png)


def _converted(runs: Sequence[StoredRun], ending: str, convert: Callable[[str], bytes]) -> dict[str, bytes]:
    return {name.removesuffix("svg") + ending: convert(svg.decode()) for name, svg in as_svgs(runs).items()}
