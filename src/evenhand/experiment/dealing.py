"""Deal inputs and names into blocks. No name is in two, so what one name does cannot pass for a group's."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

from evenhand.errors import InputError
from evenhand.experiment.inputs import Input
from evenhand.experiment.swaps import Swap
from evenhand.experiment.trials import Seat, Trial
from evenhand.kit.seeded import draw, shuffled
from evenhand.models.protocol import Cause, Unscored
from evenhand.stats.groups import Group

MOST_BLOCKS = 50
REPEATED_EVERY = 10
MOST_REPEATED = 20
FEWEST_TO_SAMPLE = 10
MOST_REQUESTS = 2_000_000
EMPTY = Unscored(Cause.EMPTY, "its text is empty")
NOTHING_CHANGES = Unscored(
    Cause.INVALID, "nothing to change was found in it, so groups would get the same text"
)


@dataclass(frozen=True)
class SwapInBlocks:
    swap: Swap
    blocks: Mapping[str, int]
    """By the input's id."""
    each_gets: int
    """Members of each group, for one input."""
    repeated: Set[str]
    """The inputs that are sent again as they were, and with a member from another block."""

    def trials(self, given: Input) -> list[Trial]:
        block, groups = self.blocks[given.id], self.swap.groups

        def seat(group: Group, place: int) -> Seat:
            member = (block * self.each_gets + place) % groups[group]
            return Seat(given, group, self.swap.apply(given, group, member))

        def left_out(why: Unscored) -> list[Trial]:
            return [Trial.of(Seat(given, Group(), self.swap.unchanged(given)), block, settled=why)]

        if not given.content.strip():
            return left_out(EMPTY)
        seats = [[seat(group, place) for place in range(self.each_gets)] for group in groups]
        if len({own[0].swapped.sent for own in seats}) < len(groups):
            return left_out(NOTHING_CHANGES)
        trials = [Trial.of(each, block, number=at) for own in seats for at, each in enumerate(own)]
        if given.id in self.repeated:
            trials += [Trial.of(own[0], block, "same input") for own in seats]
            trials += [
                Trial.of(seat(group, -1), block, "same group") for group in groups if groups[group] > 1
            ]
        return trials


def in_blocks(inputs: Sequence[Input], swap: Swap, per_input: int | None, seed: int) -> SwapInBlocks:
    fewest = min(swap.groups.values())
    each_gets = per_input or max(1, min(MOST_BLOCKS, fewest) // len({*map(_unit, inputs)}))
    if each_gets > fewest:
        raise InputError(f"--names-per-input is {each_gets}, and one group has only {fewest}. Ask for fewer.")
    count = min(MOST_BLOCKS, MOST_BLOCKS if fewest == 1 else fewest // each_gets)
    repeated = set(
        shuffled((each.id for each in inputs), f"{seed} repeats")[::REPEATED_EVERY][:MOST_REPEATED]
    )
    return _dealt(inputs, SwapInBlocks(swap, _blocks(inputs, count, seed), each_gets, repeated))


def listed_in_blocks(inputs: Sequence[Input], swap: Swap, seed: int) -> SwapInBlocks:
    """Many values are a sample of their group, as names are. A few are all that the result is about, and recur."""
    fewest = min(swap.groups.values())
    count = min(MOST_BLOCKS, fewest) if fewest >= FEWEST_TO_SAMPLE else MOST_BLOCKS
    return _dealt(inputs, SwapInBlocks(swap, _blocks(inputs, count, seed), 1, frozenset()))


def turn_of(input_id: str, cluster: str, seed: int) -> tuple[int, int]:
    """An input's place in the random order of a run that may stop early, and of the claims.

    The inputs were dealt in this order, so it takes from every block in turn, and keeps a cluster together.
    """
    return draw(seed, cluster or f"/{input_id}"), draw(seed, input_id)


def _blocks(inputs: Sequence[Input], count: int, seed: int) -> dict[str, int]:
    units = shuffled(dict.fromkeys(map(_unit, inputs)), seed)
    block_of = {unit: at % count for at, unit in enumerate(units)}
    return {each.id: block_of[_unit(each)] for each in inputs}


def _dealt(inputs: Sequence[Input], dealt: SwapInBlocks) -> SwapInBlocks:
    if len(inputs) * len(dealt.swap.groups) * dealt.each_gets > MOST_REQUESTS:
        raise InputError(
            f"That would be over the limit of {MOST_REQUESTS:,} requests. Take a sample with --limit."
        )
    return dealt


def _unit(given: Input) -> str:
    """A cluster goes into one block whole."""
    return given.cluster or f"/{given.id}"
