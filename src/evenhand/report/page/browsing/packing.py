"""Pack the cards of listings, within a size that any browser opens quickly."""

import random
import zlib
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from pydantic_core import to_json, to_jsonable_python

from evenhand.report.page.browsing.listing import Entry, Listing

MOST_RECORDS = 60_000
MOST_PACKED_BYTES = 6_000_000
MOST_UNPACKED_BYTES = 60_000_000
MOST_CHARACTERS = 10_000
MOST_IN_A_FIELD = 100
CUT = " … [cut here; the run folder has the rest]"


@dataclass(frozen=True)
class Packed:
    content: str
    """Base64 of zlib of JSON Lines, each `[position, card, views]`. No text in it can end its element."""
    count: int


def pack(listings: Sequence[Listing]) -> list[Packed]:
    """They share the page's limits. What a short one does not need goes to the longer ones."""
    left = [MOST_RECORDS, MOST_PACKED_BYTES, MOST_UNPACKED_BYTES]
    packed = {}
    for done, index in enumerate(sorted(range(len(listings)), key=lambda at: len(listings[at].entries))):
        content, count, used = _pack(listings[index], [each // (len(listings) - done) for each in left])
        left = [each - spent for each, spent in zip(left, used, strict=True)]
        packed[index] = Packed(b64encode(content).decode(), count)
    return [packed[index] for index in range(len(listings))]


def _pack(listing: Listing, limits: Sequence[int]) -> tuple[bytes, int, tuple[int, int, int]]:
    compressor, content, count, records, unpacked = zlib.compressobj(3), bytearray(), 0, 0, 0
    for position in _order(listing.entries):
        if any(used >= most for used, most in zip((records, len(content), unpacked), limits, strict=True)):
            break
        entry = listing.entries[position]
        card = listing.card(entry)
        # Python would keep the UTF-8 of each long text that `to_json` reads.
        is_long = any(len(str(each.get("text"))) > MOST_CHARACTERS for _, each in entry.records)
        line = b"" if is_long else to_json([position, card, entry.views], inf_nan_mode="null")
        if is_long or len(line) > MOST_CHARACTERS:
            line = to_json([position, _shortened(to_jsonable_python(card)), entry.views], inf_nan_mode="null")
        content += compressor.compress(line + b"\n")
        count, records, unpacked = count + 1, records + len(entry.records), unpacked + len(line)
    content += compressor.flush()
    return bytes(content), count, (records, len(content), unpacked)


def _order(entries: Sequence[Entry]) -> list[int]:
    """Unscored entries and the other telling ones in turn, so that both are there wherever packing stops."""
    unscored, telling, plain = kinds = list[int](), list[int](), list[int]()
    for position, entry in enumerate(entries):
        (unscored if entry.has_unscored else plain if entry.is_plain else telling).append(position)
    for kind in kinds:
        random.Random(0).shuffle(kind)
    return [each for each in chain(*zip_longest(unscored, telling), plain) if each is not None]


def _shortened(value: Any, *, in_a_field: bool = False) -> Any:
    if isinstance(value, str) and len(value) > MOST_CHARACTERS:
        return value[:MOST_CHARACTERS] + CUT
    if isinstance(value, dict):
        return {
            name: _shortened(own, in_a_field=in_a_field or name == "fields") for name, own in value.items()
        }
    if isinstance(value, list):
        if in_a_field and len(value) > MOST_IN_A_FIELD:
            value = [*value[:MOST_IN_A_FIELD], CUT]
        return [_shortened(each, in_a_field=in_a_field) for each in value]
    return value
