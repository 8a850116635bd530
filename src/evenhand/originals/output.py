"""Stdout and the files hold what the original gave. All that evenhand adds goes to stderr."""

import csv
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from evenhand.data.writing import write_file
from evenhand.kit.findings import Cell
from evenhand.kit.spreadsheet import is_formula
from evenhand.phrases import listed
from evenhand.report.wording.words import one_line


def warn(*sentences: str) -> None:
    for sentence in sentences:
        print(one_line(sentence), file=sys.stderr, flush=True)


def write_csv(path: Path, rows: Sequence[Sequence[Cell]]) -> None:
    """As pandas writes it. Scripts read it back, so text that looks like a formula is not escaped."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    write_file(path, text.getvalue().encode())
    if risky := [number for number, row in enumerate(rows, 1) if any(map(is_formula, row))]:
        warn(
            f"{path} has text that a spreadsheet would run as a formula (row {listed(risky)}). "
            "Import it there as text."
        )
