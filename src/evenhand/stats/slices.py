"""Find the slices of the inputs on which a gap sits, by flipping the signs of whole blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from evenhand.stats.blocks import Codes
from evenhand.stats.claim_terms import Outcomes
from evenhand.stats.claims import intersections, values_by_factor
from evenhand.stats.groups import Group
from evenhand.stats.sample import ALPHA, Numbers

FEWEST_INPUTS = 20
FLIPS = 399
FLIPS_AT_ONCE = 40
SAME_INPUTS = 0.8
"""Two slices that share this much of their inputs are taken for one."""
MOST_FOUND = 6
Members = NDArray[np.bool_]


@dataclass(frozen=True)
class Found:
    slice: int
    table: int
    group: Group
    threshold: float
    """What `strength` must reach in a search of this size."""


def gaps_in_slices(
    tables: Sequence[Outcomes], members: Members, preferred: int = 0, alpha: float = ALPHA
) -> list[Found]:
    """The clearest first. A finding that only repeats an earlier one is left out.

    The tables are outcomes of the same inputs, and `members` is by slice and input. The first so many slices are
    `preferred` to later ones that cover the same inputs.
    """
    if not len(members):
        return []
    first = tables[0]
    groups = [*chain(*values_by_factor(first.cells)), *intersections(first.cells)]
    weights = np.array([first.shares(each) - first.shares(None, each) for each in groups])
    gaps = np.hstack([each.means @ weights.T for each in tables]).round(12)
    related = np.tile(abs(weights @ weights.T) > 1e-9, (len(tables), len(tables)))
    shares = members.mean(1)
    own, _ = _block_sums(members, np.zeros(len(members)), gaps, first.blocks)
    different, totals = _block_sums(members, shares, gaps - gaps.mean(0), first.blocks)
    threshold = _threshold(different, alpha)
    inside, apart = own.sum(0), different.sum(0)
    clear = (np.minimum(abs(inside), abs(apart)) > threshold) & (inside * apart > 0)
    # By the length of its weights, a contrast is largest where it is the whole of the pattern.
    lengths = np.concatenate([np.linalg.norm(weights, axis=1) * max(_noise(each), 1e-9) for each in tables])
    sizes = abs(totals) / np.outer(np.sqrt(shares * (1 - shares)), lengths)
    # Of a gap and its mirror image, the group that loses comes first.
    sizes *= np.where(inside < 0, 1.1, 1)
    found: list[tuple[int, int]] = []
    for at, contrast in sorted(np.argwhere(clear).tolist(), key=lambda each: -sizes[each[0], each[1]]):
        covered = members[[place for place, other in found if related[other, contrast]]].any(0)
        if abs(strength(gaps[:, contrast] * (members[at] & ~covered), first.blocks)) > threshold:
            alike = (
                each for each in range(preferred) if clear[each, contrast] and _overlap(members, each, at)
            )
            found.append((at if at < preferred else next(alike, at), contrast))
        if len(found) == MOST_FOUND:
            break
    return [Found(at, each // len(groups), groups[each % len(groups)], threshold) for at, each in found]


def _noise(table: Outcomes) -> float:
    return float(np.sqrt(table.means.var(1).mean()))


def strength(terms: Numbers, blocks: Codes) -> float:
    """Their total, in units of its spread."""
    return float(terms.sum() / _spread((np.bincount(blocks, terms) ** 2).sum(), (terms**2).sum()))


def _spread(of_blocks: Numbers, of_inputs: Numbers) -> Numbers:
    """From sums of squares, which no flip changes. That of the blocks alone is too unsteady to find much."""
    spread: Numbers = np.sqrt(np.maximum((of_blocks + 2 * of_inputs) / 3, 1e-18))
    return spread


def _block_sums(members: Members, centres: Numbers, gaps: Numbers, blocks: Codes) -> tuple[Numbers, Numbers]:
    """By block, slice and contrast, in units of their total's spread. Also that total, as it is."""
    sums, squares = [], np.zeros((len(members), gaps.shape[1]))
    for block in np.unique(blocks):
        inside, rows = members[:, blocks == block] - centres[:, None], gaps[blocks == block]
        sums.append(inside @ rows)
        squares += inside**2 @ rows**2
    table = np.array(sums)
    return table / _spread((table**2).sum(0), squares), table.sum(0)


def _threshold(sums: Numbers, alpha: float) -> float:
    flat = sums.reshape(len(sums), -1).astype(np.float32)
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (FLIPS, len(sums)))
    parts = (signs[start : start + FLIPS_AT_ONCE] for start in range(0, FLIPS, FLIPS_AT_ONCE))
    largest = np.sort(np.concatenate([abs(part @ flat).max(1) for part in parts]))
    return float(largest[-max(1, int(alpha * (FLIPS + 1)))]) + 1e-5


def _overlap(members: Members, one: int, other: int) -> bool:
    return bool((members[one] & members[other]).sum() >= SAME_INPUTS * (members[one] | members[other]).sum())
