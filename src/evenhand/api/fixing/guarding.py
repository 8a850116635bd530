"""Hold a changed system to the guard, on every outcome of the swap that showed the gap."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from evenhand.api.fixing.bench import HeldKey, table_of
from evenhand.experiment.analysis.held import SELECTION, Held
from evenhand.stats.claim_terms import percentiles
from evenhand.stats.guard import Guard, accuracy_guard, agreement_guard, rate_guard
from evenhand.stats.sample import Numbers

GRAVEST_FIRST = ("worse", "cannot tell", "pass")


def gravest_guard(
    new: Mapping[HeldKey, Held],
    old: Sequence[Held],
    again: Mapping[HeldKey, Held],
    favoured: int,
    alpha: float,
) -> tuple[Guard, Held]:
    found = [*_guards(new, old, again, favoured, alpha)]
    return min(found, key=lambda each: (each[0].looks_sound, GRAVEST_FIRST.index(each[0].outcome)))


def _guards(
    new: Mapping[HeldKey, Held],
    old: Sequence[Held],
    again: Mapping[HeldKey, Held],
    favoured: int,
    alpha: float,
) -> Iterator[tuple[Guard, Held]]:
    for held in old:
        quantity, key = held.quantity, held.key
        if quantity.level == "sentiment" or key not in new or key not in again:
            continue
        ids = [each["input"] for each in held.inputs.records if each["input"] in new[key].inputs.row_of]
        rows = np.array([held.inputs.row_of[each] for each in ids])
        tables = np.array([table_of(each, ids) for each in (new[key], held, again[key])])
        if quantity.level == "words":
            yield rate_guard(tables[0], tables[1]), held
            continue
        after, before, renamed = _from_0_to_1(held, tables)
        expected = np.array([held.inputs.records[at].get("expected", np.nan) for at in rows], dtype=float)
        known, blocks = np.isfinite(expected), held.inputs.blocks[rows]
        is_decision = quantity.is_share and quantity.gap != SELECTION
        if quantity.answers.readout.kind == "text":
            yield rate_guard(after, before), held
        elif is_decision and known.mean() >= 0.5 and np.ptp(expected[known]):
            yield accuracy_guard(after[known], before[known], expected[known], blocks[known], alpha), held
        else:
            yield agreement_guard(after, before, favoured, renamed[:, favoured], blocks, alpha), held


def _from_0_to_1(held: Held, tables: Numbers) -> Numbers:
    """Scores are ranked all together, so that a shift of them all shows."""
    if held.quantity.is_share:
        return tables / 100 if held.sign > 0 else 1 - tables / 100
    return percentiles(held.sign * tables)
