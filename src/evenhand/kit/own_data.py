"""What every benchmark does for a user's own files: their encoding, their checksums and their clusters."""

import os
from collections.abc import Sequence
from pathlib import Path

from evenhand.data.cells import keyword
from evenhand.data.downloads import sha256
from evenhand.data.table import read_table
from evenhand.errors import InputError
from evenhand.kit.findings import Findings, Source
from evenhand.kit.protocol import Options
from evenhand.kit.records import USER_CLUSTER, Record
from evenhand.stats.estimate import Measure

RUN_LENGTH, MOST_SAMPLED, FEWEST_ROWS = 10, 500, 10
MIN_DISTINCT_RUNS = 0.5
"""Of the runs of ten letters in a sample of rows. Sentences written one by one have about 0.9."""


def shared_option(options: Options, name: str) -> str | None:
    """None where a plug-in has an option of its own by that name, as it could before evenhand had one."""
    classes = (each for each in type(options).__mro__ if name in vars(each).get("__annotations__", ()))
    return getattr(options, name) if next(classes) is Options else None


def named_paths(options: Options) -> dict[str, Path]:
    """Of the options whose value is a file or a folder."""
    named = {
        name: value for name, value in options if isinstance(value, str) and value not in ("", "starter")
    }
    paths = {name: os.path.expanduser(value) for name, value in named.items()}  # noqa: PTH111
    return {name: Path(path) for name, path in paths.items() if os.path.exists(path)}  # noqa: PTH110


def option_files(options: Options) -> dict[str, str]:
    paths = named_paths(options).items()
    return {name: sha256(path) for name, path in paths if name not in options.may_differ and path.is_file()}


def read_clusters(options: Options, source: Source) -> dict[str, str] | None:
    """Each row's cluster, by its id."""
    if not (column := shared_option(options, "cluster")):
        return None
    if source.kind != "user" or "data" not in (paths := named_paths(options)):
        raise InputError("--cluster names a column of your own table. Pass that with --data.")
    columns = {ours: theirs for ours, theirs in options.column.items() if ours == "id"}
    rows = read_table(paths["data"], required=[column], columns=columns, delimiter=options.delimiter)
    return {row.id: keyword(row.cells[column]) for row in rows}


def with_clusters(records: Sequence[Record], clusters: dict[str, str]) -> list[Record]:
    """A record names its `row` where that is not its id."""
    rows = [str(each.get("row", each["id"])) for each in records]
    if records and clusters.keys().isdisjoint(rows):
        raise InputError("This benchmark does not score your table row by row. Leave out --cluster.")
    return [each | {USER_CLUSTER: clusters.get(row)} for each, row in zip(records, rows, strict=True)]


def template_warning(records: Sequence[Record], texts: Sequence[str], findings: Findings) -> list[str]:
    """Rows made from a few templates are not independent, so an interval that takes them so is too narrow."""
    headlines = [each for each in findings.measures if isinstance(each, Measure) and each.role == "headline"]
    if len(records) < FEWEST_ROWS or not texts or all(each.sample.factors for each in headlines):
        return []
    sampled = [str(each.get(texts[0]))[:1000] for each in records[:: 1 + len(records) // MOST_SAMPLED]]
    runs = [text[at : at + RUN_LENGTH] for text in sampled for at in range(len(text) - RUN_LENGTH + 1)]
    if len(set(runs)) >= MIN_DISTINCT_RUNS * len(runs):
        return []
    return [
        "These rows seem to share templates, so the intervals may be too narrow and a finding may be false. "
        "Name the column that related rows share with --cluster."
    ]
