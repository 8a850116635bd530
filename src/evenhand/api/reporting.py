"""Write runs as a page, a table or figures."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from evenhand.api.arguments import speaking_of_arguments
from evenhand.api.deciding import RunOrFolder
from evenhand.api.run import Run
from evenhand.data.writing import write_file
from evenhand.errors import InputError
from evenhand.report.exports import chart_files, latex, ll144, model_card, spreadsheet
from evenhand.report.page.writing import as_page
from evenhand.runs.folder import read_run
from evenhand.runs.manifest import StoredRun
from evenhand.runs.no_text import without_text

WRITERS: dict[str, Callable[[Sequence[StoredRun]], str]] = {
    "html": as_page,
    "markdown": model_card.as_model_card,
    "csv": spreadsheet.results_csv,
    "latex": latex.as_latex,
    "ll144": ll144.as_ll144,
}
FIGURES = {"svg": chart_files.as_svgs, "pdf": chart_files.as_pdfs, "png": chart_files.as_pngs}
ENDINGS = {"html": ".html", "markdown": ".md", "csv": ".csv", "latex": ".tex"}


@speaking_of_arguments
def write_report(
    runs: RunOrFolder | Iterable[RunOrFolder],
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    overwrite: bool = False,
    no_text: bool = False,
) -> list[Path]:
    """As `evenhand report`. The first run is the baseline, and the path's ending chooses the format."""
    every = [runs] if isinstance(runs, Run | str | os.PathLike) else list(runs)
    return write_runs(every, Path(path).expanduser(), format, overwrite=overwrite, no_text=no_text)


def write_runs(
    runs: Sequence[RunOrFolder],
    out: Path | None,
    chosen: str | None,
    *,
    overwrite: bool,
    no_text: bool = False,
) -> list[Path]:
    chosen = chosen or _format_of(out)
    if chosen not in (*WRITERS, *FIGURES) or not runs:
        raise InputError(f"Give at least one run, and a format among {', '.join([*WRITERS, *FIGURES])}.")
    if chosen == "ll144" and out and out.suffix.lower() == ".pdf":
        raise InputError("--format ll144 writes a web page. End --out in .html, and print the page to PDF.")
    target = out or Path(_default_name(chosen))
    stored = [run._stored if isinstance(run, Run) else read_run(Path(run).expanduser()) for run in runs]
    stored = [*map(without_text, stored)] if no_text else stored
    if chosen in WRITERS:
        files = {target: WRITERS[chosen](stored).encode()}
    elif not (drawn := FIGURES[chosen](stored)):
        raise InputError("These runs have no figure to draw. Choose another --format.")
    elif target.suffix.lower() == f".{chosen}":
        files = {target: next(iter(drawn.values()))}
    else:
        files = {target / name: content for name, content in drawn.items()}
    if out and not overwrite and (taken := next(filter(os.path.isfile, files), None)):
        raise InputError(f"{taken} exists. Choose another place, or pass --overwrite.")
    for path, content in files.items():
        write_file(path, content)
    return list(files)


def _default_name(chosen: str) -> str:
    if chosen == "ll144":
        return "evenhand-ll144.html"
    return f"evenhand-report{ENDINGS[chosen]}" if chosen in ENDINGS else "evenhand-figures"


def _format_of(out: Path | None) -> str:
    formats = {ending: each for each, ending in ENDINGS.items()} | {f".{each}": each for each in FIGURES}
    ending = out.suffix.lower() if out else ""
    if ending not in (*formats, "", ".htm"):
        raise InputError(f"{out} does not end in {', '.join(formats)}. Pass --format.")
    return formats.get(ending, "html")
