"""`evenhand report`."""

import os
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenhand.data.writing import write_file
from evenhand.errors import InputError

if TYPE_CHECKING:
    from evenhand.runs.manifest import StoredRun


class Format(StrEnum):
    HTML = "html"
    MARKDOWN = "markdown"
    CSV = "csv"
    LATEX = "latex"
    SVG = "svg"
    PDF = "pdf"


ENDINGS = {Format.HTML: ".html", Format.MARKDOWN: ".md", Format.CSV: ".csv", Format.LATEX: ".tex"}
"""The other formats fill a folder."""


def report(
    runs: Annotated[list[Path], typer.Argument(help="Run folders. Several are shown side by side.")],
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
) -> None:
    """Write runs as a page, a model card's Markdown, CSV, LaTeX tables, or figures in SVG or PDF."""
    from evenhand.report.wording.words import one_line
    from evenhand.runs.folder import read_run

    chosen = chosen or _format_of(out)
    default = Path(f"evenhand-report{ENDINGS[chosen]}" if chosen in ENDINGS else "evenhand-figures")
    target = out.expanduser() if out else default
    files = _files([read_run(folder.expanduser()) for folder in runs], chosen, target)
    if out and not overwrite and (taken := next(filter(os.path.isfile, files), None)):
        raise InputError(f"{taken} exists. Choose another --out, or pass --overwrite.")
    for path, content in files.items():
        write_file(path, content)
        print(one_line(f"Wrote {path}"))


def _format_of(out: Path | None) -> Format:
    formats = {ending: each for each, ending in ENDINGS.items()} | {"": Format.HTML, ".htm": Format.HTML}
    ending = out.suffix.lower() if out else ""
    if ending not in formats:
        raise InputError(
            f"{out} does not end in {', '.join(ENDINGS.values())}. "
            "Pass --format: svg and pdf write figures to a folder."
        )
    return formats[ending]


def _files(runs: Sequence["StoredRun"], chosen: Format, target: Path) -> dict[Path, bytes]:
    from evenhand.report.exports import chart_files, latex, model_card, spreadsheet
    from evenhand.report.page import writing as page

    if chosen not in ENDINGS:
        drawn = (chart_files.as_svgs if chosen == Format.SVG else chart_files.as_pdfs)(runs)
        if not drawn:
            raise InputError("These runs have no figure to draw. Choose another --format.")
        return {target / name: content for name, content in drawn.items()}
    writers = {
        Format.MARKDOWN: model_card.as_model_card,
        Format.CSV: spreadsheet.results_csv,
        Format.LATEX: latex.as_latex,
    }
    return {target: writers.get(chosen, page.as_page)(runs).encode()}
