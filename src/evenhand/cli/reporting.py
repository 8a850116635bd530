"""`evenhand report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    HTML = "html"
    MARKDOWN = "markdown"
    CSV = "csv"
    LATEX = "latex"
    LL144 = "ll144"
    SVG = "svg"
    PDF = "pdf"
    PNG = "png"


def report(
    runs: Annotated[
        list[Path],
        typer.Argument(help="Run folders. Several are shown side by side, and the first is the baseline."),
    ],
    chosen: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="Default: by the ending of --out, or html."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            help="The file, or for figures the folder. Default: evenhand-report.* or evenhand-figures."
        ),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace what is at --out.")] = False,
    no_text: Annotated[
        bool, typer.Option("--no-text", help="Leave the inputs and replies out of the page.")
    ] = False,
) -> None:
    """Write runs as a page, a model card's Markdown, CSV, LaTeX tables, or figures in SVG, PDF or PNG.

    For a log of decisions, --format ll144 writes a draft of the summary for New York City's Local Law 144.
    """
    from evenhand.api.reporting import write_runs
    from evenhand.report.wording.words import one_line

    for path in write_runs(runs, out and out.expanduser(), chosen, overwrite=overwrite, no_text=no_text):
        print(one_line(f"Wrote {path}"))
