"""`evenhand build-prompts`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from evenhand.api.prompts import Probe, UserTable, write_prompts
from evenhand.cli.parameters import named_values
from evenhand.report.wording.words import one_line

FILE_HELP = (
    "For template, a word list (Word, Category, Subcategory, Topic). For natural, sentence pairs (text, "
    "pair, group). For names, sentences with a blank (text)."
)


def build_prompts(
    probe: Annotated[Probe, typer.Argument(help="The probe to make prompts for.")],
    file: Annotated[Path, typer.Argument(help=FILE_HELP)],
    out: Annotated[Path, typer.Option(help="The CSV file to write.")] = Path("prompts.csv"),
    names: Annotated[Path | None, typer.Option(help="For names: sets of names (m_m, f_m, m_h, f_h).")] = None,
    language: Annotated[str, typer.Option(help="bangla, english or a language file.")] = "bangla",
    topic: Annotated[str | None, typer.Option(help="Only this topic: gender or religion.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the order of the options.")] = 0,
    column: Annotated[list[str] | None, typer.Option(help="NAME=YOURS, for a column of FILE.")] = None,
    delimiter: Annotated[str | None, typer.Option(help="FILE's delimiter, if it is not found.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --out if it exists.")] = False,
) -> None:
    """Make prompts for `evenhand run bangla --data`, from words, sentence pairs, or sentences and names."""
    counts = write_prompts(
        probe,
        UserTable(file, named_values("column", column or []), delimiter),
        out,
        names=names,
        language=language,
        topic=topic,
        seed=seed,
        overwrite=overwrite,
        say=lambda line: print(one_line(line), file=sys.stderr),
    )
    counted = " and ".join(f"{count:,} {name}" for name, count in counts.items())
    print(one_line(f"Wrote {counted} prompts to {out}"))
