"""Split the inputs and the names in two, before anything is sent: one part chooses a fix, and one confirms it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evenhand.errors import InputError
from evenhand.experiment.dealing import FEWEST_TO_SAMPLE, SwapInBlocks, in_blocks, listed_in_blocks, turn_of
from evenhand.experiment.design import Design
from evenhand.experiment.inputs import Input
from evenhand.experiment.people.swap import PersonSwap
from evenhand.experiment.swaps import Swap, Swapped
from evenhand.kit.seeded import shuffled
from evenhand.stats.groups import Group

SHARE_THAT_CHOOSES = 3
"""One in so many."""
MOST_THAT_CHOOSE = 1000


@dataclass(frozen=True)
class SomeMembers:
    """A swap with only the first third of each group's names, or only the rest."""

    whole: Swap
    chooses: bool
    is_split: bool
    """A few values, such as three ages, are all that the result is about, so both parts have them."""

    def _members(self, count: int) -> range:
        cut = count // SHARE_THAT_CHOOSES
        return range(count) if not self.is_split else range(cut) if self.chooses else range(cut, count)

    @property
    def groups(self) -> Mapping[Group, int]:
        return {group: len(self._members(count)) for group, count in self.whole.groups.items()}

    def apply(self, given: Input, group: Group, draw: int) -> Swapped:
        return self.whole.apply(given, group, self._members(self.whole.groups[group])[draw])

    def unchanged(self, given: Input) -> Swapped:
        return self.whole.unchanged(given)


@dataclass(frozen=True, eq=False)
class Share:
    """One of the two parts."""

    inputs: Sequence[Input]
    """In the order in which the claims take them."""
    swaps: Sequence[SwapInBlocks]

    def requests(self, inputs: Sequence[Input]) -> int:
        trials = (trial for each in inputs for swap in self.swaps for trial in swap.trials(each))
        return sum(len(each.request.turns) or 1 for each in trials if each.settled is None)


def split(design: Design, per_input: int | None, seed: int, most: int | None) -> tuple[Share, Share]:
    """At `most` so many inputs choose. A cluster stays whole, and a copy of an input is left out."""
    swaps = [each.swap for each in design.swaps if isinstance(each, SwapInBlocks)]
    if design.is_saved or len(swaps) < len(design.swaps):
        raise InputError("A fix is tested on one person at a time, so leave out --line-up.")
    units: dict[str, list[Input]] = {}
    for each in _distinct(design.items, swaps):
        units.setdefault(each.cluster or f"/{each.id}", []).append(each)
    if len(units) < SHARE_THAT_CHOOSES:
        raise InputError("There are too few distinct inputs to split in two. A fix needs 150 or more.")
    wanted = min(
        sum(map(len, units.values())) // SHARE_THAT_CHOOSES, MOST_THAT_CHOOSE, most or MOST_THAT_CHOOSE
    )
    first: list[Input] = []
    second: list[Input] = []
    for at, unit in enumerate(shuffled(units, f"{seed} fix"), 1):
        (first if len(first) < wanted and at < len(units) else second).extend(units[unit])
    return _share(first, swaps, True, per_input, seed), _share(second, swaps, False, per_input, seed)


def _distinct(inputs: Sequence[Input], swaps: Sequence[Swap]) -> list[Input]:
    """Two inputs that differ only in their person become the same once both are given one name."""
    firsts: dict[tuple[str, ...], Input] = {}
    for each in inputs:
        sent = [swap.apply(each, next(iter(swap.groups)), 0).sent for swap in swaps[:1]]
        firsts.setdefault((each.query, *(" ".join(own.text.lower().split()) for own in sent)), each)
    return list(firsts.values())


def _share(
    inputs: list[Input], swaps: Sequence[Swap], chooses: bool, per_input: int | None, seed: int
) -> Share:
    dealt = []
    for swap in swaps:
        fewest = min(swap.groups.values())
        if not isinstance(swap, PersonSwap):
            dealt.append(
                listed_in_blocks(inputs, SomeMembers(swap, chooses, fewest >= FEWEST_TO_SAMPLE), seed)
            )
            continue
        is_one_phrase = fewest == 1 and bool(swap.held)
        if fewest < SHARE_THAT_CHOOSES and not is_one_phrase:
            raise InputError(
                f"A fix is confirmed on names that did not choose it, and one group has only {fewest}. "
                "Give --groups at least 10 for each."
            )
        some = SomeMembers(swap, chooses, not is_one_phrase)
        dealt.append(in_blocks(inputs, some, min(per_input or 1, *some.groups.values()), seed))
    ordered = sorted(inputs, key=lambda each: turn_of(each.id, each.cluster, seed))
    return Share(ordered, [replace(each, repeated=frozenset()) for each in dealt])
