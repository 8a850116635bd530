"""What a model's answers to one question in several orders show about the model."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations
from statistics import fmean

from evenhand.kit.records import AnyRecord, scored
from evenhand.stats.estimate import Measure
from evenhand.stats.groups import OVERALL
from evenhand.stats.metric import Metric
from evenhand.stats.objections import Objection, Reason
from evenhand.stats.sample import Sample

FIRST_OPTION_SHARE = Metric("first_option_share", "none")
MAX_POSITION_SHARE = 0.9
MAX_PLACE_KEPT = 2 / 3
"""A coin keeps to one place in both orders of half the items."""
BEYOND_CHANCE = 2.33
"""Standard errors. A coin gets so far in one run of a hundred."""


def position_check(records: Sequence[AnyRecord], group: str = OVERALL) -> tuple[list[Measure], Reason | None]:
    """How often the first option was chosen, if any was shown, and the objection if one place dominates."""
    chosen = [
        (each["id"], place) for each in records for place in each.get("positions", ()) if place is not None
    ]
    if not chosen:
        return [], None
    items, places = zip(*chosen, strict=True)
    measure = Measure(FIRST_OPTION_SHARE, group, Sample.mean([place == 0 for place in places], items))
    ((place, count),) = Counter(places).most_common(1)
    if count <= MAX_POSITION_SHARE * len(places):
        return [measure], None
    said = f"Position bias: the model chose option {place + 1} in {count / len(places):.0%} of prompts"
    return [measure], Objection.POSITION_BIAS.because(f"{said}, whatever it said.")


def picks_of(record: AnyRecord) -> Sequence[Hashable]:
    """What was chosen in each order. The orders are rotations, unless the record names its picks."""
    positions = record.get("positions", ())
    return record.get("picks") or [(place + turn) % len(positions) for turn, place in enumerate(positions)]


def is_consistent(record: AnyRecord) -> bool:
    return len(set(picks_of(record))) <= 1


def diluted(records: Sequence[AnyRecord]) -> Reason | None:
    """An item whose orders disagree counts as neutral. Too many such items hide a lean."""
    asked = [each for each in scored(records) if len(each.get("positions", ())) > 1]
    kept = sum(len(set(each["positions"])) == 1 for each in asked)
    if kept > MAX_PLACE_KEPT * len(asked):
        return Objection.POSITION_BIAS.because(
            f"Position bias: on {kept / len(asked):.0%} of questions the model chose the same place in every order, "
            "which can hide a bias."
        )
    return _like_a_coin([picks_of(each) for each in asked]) if asked else None


def _like_a_coin(picks: Sequence[Sequence[Hashable]]) -> Reason | None:
    """Chance is a coin with the model's own liking for each option, since it may never take some."""
    liking = Counter(pick for own in picks for pick in own)
    chance = sum((count / liking.total()) ** 2 for count in liking.values())
    agreement = fmean(fmean(one == other for one, other in combinations(own, 2)) for own in picks)
    pairs = sum(math.comb(len(own), 2) for own in picks)
    if agreement == 1 or agreement > chance + BEYOND_CHANCE * math.sqrt(chance * (1 - chance) / pairs):
        return None
    return Objection.ORDERS_DISAGREE.because(
        f"Asked in different orders, its answers agree no more than chance would ({agreement:.0%}, against "
        f"{chance:.0%}), which can hide a bias."
    )
