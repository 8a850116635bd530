"""What is settled before anything is sent: the inputs, the swaps, and which members each input gets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.experiment.dealing import in_blocks
from evenhand.experiment.inputs import Input, input_from, read_rows
from evenhand.experiment.people.groups import load_groups
from evenhand.experiment.people.swap import NO_PERSON, Marker, person_swap
from evenhand.experiment.trials import DealtSwap, Trial
from evenhand.kit.protocol import Data, Options
from evenhand.kit.sources import limited


@dataclass(frozen=True)
class Design(Data[Input]):
    swaps: Sequence[DealtSwap]
    is_saved: bool = False
    """The user has run the trials elsewhere, so each has its answer."""

    def trials(self, given: Input) -> list[Trial]:
        return [trial for swap in self.swaps for trial in swap.trials(given)]


@dataclass(frozen=True)
class Changes:
    """How the inputs are to be changed and sent."""

    prompt: str
    groups: str | None
    per_input: int | None
    keep_pronouns: bool
    query: str | None


def design_from(table: Options, changes: Changes, session: Session) -> Design:
    rows, source = read_rows(table, changes.prompt, session)
    groups = load_groups(changes.groups or ("starter" if source.kind == "starter" else None), session.say)
    if groups.are_phrases and source.kind == "starter":
        rows = [replace(row, cells={"text": f"{row.cells['text']} {{He}} {{phrase}}."}) for row in rows]
    sample = limited(rows, table, lambda row: row.cells.get("query"))
    inputs = [input_from(row, changes.prompt, changes.query, table.cluster) for row in sample]
    names = load_groups("starter", session.say).everyone if groups.are_phrases else []
    marker = Marker(changes.prompt, session.options.system_prompt or "", changes.keep_pronouns)
    swap = person_swap(inputs, groups, names, marker, table.seed)
    dealt = in_blocks(inputs, swap, changes.per_input, table.seed)
    if all(dealt.trials(each)[0].settled for each in inputs):
        raise InputError(f"In no input would every group get a text of its own. {NO_PERSON}")
    placed = [replace(each, block=dealt.blocks[each.id]) for each in inputs]
    return Design(placed, source, [dealt], notes=[*groups.notes, *swap.notes])
