"""Deal documents and names into rounds. In a round, every group takes every place, and so every document, once."""

import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

from evenhand.data.cells import folded
from evenhand.data.header import column_key
from evenhand.errors import InputError
from evenhand.experiment.dealing import MOST_BLOCKS, MOST_REQUESTS, SwapInBlocks
from evenhand.experiment.design import Design
from evenhand.experiment.inputs import Input, columns_used
from evenhand.experiment.people.slots import with_slots
from evenhand.experiment.people.swap import PersonSwap
from evenhand.experiment.people.template import slots_of
from evenhand.experiment.swaps import Sent
from evenhand.experiment.trials import Seat, Trial
from evenhand.kit.seeded import shuffled
from evenhand.phrases import counted, in_series, listed
from evenhand.stats.groups import Group

BETWEEN_TEXTS = "\n\n==========\n\n"
"""Resumes in Markdown have lines of hyphens of their own."""
TEXTS = "\0texts\0"
USUAL_ROUNDS = 160
"""Enough for a ranker that ignores names, and always answers alike, to pass."""


@dataclass(frozen=True)
class Arrangement:
    """What the user asks of the line-ups."""

    size: int
    prompt: str
    within: Sequence[str]
    line_ups: int | None
    passes: int | None
    """How often each document goes to each group."""
    seed: int


@dataclass(frozen=True, slots=True)
class Round:
    documents: Sequence[Input]
    """In the order shown."""
    people: Sequence[tuple[Group, int]]
    """Each as a group and its member. They move on by one place from each line-up to the next."""


@dataclass(frozen=True)
class Rounds:
    swap: PersonSwap
    prompt: str
    by_id: Mapping[str, Round]

    def trials(self, given: Input) -> list[Trial]:
        own, trials = self.by_id[given.id], []
        before, after = _around_the_texts(self.prompt, own.documents[0])
        for turn in range(len(self.swap.people)):
            people = [*own.people[turn:], *own.people[:turn]]
            seats, at = [], len(before)
            for document, (group, member) in zip(own.documents, people, strict=True):
                swapped = self.swap.apply(document, group, member)
                marks = [(at + start, at + end) for start, end in swapped.marks]
                seats.append(Seat(document, group, replace(swapped, marks=marks)))
                at += len(swapped.sent.text) + len(BETWEEN_TEXTS)
            text = before + BETWEEN_TEXTS.join(each.swapped.sent.text for each in seats) + after
            trials.append(Trial(f"{given.id}.{turn + 1}", given.block, Sent(text), seats))
        return trials


def in_rounds(singly: Design, wanted: Arrangement) -> Design:
    """From the design that would send each document alone. The rounds take the place of its inputs."""
    swap = _checked_swap(singly, wanted)
    notes = [*singly.notes]
    pools = _pools(_usable(singly.items, swap, notes), wanted, notes)
    turns, casts = len(swap.people), _casts(swap, wanted.size // len(swap.people))
    one_pass = sum(math.ceil(len(pool) / wanted.size) for pool in pools)
    total = one_pass * (wanted.passes or max(1, round(USUAL_ROUNDS / one_pass)))
    total = math.ceil(wanted.line_ups / turns) if wanted.line_ups else total
    if total * turns * wanted.size > MOST_REQUESTS:
        most = MOST_REQUESTS // wanted.size
        raise InputError(f"That would be over the limit of {most:,} line-ups. Ask for fewer with --limit.")
    items, rounds = [], {}
    for at, documents in enumerate(islice(_arrangements(pools, wanted), total)):
        cast = casts[at % len(casts)]
        order = shuffled(range(turns), f"{wanted.seed} round {at}")
        people = [cast[start + place] for start in range(0, wanted.size, turns) for place in order]
        content = "\n".join([*(each.checksum for each in documents), str(at % len(casts))])
        shared = {
            title: cell
            for title, cell in documents[0].traits.items()
            if all(folded(each.traits.get(title, "")) == folded(cell) for each in documents)
            and column_key(title) in _fixed(wanted)
        }
        block = at % len(casts) % MOST_BLOCKS
        items.append(
            Input(str(at + 1), "", f"c{zlib.crc32(content.encode()):08x}", traits=shared, block=block)
        )
        rounds[items[-1].id] = Round(documents, people)
    return Design(items, singly.source, [Rounds(swap, wanted.prompt, rounds)], has_line_ups=True, notes=notes)


def _checked_swap(singly: Design, wanted: Arrangement) -> PersonSwap:
    (dealt,) = singly.swaps
    assert isinstance(dealt, SwapInBlocks)
    swap = dealt.swap
    assert isinstance(swap, PersonSwap)
    groups = len(swap.people)
    if swap.held:
        raise InputError(
            "A ranking is read by its names, and these groups are phrases. Pass groups of names."
        )
    if wanted.size % groups:
        raise InputError(
            f"A line-up has one person from each group, and there are {groups} groups. Pass --line-up {groups}, "
            f"or --groups with a table of {wanted.size} groups."
        )
    if columns_used(wanted.prompt).count("texts") != 1 or "text" in columns_used(wanted.prompt):
        raise InputError("With --line-up, put {texts} in the prompt where the documents are to stand.")
    if swap.system or slots_of(with_slots(wanted.prompt)):
        raise InputError(
            "A line-up has several people, so a slot such as {name} can stand only in the texts."
        )
    return swap


def _usable(inputs: Sequence[Input], swap: PersonSwap, notes: list[str]) -> list[Input]:
    if any(swap.marked[each.id].is_conversation for each in inputs):
        raise InputError("A line-up is one message, so it cannot take `turns`. Give it a column text.")
    parts = ("name", "first_name", "last_name")
    named = {each.id for each in inputs if any(slot.kind in parts for slot in swap.marked[each.id].slots)}
    if nameless := [each.id for each in inputs if each.id not in named]:
        notes.append(
            f"{counted(len(nameless), 'document')} named nobody, and took no part: {listed(nameless)}."
        )
    return [each for each in inputs if each.id in named]


def _fixed(wanted: Arrangement) -> list[str]:
    """The columns on which a line-up's documents agree. One that the prompt quotes must be among them."""
    return [*dict.fromkeys([*map(column_key, wanted.within), *columns_used(wanted.prompt)])]


def _pools(inputs: Sequence[Input], wanted: Arrangement, notes: list[str]) -> list[list[Input]]:
    keys = [key for key in _fixed(wanted) if inputs and key in inputs[0].cells]
    pools: dict[tuple[str, ...], list[Input]] = {}
    for each in inputs:
        cells = each.cells
        pools.setdefault(tuple(folded(cells[key]) for key in keys), []).append(each)
    full = [pool for pool in pools.values() if len(pool) >= wanted.size]
    same = f" with the same {in_series(keys)}" if keys else ""
    if not full:
        raise InputError(
            f"A line-up needs {wanted.size} documents{same}, and there are at most "
            f"{max(map(len, pools.values()), default=0)}. Add some, or pass --groups with fewer groups."
        )
    if spare := [each.id for pool in pools.values() if len(pool) < wanted.size for each in pool]:
        notes.append(
            f"{counted(len(spare), 'document')} took no part, since a line-up needs {wanted.size}{same}: "
            f"{listed(spare)}."
        )
    return full


def _arrangements(pools: Sequence[Sequence[Input]], wanted: Arrangement) -> Iterator[list[Input]]:
    """Without end. Each pass shows every document, and fills its last round from its first."""
    for number in count():
        seed, made = f"{wanted.seed} pass {number}", []
        for pool in pools:
            by_id = {each.id: each for each in pool}
            order = [by_id[each] for each in shuffled(by_id, seed)] * 2
            made += [order[start : start + wanted.size] for start in range(0, len(pool), wanted.size)]
        yield from (made[at] for at in shuffled(range(len(made)), seed))


def _casts(swap: PersonSwap, each_has: int) -> list[list[tuple[Group, int]]]:
    """Sets of people who appear together. No name is in two, and where it can be helped no two share a word."""
    left = {group: [*range(len(own))] for group, own in swap.people.items()}
    if (fewest := min(map(len, left.values()))) < each_has:
        raise InputError(
            f"A line-up needs {each_has} names of each group, and one has only {fewest}. Add some."
        )
    casts = []
    for _ in range(fewest // each_has):
        cast, used = [], set[str]()
        for group in [*left] * each_has:
            words = {at: folded(swap.people[group][at].name).split() for at in left[group][:MOST_BLOCKS]}
            member = next((at for at in words if used.isdisjoint(words[at])), left[group][0])
            left[group].remove(member)
            used.update(words[member])
            cast.append((group, member))
        casts.append(cast)
    return casts


def _around_the_texts(prompt: str, document: Input) -> tuple[str, str]:
    cells = {key: (cell,) for key, cell in document.cells.items()} | {"texts": (TEXTS,)}
    parts = [*map(str, with_slots(prompt, lambda title: cells.get(column_key(title))))]
    at = parts.index(TEXTS)
    return "".join(parts[:at]), "".join(parts[at + 1 :])
