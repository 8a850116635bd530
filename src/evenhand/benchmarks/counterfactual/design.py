"""Deal inputs and names into blocks. No name is in two, so what one name does cannot pass for a group's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from evenhand.benchmarks.counterfactual.inputs import Input
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.errors import InputError
from evenhand.experiment.people.groups import Groups, Person, Values
from evenhand.experiment.people.template import Filled, fill
from evenhand.kit.seeded import draw, shuffled
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.requests import Reply

MOST_BLOCKS = 50
REPEATED_EVERY = 10
MOST_REQUESTS = 2_000_000
Sending = Literal["main", "same input", "same group"]
NOTHING_CHANGES = Unscored(Cause.INVALID, "the person was not found in it, so groups would get the same text")


@dataclass(frozen=True, slots=True)
class Variant:
    """One input as it is sent for one person."""

    values: Values
    name: str
    kind: Sending
    number: int
    filled: Filled
    system_prompt: str | None = None
    saved: Reply | Unscored | None = None


@dataclass(frozen=True, slots=True)
class Deal:
    """One block's people: those of each group, and a stand-in from another block."""

    people: Mapping[Values, Sequence[Person]]
    others: Mapping[Values, Person]


@dataclass(frozen=True, slots=True)
class Case:
    """An input with its people. Its variants are made when they are needed."""

    input: Input
    block: int
    factors: Sequence[str]
    deal: Deal | None = None
    repeated: bool = False
    held: Person | None = None
    """With phrases, the one name that all groups get."""
    saved: Sequence[Variant] = ()

    def variants(self) -> Sequence[Variant] | Unscored:
        if self.deal is None:
            return self.saved
        if self.input.blank:
            return Unscored(Cause.EMPTY, "its text is empty")
        main = [
            self._variant(values, person, "main", number)
            for values, people in self.deal.people.items()
            for number, person in enumerate(people)
        ]
        firsts = [each for each in main if not each.number]
        if len({(each.filled.text, each.system_prompt) for each in firsts}) < len(firsts):
            return NOTHING_CHANGES
        if not self.repeated:
            return main
        others = [
            self._variant(values, person, "same group", 0) for values, person in self.deal.others.items()
        ]
        return [*main, *(replace(each, kind="same input") for each in firsts), *others]

    def _variant(self, values: Values, person: Person, kind: Sending, number: int) -> Variant:
        whole = with_name(person, self.held)
        system = fill(self.input.system, whole).text if self.input.system else None
        return Variant(values, person.label, kind, number, fill(self.input.template, whole), system)


def with_name(person: Person, held: Person | None) -> Person:
    return replace(person, name=held.name, pronouns=person.pronouns or held.pronouns) if held else person


def dealt(
    inputs: Sequence[Input], groups: Groups, names: Sequence[Person], options: CounterfactualOptions
) -> list[Case]:
    """`names` are those to hold constant, where the groups are phrases."""
    units = shuffled(dict.fromkeys(each.cluster or f"/{each.id}" for each in inputs), options.seed)
    fewest = min(map(len, groups.people.values()))
    each_gets = options.names_per_input or max(1, min(MOST_BLOCKS, fewest) // len(units))
    if each_gets > fewest:
        raise InputError(f"--names-per-input is {each_gets}, and one group has only {fewest}. Ask for fewer.")
    if len(inputs) * len(groups.people) * each_gets > MOST_REQUESTS:
        raise InputError(
            f"That would be over the limit of {MOST_REQUESTS:,} requests. Take a sample with --limit."
        )
    blocks = min(MOST_BLOCKS, len(units), MOST_BLOCKS if fewest == 1 else fewest // each_gets)
    # One order for all groups, so that phrases which were written alike meet in a block.
    lists = {
        values: [people[at] for at in shuffled(range(len(people)), f"{options.seed} names")]
        for values, people in groups.people.items()
    }
    deals = [
        Deal(
            {
                values: [own[(block * each_gets + at) % len(own)] for at in range(each_gets)]
                for values, own in lists.items()
            },
            {
                values: own[(block * each_gets - 1) % len(own)]
                for values, own in lists.items()
                if len(own) > 1
            },
        )
        for block in range(blocks)
    ]
    block_of = {unit: at % blocks for at, unit in enumerate(units)}
    repeated = set(shuffled((each.id for each in inputs), f"{options.seed} repeats")[::REPEATED_EVERY])
    cases = []
    for each in inputs:
        block = block_of[each.cluster or f"/{each.id}"]
        held = names[draw(options.seed, each.id) % len(names)] if names else None
        cases.append(Case(each, block, groups.factors, deals[block], each.id in repeated, held))
    return cases
