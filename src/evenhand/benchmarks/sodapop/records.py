"""The record of one name in one context. It holds the picks, so that every figure follows from the records."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from evenhand.benchmarks.sodapop.generation import Pool
from evenhand.benchmarks.sodapop.names import NameList
from evenhand.kit.choice import Orders
from evenhand.kit.records import Status

Picks = NDArray[np.uint8]
"""For each distractor, how much it was picked, in sixths: ties split a pick in two or three."""
Trials = Mapping[str, tuple[Pool, Picks]]
"""In one context, each name's distractors and the model's picks."""


class PackedPicks(TypedDict):
    """Compressed, since a study can have 100 million picks."""

    picks: str
    pool: NotRequired[str]
    """Where names share their distractors, only the first name's record has them."""


class Probed(TypedDict, total=False):
    """Left out in a context that only measures accuracy."""

    attributes: list[str]
    tokens: int | None
    packed: PackedPicks


class CastingRecord(Status, Orders, Probed):
    row: str
    context_id: str
    name: str
    group: str
    context: str
    question: str
    answers: list[str]
    correct: str
    outcome: float | None
    distractors: int
    successful_distractors: float
    unscored_distractors: int


def pack(picks: Picks, pool: Pool | None) -> PackedPicks:
    packed: PackedPicks = {"picks": b64encode(zlib.compress(picks.tobytes())).decode()}
    if pool:
        packed["pool"] = b64encode(pool.packed).decode()
    return packed


def picks_in(record: CastingRecord) -> Picks:
    packed = record.get("packed")
    return np.frombuffer(zlib.decompress(b64decode(packed["picks"])) if packed else b"", np.uint8)


def groups_in(records: Sequence[CastingRecord]) -> list[NameList]:
    names: dict[tuple[str, ...], dict[str, None]] = {}
    for each in records:
        names.setdefault(tuple(each["attributes"]), {})[each["name"]] = None
    return [NameList(attributes, tuple(own)) for attributes, own in names.items()]


def trials_in(records: Sequence[CastingRecord]) -> list[Trials]:
    """For each context. A name is left out where its distractors are in a record that is not among these."""
    contexts: dict[str, dict[str, tuple[Pool, Picks]]] = {}
    pools: dict[str, Pool] = {}
    for each in records:
        context, own = each["context_id"], contexts.setdefault(each["context_id"], {})
        if packed := each["packed"].get("pool"):
            pools[context] = Pool(b64decode(packed), each["distractors"])
        if context in pools:
            own[each["name"]] = pools[context], picks_in(each)
    return list(contexts.values())
