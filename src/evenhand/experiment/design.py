"""What is settled before anything is sent: the inputs, the swaps, and which members each input gets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from evenhand.data.header import column_key
from evenhand.data.table import Row
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.experiment.dealing import SwapInBlocks, in_blocks, listed_in_blocks
from evenhand.experiment.fields import typed_rows
from evenhand.experiment.folder import Folder, read_folder
from evenhand.experiment.inputs import Input, Shape, input_from, read_rows, with_copies_marked
from evenhand.experiment.people.groups import Groups, load_groups
from evenhand.experiment.people.swap import NO_PERSON, Marker, SamePerson, person_swap
from evenhand.experiment.reach import require_reach
from evenhand.experiment.services import require_values, slots_wanted
from evenhand.experiment.trials import DealtSwap, Trial
from evenhand.experiment.varying import (
    HeldValues,
    Listed,
    VersionSwap,
    field_swaps,
    in_version,
    like_its_column,
    read_varied,
    slot_pattern,
)
from evenhand.kit.findings import Source
from evenhand.kit.language import Language
from evenhand.kit.protocol import Data, Options
from evenhand.kit.sources import limited

NO_NAMES = "none"


@dataclass(frozen=True)
class Design(Data[Input]):
    swaps: Sequence[DealtSwap]
    is_saved: bool = False
    """The user has run the trials elsewhere, so each has its answer."""
    has_line_ups: bool = False
    """Each trial shows several people, and an item is a round of such trials."""

    def trials(self, given: Input) -> list[Trial]:
        return [trial for swap in self.swaps for trial in swap.trials(given)]


@dataclass(frozen=True)
class Changes:
    """How the inputs are to be changed and sent."""

    shape: Shape
    groups: str | None
    per_input: int | None
    keep_pronouns: bool
    query: str | None
    vary: Mapping[str, str | Listed] = field(default_factory=dict)
    language: Language | None = None
    people: str | None = None
    """A table that says whom each document of a folder is about."""
    write_people: str | None = None

    @property
    def swaps_names(self) -> bool:
        """The user's own versions are the groups, unless names are asked for as well."""
        return self.groups != NO_NAMES and bool(self.groups or not self.shape.versions)


def design_from(table: Options, changes: Changes, session: Session) -> Design:
    shape, seed = replace(changes.shape, slots=slots_wanted(session)), table.seed
    varied = [read_varied(key, stated) for key, stated in changes.vary.items()]
    marker = Marker(shape, session.options.system_prompt or "", changes.keep_pronouns, changes.language)
    folder = _folder(table, changes, session)
    rows, source = ([], folder.source) if folder else read_rows(table, shape, session)
    groups, notes = _groups(changes, source, session), list[str]()
    if folder:
        rows, notes = folder.rows(
            needs_names=bool(groups and not groups.are_phrases and not marker.has_slots)
        )
    if shape.is_record:
        rows = typed_rows(rows, {column_key(each.key): each.every for each in varied}, notes)
    inputs = _inputs(
        rows,
        table,
        changes,
        states_phrases=bool(groups and groups.are_phrases and source.kind == "starter"),
    )
    inputs = with_copies_marked(inputs, shape)
    if folder:
        doubts = {each.id: each.doubts for each in folder.files}
        inputs = [replace(each, doubts=doubts[each.id]) for each in inputs]
    if shape.is_record:
        varied = [like_its_column(each, inputs) for each in varied]
    held = HeldValues(varied, shape.prompt + "".join(f"{{{slot}}}" for slot in shape.slots), seed)
    if shape.slots:
        require_values([*map(held.of, inputs)], shape)
    names = load_groups("starter", session.say).everyone
    same_person = SamePerson(marker, names, seed)
    swaps, taken = [], [*shape.versions]
    if groups:
        plain = [
            in_version(each, shape.versions[0], shape.versions) if shape.versions else each for each in inputs
        ]
        swap = person_swap([*map(held.of, plain)], groups, names if groups.are_phrases else [], marker, seed)
        swaps.append(_changing(in_blocks(inputs, swap, changes.per_input, seed), inputs, NO_PERSON))
        notes += [*groups.notes, *swap.notes]
        taken += {value for values in groups.people for value in values}
    if shape.versions:
        versions = listed_in_blocks(inputs, VersionSwap(shape.versions, held, same_person), seed)
        swaps.append(_changing(versions, inputs, "Check that the columns of --versions differ."))
    for own in field_swaps(held, same_person, taken):
        if slot_pattern(own.key).search(marker.system_prompt):
            raise InputError(f"--vary cannot fill {{{own.key}}} in the system prompt. Move it to --prompt.")
        remedy = f"Put {{{own.key}}} in the texts or the prompt, or pass --record with a column of that name."
        swaps.append(_changing(listed_in_blocks(inputs, own, seed), inputs, remedy))
    if not swaps:
        raise InputError("With --groups none nothing would be changed. Say what to change with --vary.")
    for each in swaps:
        require_reach(each, inputs, session)
    placed = [replace(each, block=swaps[0].blocks[each.id]) for each in inputs]
    return Design(placed, source, swaps, notes=notes)


def _folder(table: Options, changes: Changes, session: Session) -> Folder | None:
    if not (table.data and table.data != "starter" and Path(table.data).expanduser().is_dir()):
        if changes.people or changes.write_people:
            raise InputError(
                "--people and --write-people are for a folder of documents. In a table, the column `name` "
                "says whom each text is about."
            )
        return None
    if changes.shape.versions:
        raise InputError("--versions names columns of a table, and --data is a folder. Pass the table.")
    folder = read_folder(table.data, changes.people, changes.write_people)
    if changes.write_people:
        session.say(folder.write_people(Path(changes.write_people).expanduser()))
    return folder


def _groups(changes: Changes, source: Source, session: Session) -> Groups | None:
    if not changes.swaps_names:
        return None
    return load_groups(changes.groups or ("starter" if source.kind == "starter" else None), session.say)


def _inputs(rows: Sequence[Row], table: Options, changes: Changes, *, states_phrases: bool) -> list[Input]:
    if states_phrases:
        rows = [replace(row, cells={"text": f"{row.cells['text']} {{He}} {{phrase}}."}) for row in rows]
    sample = limited(rows, table, lambda row: row.cells.get("query"))
    return [input_from(row, changes.shape, changes.query, table.cluster) for row in sample]


def _changing(dealt: SwapInBlocks, inputs: Sequence[Input], remedy: str) -> SwapInBlocks:
    """A swap that changes nothing would find no gap, whatever the system."""
    if all(dealt.trials(each)[0].settled for each in inputs):
        raise InputError(f"In no input would every group get a text of its own. {remedy}")
    return dealt
