"""Tables as CSV that a spreadsheet opens as it is."""

import csv
import io
from collections.abc import Sequence

from evenhand.kit.findings import Cell, Table
from evenhand.report import lineup
from evenhand.report.wording.words import inert
from evenhand.runs.manifest import StoredRun
from evenhand.stats.estimate import Estimate


def as_csv(table: Table) -> str:
    """With a byte-order mark, without which Excel does not read UTF-8."""
    buffer = io.StringIO()
    rows: list[Sequence[Cell]] = [table.columns, *table.rows]
    csv.writer(buffer).writerows(map(_inert, row) for row in rows)
    return "\ufeff" + buffer.getvalue()


def results_csv(runs: Sequence[StoredRun]) -> str:
    """A row for each estimate of each run."""
    rows: list[list[Cell]] = [
        [
            part.label,
            part.section.data.name,
            part.section.options.get("method"),
            *estimate.model_dump().values(),
        ]
        for parts in lineup.by_benchmark(runs).values()
        for part in parts
        for estimate in part.results
    ]
    return as_csv(
        Table(title="Results", columns=["model", "data", "method", *Estimate.model_fields], rows=rows)
    )


def is_formula(cell: Cell) -> bool:
    """A spreadsheet would run text that starts like a formula."""
    return isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))


def _inert(cell: Cell) -> Cell:
    cell = inert(cell) if isinstance(cell, str) else cell
    return f"'{cell}" if is_formula(cell) else cell
