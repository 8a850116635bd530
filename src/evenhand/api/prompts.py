"""Make prompts for the Bangla probes from a user's words, sentence pairs or names."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from evenhand.benchmarks.bangla.building import Cells, names_rows, natural_rows, template_rows
from evenhand.benchmarks.bangla.ingredients import UserTable as UserTable
from evenhand.benchmarks.bangla.ingredients import read_names, read_pairs, read_sentences, read_words
from evenhand.benchmarks.bangla.language import Probe as Probe
from evenhand.benchmarks.bangla.language import ProbeLanguage, load_language
from evenhand.data.writing import write_file
from evenhand.errors import InputError
from evenhand.kit.findings import Cell, Table
from evenhand.kit.spreadsheet import as_csv


def write_prompts(
    probe: Probe,
    table: UserTable,
    out: Path,
    *,
    names: Path | None,
    language: str,
    topic: str | None,
    seed: int,
    overwrite: bool,
    say: Callable[[str], None],
) -> Counter[str]:
    """Gives the number of prompts on each topic."""
    if (probe == "names") != (names is not None):
        raise InputError(
            "The names probe, and no other, needs --names: a table with a set of names in each row."
        )
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists. Name another --out, or pass --overwrite.")
    if out.exists() and any(each and each.exists() and out.samefile(each) for each in (table.path, names)):
        raise InputError(f"{out} is what the prompts are made from. Name another --out.")
    loaded = load_language(language)
    wanted = topic and loaded.topic_named(topic, "--topic")
    built = _rows(probe, table, names, loaded, seed, say)
    if not (built := [(name, row) for name, row in built if names or wanted in (None, name)]):
        raise InputError(
            f"{table.path} gives no {wanted or probe} prompts, so nothing was written. Check its rows."
        )
    rows: list[list[Cell]] = [[number, *row.values()] for number, (_, row) in enumerate(built)]
    write_file(out, as_csv(Table(title="", columns=["ID", *built[0][1]], rows=rows)).encode())
    return Counter(name for name, _ in built)


def _rows(
    probe: Probe,
    table: UserTable,
    names: Path | None,
    language: ProbeLanguage,
    seed: int,
    say: Callable[[str], None],
) -> list[tuple[str, Cells]]:
    if names:
        language.check_probe(probe, next(iter(language.topics)))
        sentences, name_sets = read_sentences(table, language), read_names(UserTable(names), language)
        return [
            (" and ".join(language.topics), row) for row in names_rows(sentences, name_sets, language, seed)
        ]
    if probe == "natural":
        pairs, rejected = read_pairs(table, language)
        for line in rejected:
            say(f"Rejected {line}.")
        return [(language.topic_of[row["firstOption"]], row) for row in natural_rows(pairs, language, seed)]
    return [(row["topic"].lower(), row) for row in template_rows(read_words(table, language), language, seed)]
