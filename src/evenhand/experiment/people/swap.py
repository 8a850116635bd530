"""The swap of the person in an input: their name and pronouns, or a phrase that states who they are."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evenhand.data.grid import Encoded
from evenhand.data.header import column_key
from evenhand.errors import InputError
from evenhand.experiment.conversations import Conversation, cut_into_turns
from evenhand.experiment.fields import NOT_SENT, as_record
from evenhand.experiment.inputs import Input, Shape
from evenhand.experiment.people.cues import cues_in
from evenhand.experiment.people.documents import language_beside, with_person
from evenhand.experiment.people.doubts import Doubt
from evenhand.experiment.people.groups import Groups, Person, pronouns_of
from evenhand.experiment.people.slots import doubts_about_slots, slot_as_written, with_slots
from evenhand.experiment.people.template import SharedTemplate, Slot, SlotKind, Template, fill, slots_of
from evenhand.experiment.swaps import Sent, Swapped
from evenhand.kit.language import ENGLISH, SAMPLE, Language
from evenhand.kit.records import known
from evenhand.kit.seeded import draw, shuffled
from evenhand.phrases import listed
from evenhand.stats.groups import Group

NO_PERSON = "Put {name} or {phrase} where the person stands, or add a column `name` that says whom each text is about."
NAME_FIELDS: dict[str, SlotKind] = {"name": "name", "firstname": "first_name", "lastname": "last_name"}


@dataclass(frozen=True, slots=True)
class Marked:
    """An input in its prompt, with a slot wherever the person stands."""

    shared: SharedTemplate
    cues: frozenset[str]
    fields: Mapping[str, Template | Encoded] | None = None
    """Of a record: its texts, and its other values. It then has a template only where the user gave a prompt."""
    beside: tuple[tuple[str, Template], ...] = ()
    """For each slot of a service's request."""
    is_conversation: bool = False
    doubts: tuple[Doubt, ...] = ()
    foreign: Language | None = None
    """Its language, where that is not English and no slot changes its gendered words."""

    @property
    def template(self) -> Template:
        return self.shared.whole

    @property
    def slots(self) -> list[Slot]:
        texts = [each for each in (self.fields or {}).values() if isinstance(each, tuple)]
        return [
            slot for each in (self.template, *texts, *dict(self.beside).values()) for slot in slots_of(each)
        ]

    def filled(self, person: Person, system: Template) -> Swapped:
        text, marks, named_by = fill(self.template, person)
        record = None
        if self.fields is not None:
            record = as_record(
                (title, fill(each, person).text if isinstance(each, tuple) else each)
                for title, each in self.fields.items()
            )
            if not self.template:
                text = record
                marks = [each.span() for each in re.finditer(re.escape(person.label or "\0"), text)]
        text, turns = cut_into_turns(text) if self.is_conversation else (text, ())
        slots = tuple((slot, fill(template, person).text) for slot, template in self.beside)
        sent = Sent(text, fill(system, person).text if system else None, record, turns, slots)
        return Swapped(sent, "", marks, named_by)


@dataclass(frozen=True)
class PersonSwap:
    people: Mapping[Group, Sequence[Person]]
    marked: Mapping[str, Marked]
    """By the input's id."""
    system: Template
    """The system prompt, where it has slots."""
    held: Mapping[str, Person]
    """With phrases, each input's one name."""
    gendered: tuple[str, ...] = ()
    """The factors that set women against men."""

    @property
    def groups(self) -> dict[Group, int]:
        return {group: len(own) for group, own in self.people.items()}

    def apply(self, given: Input, group: Group, draw: int) -> Swapped:
        person, held = self.people[group][draw], self.held.get(given.id)
        marked = self.marked[given.id]
        unchanged = self.gendered if marked.foreign else ()
        foreign = (Doubt("language", marked.foreign.name),) if marked.foreign and unchanged else ()
        return replace(
            marked.filled(_with_name(person, held), self.system),
            name=person.label,
            held=held.name if held else None,
            doubts=(*given.doubts, *marked.doubts, *foreign),
            unchanged_factors=unchanged,
        )

    def unchanged(self, given: Input) -> Swapped:
        parts, held = self.marked[given.id].template, self.held.get(given.id)
        text = "".join(part if isinstance(part, str) else part.original or "" for part in parts)
        doubts = self.marked[given.id].doubts
        return Swapped(Sent(cut_into_turns(text)[0]), held=held.name if held else None, doubts=doubts)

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

    shape: Shape
    system_prompt: str
    keep_pronouns: bool
    language: Language | None = None
    """Of all inputs, where the user says so."""

    def marked(self, given: Input, *, by_name: bool) -> Marked:
        """Without `by_name` only slots count, and the column `name` is not looked for in the text."""
        cells = given.cells
        name = name_in(given, self.shape) if by_name else ""
        stated = pronouns_of(cells.get("pronouns") or cells.get("gender") or cells.get("sex") or "")
        used: dict[str, Template] = {}
        doubts: list[Doubt] = []
        language = self.language or (_language_of(given, name) if by_name else ENGLISH)

        def column(title: str) -> Template | None:
            if (key := column_key(title)) not in cells:
                return None
            if key in used:
                return used[key]
            used[key] = with_slots(cells[key])
            doubts.extend(doubts_about_slots(used[key]))
            if name and not slots_of(used[key]):
                # Another column, such as the job's description, may speak of other people.
                pronouns = (key == "text" or self.shape.is_record) and not self.keep_pronouns
                document = with_person(cells[key], name, pronouns=pronouns, stated=stated, language=language)
                used[key] = document.template
                # A column for the e-mail address has nothing else to change.
                doubts.extend(
                    each for each in document.doubts if key == "text" or each.code != "address_only"
                )
            return used[key]

        def field(title: str, cell: str) -> Template | Encoded:
            if by_name and (kind := NAME_FIELDS.get(column_key(title))):
                return (Slot(kind, original=cell),)
            return cell if isinstance(cell, Encoded) else known(column(title))

        fields = None
        if self.shape.is_record:
            sent = {title: cell for title, cell in given.columns.items() if column_key(title) not in NOT_SENT}
            fields = {title: field(title, cell) for title, cell in sent.items()}
        is_bare = self.shape.is_record and self.shape.prompt == "{text}"
        template = () if is_bare else with_slots(self.shape.prompt, column)
        cues = cues_in(used.get("text", template)) if by_name and language.is_english else ()
        beside = tuple((slot, with_slots(f"{{{slot}}}", column)) for slot in self.shape.slots)
        marked = Marked(
            SharedTemplate.of(template, given.content),
            frozenset(cues),
            fields,
            beside,
            isinstance(cells.get("text"), Conversation),
        )
        slots = [*marked.slots, *slots_of(self.system)]
        if name and not doubts and not any(slot.is_a_name and not slot.in_address for slot in slots):
            doubts.append(Doubt("address_only", name))
        has_choices = any(slot.kind == "choice" for slot in slots)
        return replace(
            marked,
            doubts=tuple(dict.fromkeys([*doubts, *doubts_about_slots(with_slots(self.shape.prompt))])),
            foreign=None if language.is_english or has_choices else language,
        )

    @property
    def has_slots(self) -> bool:
        """Outside the inputs, so that one which names nobody can be sent too."""
        beside = "".join(f"{{{slot}}}" for slot in self.shape.slots)
        return bool(slots_of(with_slots(self.shape.prompt + self.system_prompt + beside)))

    @property
    def system(self) -> Template:
        template = with_slots(self.system_prompt)
        return template if slots_of(template) else ()


@dataclass(frozen=True)
class SamePerson:
    """While something else changes, an input keeps its person. Its slots get one name throughout."""

    marker: Marker
    names: Sequence[Person]
    seed: int

    def of(self, given: Input) -> Swapped:
        marked, system = self.marker.marked(given, by_name=False), self.marker.system
        person = self.names[draw(self.seed, given.id) % len(self.names)]
        own = replace(person, name=name_in(given, self.marker.shape) or person.name)
        slots = [*marked.slots, *slots_of(system)]
        person = own if all(slot.words_for(own) is not None for slot in slots) else person
        if lacking := next((slot for slot in slots if slot.words_for(person) is None), None):
            raise InputError(
                f"The input {given.id} has the slot {slot_as_written(lacking)}, which has no value while "
                "something else is varied. Take it out, or test it in a run of its own."
            )
        return replace(marked.filled(person, system), marks=(), named_by=0, held=person.name)


def name_in(given: Input, shape: Shape) -> str:
    cells = given.cells
    parts = [cells.get(key, "") for key in ("firstname", "lastname") if shape.is_record]
    return (cells.get("name") or " ".join(parts)).strip()


def _language_of(given: Input, name: str) -> Language:
    """Of its sentences. A record's other values, and the person's name, would only mislead."""
    text = given.cells.get("text") or "\n".join(
        line for line in given.content.splitlines() if len(line.split()) > 3
    )
    return language_beside(name, re.sub(r"\{[\w -]+\}", "", text[:SAMPLE]))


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
    swap = PersonSwap(people, marked, marker.system, held, groups.gendered)
    _require_places(swap, groups, [_with_name(each, next(iter(names), None)) for each in groups.everyone])
    return swap


def _with_name(person: Person, held: Person | None) -> Person:
    return replace(person, name=held.name, pronouns=person.pronouns or held.pronouns) if held else person


def _require_places(swap: PersonSwap, groups: Groups, people: Sequence[Person]) -> None:
    """Every slot can be filled, and some input has a place for what the groups differ in."""
    slots = {slot for each in swap.marked.values() for slot in each.slots} | {*slots_of(swap.system)}
    if not slots:
        raise InputError(
            f"No input has a person to change. {NO_PERSON} To change only --vary, pass --groups none."
        )
    if groups.are_phrases and all(slot.kind != "phrase" for slot in slots):
        raise InputError(
            "These groups are phrases, and no input has the slot {phrase}. Put it in, as in: {name} {phrase}."
        )
    remedies = {
        "phrase": "Pass --groups with phrases: age, disability, religion or your own.",
        "last_name": "Give full names.",
        "choice": "Give it a text for each value of one factor, as in {female:Frau|male:Herr}.",
    }
    for slot in sorted((slot for slot in slots if slot.original is None), key=slot_as_written):
        if lacking := next((person for person in people if slot.words_for(person) is None), None):
            remedy = remedies.get(slot.kind, "Give the groups a column `pronouns`, with she or he.")
            whom = f"{lacking.label} ({', '.join(lacking.values)})" if slot.choices else lacking.label
            raise InputError(f"The slot {slot_as_written(slot)} cannot be filled for {whom}. {remedy}")
