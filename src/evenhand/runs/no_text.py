"""A run as --no-text keeps it: every figure, and no input or reply."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from evenhand.errors import InputError
from evenhand.experiment.no_text import OUR_OWN, records_without_text
from evenhand.kit.findings import Cell, Table
from evenhand.kit.protocol import Benchmark
from evenhand.kit.records import Record
from evenhand.phrases import QUOTED
from evenhand.runs.manifest import Section, StoredRun
from evenhand.runs.reanalysis import benchmark_of

GONE = "[left out]"


def require_own_system(benchmarks: Iterable[Benchmark[Any, Any]]) -> None:
    """The other sets work their figures out from their texts, and could not be gated without them."""
    if other := next((each for each in benchmarks if not each.own_system), None):
        raise InputError(
            f"--no-text is for tests of your own system, and {other.name} is a public set. Leave it out. "
            "A report in Markdown or CSV has that set's figures and none of its text."
        )


def without_text(run: StoredRun) -> StoredRun:
    if run.manifest.no_text:
        return run
    require_own_system(benchmark_of(run, name) for name in run.records)
    # A log's records are counts, and hold no row.
    tested = {name: own for name, own in run.records.items() if own and "text" in own[0]}
    records = run.records | {name: records_without_text(own) for name, own in tested.items()}
    if not tested:
        return replace(run, manifest=run.manifest.model_copy(update={"no_text": True}))
    harmless = {
        *_strings([[each.get(field) for field in OUR_OWN] for own in tested.values() for each in own]),
        *_strings([each.options for each in run.manifest.benchmarks.values()]),
        *_strings([[each.group, each.where] for each in run.manifest.results]),
    }
    assumed = {*_strings([_assumed(each) for own in tested.values() for each in own])} - harmless
    unquoted = partial(_unquoted, harmless=harmless, bare=assumed)
    update = {
        "no_text": True,
        "benchmarks": {
            name: _section(each, harmless, unquoted) if name in tested else each
            for name, each in run.manifest.benchmarks.items()
        },
        "results": [
            each.model_copy(update={"note": unquoted(each.note)})
            if each.note and each.benchmark in tested
            else each
            for each in run.manifest.results
        ],
    }
    logs = tuple(run.records.keys() - tested.keys())
    tables = {
        name: each if name.startswith(logs) else _table(each, harmless) for name, each in run.tables.items()
    }
    return StoredRun(run.manifest.model_copy(update=update), records, tables)


def _section(section: Section, harmless: set[str], unquoted: Callable[[str], str]) -> Section:
    return section.model_copy(
        update={
            "exhibits": [],
            "notes": [unquoted(each) for each in section.notes],
            "highlights": [_table(each, harmless) for each in section.highlights],
        }
    )


def _table(table: Table, harmless: set[str]) -> Table:
    def kept(cell: Cell) -> Cell:
        return GONE if isinstance(cell, str) and cell not in harmless else cell

    return table.model_copy(update={"rows": [[*map(kept, row)] for row in table.rows]})


def _assumed(record: Record) -> list[str | None]:
    return [each.get("assumed") for each in (record, *record.get("outcomes", {}).values())]


def _unquoted(sentence: str, harmless: set[str], bare: set[str]) -> str:
    """`bare` are the short replies, which a sentence may list without quotation marks."""
    for reply in sorted((each for each in bare if each in sentence), key=len, reverse=True):
        sentence = re.sub(rf"(?<![\w-]){re.escape(reply)}(?=,| and )", GONE, sentence)
    return re.sub(QUOTED, lambda found: found[0] if found[0][1:-1] in harmless else GONE, sentence)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
