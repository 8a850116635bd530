"""Each of a report's figures as a file of its own."""

import re
from collections.abc import Sequence

from evenhand.report import drawing, figures, lineup, words
from evenhand.runs.manifest import StoredRun


def as_svgs(runs: Sequence[StoredRun]) -> dict[str, bytes]:
    """By file name. A figure travels without its report, so each names its models and its data."""
    benchmarks, models = lineup.by_benchmark(runs), lineup.models(runs)
    drawn = {}
    if (forest := figures.forest(benchmarks, models)).panels:
        data = [
            f"{parts[0].section.title}: {lineup.sources(parts)}. {lineup.mismatch(parts) or ''}".strip()
            for parts in benchmarks.values()
        ]
        drawn["headlines.svg"] = drawing.draw_alone(forest, [words.in_series(models), *data])
    for name, parts in benchmarks.items():
        subject = f"{words.in_series([part.label for part in parts])} on {parts[0].section.title}"
        lines = [f"{subject}: {lineup.sources(parts)}.", lineup.mismatch(parts) or ""]
        for number, figure in enumerate(figures.charts(parts, models), 1):
            stem = re.sub(r"[^a-z0-9]+", "-", f"{name} {number} {figure.title}".lower())[:80].strip("-")
            drawn[f"{stem}.svg"] = drawing.draw_alone(figure, lines)
    return {name: picture.encode() for name, picture in drawn.items()}


def as_pdfs(runs: Sequence[StoredRun]) -> dict[str, bytes]:
    from vl_convert import svg_to_pdf

    return {
        f"{name.removesuffix('svg')}pdf": svg_to_pdf(picture.decode())
        for name, picture in as_svgs(runs).items()
    }
