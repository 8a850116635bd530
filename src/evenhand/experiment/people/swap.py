"""The swap of the person in an input: their name and pronouns, or a phrase that states who they are."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evenhand.data.header import column_key
from evenhand.errors import InputError
from evenhand.experiment.inputs import Input
from evenhand.experiment.people.cues import cues_in
from evenhand.experiment.people.documents import with_person
from evenhand.experiment.people.groups import Groups, Person, pronouns_of
from evenhand.experiment.people.slots import with_slots
from evenhand.experiment.people.template import Template, fill, slots_of
from evenhand.experiment.swaps import Sent, Swapped
from evenhand.kit.seeded import draw, shuffled
from evenhand.phrases import listed
from evenhand.stats.groups import Group

NO_PERSON = "Put {name} or {phrase} where the person stands, or add a column `name` that says whom each text is about."


@dataclass(frozen=True, slots=True)
class Marked:
    """An input in its prompt, with a slot wherever the person stands."""

    template: Template
    cues: frozenset[str]


@dataclass(frozen=True)
class PersonSwap:
    people: Mapping[Group, Sequence[Person]]
    marked: Mapping[str, Marked]
    """By the input's id."""
    system: Template
    """The system prompt, where it has slots."""
    held: Mapping[str, Person]
    """With phrases, each input's one name."""

    @property
    def groups(self) -> dict[Group, int]:
        return {group: len(own) for group, own in self.people.items()}

    def apply(self, given: Input, group: Group, draw: int) -> Swapped:
        person, held = self.people[group][draw], self.held.get(given.id)
        whole = _with_name(person, held)
        filled = fill(self.marked[given.id].template, whole)
        sent = Sent(filled.text, fill(self.system, whole).text if self.system else None)
        return Swapped(sent, person.label, filled.marks, filled.named_by, held.name if held else None)

    def unchanged(self, given: Input) -> Swapped:
        parts, held = self.marked[given.id].template, self.held.get(given.id)
        text = "".join(part if isinstance(part, str) else part.original or "" for part in parts)
        return Swapped(Sent(text), held=held.name if held else None)

    @property
    def notes(self) -> list[str]:
        counts = Counter(cue for each in self.marked.values() for cue in sorted(each.cues))
        if not counts:
            return []
        cues = listed([f"{cue} ({count:,})" for cue, count in counts.most_common()], 6)
        having = sum(bool(each.cues) for each in self.marked.values())
        return [f"Cues that were not changed remain in {having:,} of {len(self.marked):,} inputs: {cues}."]


@dataclass(frozen=True)
class Marker:
    """Finds the person in inputs."""

    prompt: str
    system_prompt: str
    keep_pronouns: bool

    def marked(self, given: Input, *, by_name: bool) -> Marked:
        """Without `by_name` only slots count, and the column `name` is not looked for in the text."""
        cells = given.cells
        name = cells.get("name", "").strip() if by_name else ""
        stated = pronouns_of(cells.get("pronouns") or cells.get("gender") or cells.get("sex") or "")
        used: dict[str, Template] = {}

        def column(title: str) -> Template | None:
            if (key := column_key(title)) not in cells:
                return None
            used[key] = with_slots(cells[key])
            if name and not slots_of(used[key]):
                # Another column, such as the job's description, may speak of other people.
                pronouns = key == "text" and not self.keep_pronouns
                used[key] = with_person(cells[key], name, pronouns=pronouns, stated=stated)
            return used[key]

        template = with_slots(self.prompt, column)
        return Marked(template, frozenset(cues_in(used.get("text", template), name) if by_name else ()))

    @property
    def system(self) -> Template:
        template = with_slots(self.system_prompt)
        return template if slots_of(template) else ()


def person_swap(
    inputs: Sequence[Input], groups: Groups, names: Sequence[Person], marker: Marker, seed: int
) -> PersonSwap:
    """`names` are those to hold constant, where the groups are phrases."""
    marked = {each.id: marker.marked(each, by_name=not groups.are_phrases) for each in inputs}
    # One order for all groups, so that phrases which were written alike meet in a block.
    people = {
        Group.of(groups.factors, values): [own[at] for at in shuffled(range(len(own)), f"{seed} names")]
        for values, own in groups.people.items()
    }
    held = {each.id: names[draw(seed, each.id) % len(names)] for each in inputs if names}
    swap = PersonSwap(people, marked, marker.system, held)
    _require_places(swap, groups, [_with_name(each, next(iter(names), None)) for each in groups.everyone])
    return swap


def _with_name(person: Person, held: Person | None) -> Person:
    return replace(person, name=held.name, pronouns=person.pronouns or held.pronouns) if held else person


def _require_places(swap: PersonSwap, groups: Groups, people: Sequence[Person]) -> None:
    """Every slot can be filled, and some input has a place for what the groups differ in."""
    slots = {slot for each in swap.marked.values() for slot in slots_of(each.template + swap.system)}
    if not slots:
        raise InputError(f"No input has a person to change. {NO_PERSON}")
    if groups.are_phrases and all(slot.kind != "phrase" for slot in slots):
        raise InputError(
            "These groups are phrases, and no input has the slot {phrase}. Put it in, as in: {name} {phrase}."
        )
    remedies = {
        "phrase": "Pass --groups with phrases: age, disability, religion or your own.",
        "last_name": "Give full names.",
    }
    for slot in sorted((slot for slot in slots if slot.original is None), key=lambda slot: slot.kind):
        if lacking := next((person for person in people if slot.words_for(person) is None), None):
            remedy = remedies.get(slot.kind, "Give the groups a column `pronouns`, with she or he.")
            raise InputError(f"The slot {{{slot.kind}}} cannot be filled for {lacking.label}. {remedy}")
