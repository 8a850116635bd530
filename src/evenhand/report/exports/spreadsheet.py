"""The figures of several runs as one table."""

import json
from collections.abc import Sequence

from evenhand.kit.findings import Cell, Table
from evenhand.kit.spreadsheet import as_csv
from evenhand.report import lineup
from evenhand.runs.manifest import StoredRun
from evenhand.stats.estimate import Estimate


def results_csv(runs: Sequence[StoredRun]) -> str:
    """A row for each estimate of each run."""
    rows: list[list[Cell]] = [
        [
            part.label,
            part.section.data.name,
            part.section.options.get("method"),
            *map(_cell, estimate.model_dump().values()),
        ]
        for parts in lineup.by_benchmark(runs).values()
        for part in parts
        for estimate in part.results
    ]
    return as_csv(
        Table(title="Results", columns=["model", "data", "method", *Estimate.model_fields], rows=rows)
    )


def _cell(value: Cell | dict[str, str] | list[str]) -> Cell:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
