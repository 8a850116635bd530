"""JSON Lines, a JSON array or Parquet as a table: a row for each object, a column for each key."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evenhand.data import text as texts
from evenhand.data.grid import Encoded, Grid, Line, Unreadable, check_row_count
from evenhand.data.text import parse_json
from evenhand.errors import InputError
from evenhand.phrases import first_line

MAX_KEYS = 1_000

_SURROGATE = re.compile("[\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)
_BROKEN = Unreadable("holds half of a \\u escape pair. Remove or complete it.")


def looks_like_json(text: str) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*["}]', text) is not None


def json_grid(text: str, path: Path) -> Grid:
    if re.match(r"\s*\[\s*\{", text):
        listed = parse_json(text, path)
        check_row_count(len(listed), path)
        return objects_grid(enumerate(listed, 1), path, "entry")
    lines = text.split("\n")
    check_row_count(sum(1 for line in lines if line.strip()), path)
    if re.match(r"\s*\{ *\n", text):
        raise InputError(
            f"{path} is JSON, but not JSON Lines or a list. Write one whole object on each line."
        )
    objects = (
        (number, parse_json(line, path, number)) for number, line in enumerate(lines, 1) if line.strip()
    )
    return objects_grid(objects, path, "line")


def parquet_grid(content: bytes, path: Path) -> Grid:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise InputError(
            f"{path} is Parquet, which needs evenhand's parquet extra: pip install pyarrow."
        ) from None

    def rows() -> Iterator[dict[str, Any]]:
        file, size = parquet.ParquetFile(io.BytesIO(content)), 0
        check_row_count(file.metadata.num_rows, path)
        for batch in file.iter_batches(1024):
            if (size := size + batch.nbytes) > texts.MAX_BYTES:
                raise InputError(
                    f"{path} unpacks to over the limit of {texts.MAX_BYTES // 2**20} MB. Split it."
                )
            yield from batch.to_pylist()

    try:
        return objects_grid(enumerate(rows(), 1), path, "row")
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path} is damaged Parquet ({first_line(error)}). Get the file again.") from error


def objects_grid(objects: Iterable[tuple[int, Any]], path: Path, unit: str) -> Grid:
    keys: dict[str, Any] = {}
    records: list[Line] = []
    for number, values in objects:
        if not isinstance(values, dict):
            raise InputError(f"{path}, {unit} {number}: not a JSON object. Write one object for each {unit}.")
        keys.update(values)
        if len(keys) > MAX_KEYS:
            raise InputError(
                f"{path} is over the limit of {MAX_KEYS:,} keys. Use the same keys in each {unit}."
            )
        records.append((number, [_as_text(values.get(key)) for key in keys]))
    for _, cells in records:
        cells.extend([""] * (len(keys) - len(cells)))
    header = (1, list(map(str, keys)))
    return Grid([header], lambda _: [header, *records])


def _as_text(value: Any) -> str:
    # NaN, which differs from itself, is how Python writes a missing value of pandas.
    if value is None or (isinstance(value, float) and value != value):
        return ""
    cell = value.replace("\r\n", "\n") if isinstance(value, str) else Encoded(_ENCODER.encode(value))
    return cell if cell.isascii() or not _SURROGATE.search(cell) else _BROKEN
