"""Stdout and the files hold what the original gave. All that evenhand adds goes to stderr."""

import csv
import io
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from evenhand.benchmarks.findings import Cell
from evenhand.errors import InputError
from evenhand.report.spreadsheet import is_formula
from evenhand.report.words import one_line

MOST_LISTED = 10


def warn(*sentences: str) -> None:
    for sentence in sentences:
        print(one_line(sentence), file=sys.stderr, flush=True)


def listed(names: Sequence[object]) -> str:
    rest = f" and {len(names) - MOST_LISTED:,} more" if names[MOST_LISTED:] else ""
    return ", ".join(map(str, names[:MOST_LISTED])) + rest


def write_file(path: Path, content: bytes) -> None:
    """Whole or not at all."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or /dev/null must not be replaced.
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Correct that, and run again."
        ) from error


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
