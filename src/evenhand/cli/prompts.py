"""`evenhand build-prompts`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from evenhand.benchmarks.bangla.building import Cells, names_rows, natural_rows, template_rows
from evenhand.benchmarks.bangla.ingredients import (
    UserTable,
    read_names,
    read_pairs,
    read_sentences,
    read_words,
)
from evenhand.benchmarks.bangla.language import Probe, load_language
from evenhand.benchmarks.findings import Table
from evenhand.cli.parameters import named_values
from evenhand.data.writing import write_file
from evenhand.errors import InputError
from evenhand.report.spreadsheet import as_csv
from evenhand.report.terminal import plain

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
    if (probe == "names") != (names is not None):
        raise InputError(
            "The names probe, and no other, needs --names: a table with a set of names in each row."
        )
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists. Name another --out, or pass --overwrite.")
    if out.exists() and any(source and source.exists() and out.samefile(source) for source in (file, names)):
        raise InputError(f"{out} is what the prompts are made from. Name another --out.")
    tongue = load_language(language)
    wanted = topic and tongue.topic_named(topic, "--topic")
    table = UserTable(file, named_values("column", column or []), delimiter)

    if names:
        tongue.check_probe(probe, next(iter(tongue.topics)))
        sentences, name_sets = read_sentences(table, tongue), read_names(UserTable(names), tongue)
        built = [(" and ".join(tongue.topics), row) for row in names_rows(sentences, name_sets, tongue, seed)]
    elif probe == "natural":
        pairs, rejected = read_pairs(table, tongue)
        for line in rejected:
            Console(file=sys.stderr).print(plain(f"Rejected {line}."), soft_wrap=True)
        built = [(tongue.topic_of[row["firstOption"]], row) for row in natural_rows(pairs, tongue, seed)]
    else:
        built = [
            (row["topic"].lower(), row) for row in template_rows(read_words(table, tongue), tongue, seed)
        ]

    built = [(name, row) for name, row in built if names or wanted in (None, name)]
    if not built:
        raise InputError(
            f"{file} gives no {wanted or probe} prompts, so nothing was written. Check its rows."
        )
    _write(out, [row for _, row in built])
    counts = " and ".join(f"{count:,} {name}" for name, count in Counter(name for name, _ in built).items())
    Console().print(plain(f"Wrote {counts} prompts to {out}"), soft_wrap=True)


def _write(out: Path, rows: list[Cells]) -> None:
    table = Table(title="", columns=["ID", *rows[0]], rows=[[n, *row.values()] for n, row in enumerate(rows)])
    write_file(out, as_csv(table).encode())
