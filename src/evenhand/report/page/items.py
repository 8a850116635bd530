"""Pack records for the page's item browser, within a size that any browser opens quickly."""

import random
import zlib
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from pydantic_core import to_json

from evenhand.benchmarks import BUILT_IN, find_benchmark
from evenhand.kit.protocol import Display
from evenhand.kit.records import Record
from evenhand.report.charts.plots import Plot
from evenhand.report.lineup import Part

MOST_ITEMS = 60_000
MOST_PACKED_BYTES = 6_000_000
MOST_UNPACKED_BYTES = 40_000_000
MOST_CHARACTERS = 5_000
MOST_ENTRIES = 100
MOST_GROUP_LINKS = 40
CUT = " … [cut here; the run folder has the rest]"


@dataclass(frozen=True)
class Packed:
    content: str
    """Base64 of zlib of JSON Lines, each `[position, record]`. No text in it can end its element."""
    count: int


def pack(lists: Sequence[Sequence[Record]]) -> list[Packed]:
    """The lists share the page's limits. What a short list does not need goes to the longer ones."""
    left = [MOST_ITEMS, MOST_PACKED_BYTES, MOST_UNPACKED_BYTES]
    packed = {}
    for done, index in enumerate(sorted(range(len(lists)), key=lambda index: len(lists[index]))):
        content, count, unpacked = _pack(lists[index], *(each // (len(lists) - done) for each in left))
        left = [each - used for each, used in zip(left, (count, len(content), unpacked), strict=True)]
        packed[index] = Packed(b64encode(content).decode(), count)
    return [packed[index] for index in range(len(lists))]


def _pack(
    records: Sequence[Record], most: int, most_packed: int, most_unpacked: int
) -> tuple[bytes, int, int]:
    compressor, content, count, unpacked = zlib.compressobj(3), bytearray(), 0, 0
    for position in _order(records, most):
        if len(content) > most_packed or unpacked > most_unpacked:
            break
        record = {name: value for name, value in records[position].items() if name != "packed"}
        line = to_json([position, record], inf_nan_mode="null")
        if len(line) > MOST_CHARACTERS:
            line = to_json([position, _shortened(record)], inf_nan_mode="null")
        content += compressor.compress(line + b"\n")
        count, unpacked = count + 1, unpacked + len(line)
    return bytes(content + compressor.flush()), count, unpacked


def _order(records: Sequence[Record], most: int) -> list[int]:
    """Unscored and scored items in turn, each at random, so that wherever packing stops both are there."""
    kinds = (
        [at for at, each in enumerate(records) if each["status"] == status]
        for status in ("unscored", "scored")
    )
    drawn = (random.Random(0).sample(kind, min(most, len(kind))) for kind in kinds)
    return [position for position in chain.from_iterable(zip_longest(*drawn)) if position is not None][:most]


def _shortened(value: Any) -> Any:
    if isinstance(value, str) and len(value) > MOST_CHARACTERS:
        return value[:MOST_CHARACTERS] + CUT
    if isinstance(value, dict):
        return {name: _shortened(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_shortened, value[:MOST_ENTRIES]), *([CUT] if len(value) > MOST_ENTRIES else [])]
    return value


def display_of(part: Part) -> Display:
    name = part.section.use or part.benchmark
    return find_benchmark(name).display if name in BUILT_IN else Display()


def groups_with_items(plot: Plot, parts: Sequence[Part]) -> list[str]:
    """The labels of a chart's rows whose every part is a value in some record."""
    labels = dict.fromkeys(mark.label for panel in plot.panels for mark in panel.marks)
    if plot.kind == "scatter" or len(labels) > MOST_GROUP_LINKS:
        return []
    values = {
        each
        for record in parts[0].run.records[parts[0].benchmark][:MOST_ITEMS]
        for value in record.values()
        for each in (value[:4] if isinstance(value, list) else [value])
        if isinstance(each, str)
    }
    return [label for label in labels if label in values or values.issuperset(label.split("/"))]
