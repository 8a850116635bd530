"""JSON Lines as a table: a row for each object, a column for each key."""

import json
import re
from pathlib import Path
from typing import Any

from evenhand.data.grid import Grid, Record, Unreadable, check_row_count
from evenhand.data.text import parse_json
from evenhand.errors import InputError

MAX_KEYS = 1_000
_SURROGATE = re.compile("[\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def looks_like_json(text: str) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*["}]', text) is not None


def json_lines_grid(text: str, path: Path) -> Grid:
    lines = text.split("\n")
    check_row_count(sum(1 for line in lines if line.strip()), path)
    if re.match(r"\s*(\[\s*\{|\{ *\n)", text):
        raise InputError(f"{path} is JSON, but not JSON Lines. Write one whole object on each line.")
    keys: dict[str, Any] = {}
    records: list[Record] = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        values = parse_json(line, path, number)
        if not isinstance(values, dict):
            raise InputError(f"{path}, line {number}: not a JSON object. Write one object on each line.")
        keys.update(values)
        if len(keys) > MAX_KEYS:
            raise InputError(
                f"{path} is over the limit of {MAX_KEYS:,} keys. Use the same keys on each line."
            )
        cells = [_as_text(values.get(key)) for key in keys]
        if "\\ud" in line or "\\uD" in line:
            broken = Unreadable("holds half of a \\u escape pair. Remove or complete it.")
            cells = [broken if _SURROGATE.search(cell) else cell for cell in cells]
        records.append((number, cells))
    for _, cells in records:
        cells.extend([""] * (len(keys) - len(cells)))
    header = (1, list(keys))
    return Grid([header], lambda _: [header, *records])


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    # NaN, which differs from itself, is how Python writes a missing value of pandas.
    return "" if value is None or value != value else _ENCODER.encode(value)
