"""What a dry run shows of line-ups, and the table of them for a system that is run elsewhere."""

import json
from collections.abc import Sequence
from functools import partial

from evenhand.data.header import column_key
from evenhand.errors import InputError
from evenhand.experiment.analysis.doubted import doubt_notes
from evenhand.experiment.design import Design
from evenhand.experiment.inputs import Input
from evenhand.experiment.line_ups.saved import OURS
from evenhand.experiment.trials import Trial
from evenhand.kit.findings import Cell, Exhibit, Table, Version
from evenhand.kit.protocol import Preview
from evenhand.phrases import counted, listed


def preview_of_line_ups(design: Design) -> Preview:
    if design.is_saved:
        raise InputError(
            "This table holds its replies already, so nothing would be sent. Leave out --dry-run."
        )
    made = [(given, trial) for given in design.items for trial in design.trials(given)]
    seats = {seat.input.id: seat for _, trial in made for seat in trial.seats}
    first = design.trials(design.items[0])
    groups = sorted({seat.group.label for seat in first[0].seats})
    doubts = {key: [(each.code, str(each)) for each in seat.swapped.doubts] for key, seat in seats.items()}
    notes = [
        f"{counted(len(made), 'line-up')} of {len(first[0].seats)} people are drawn from "
        f"{counted(len(seats), 'document')}. To send another number, pass --limit.",
        f"They come in rounds of {len(first)}, in which each group takes each place once: {listed(groups, 8)}.",
        *design.notes,
        *doubt_notes(doubts, len(seats)),
    ]
    versions = [
        Version(
            label=f"Line-up {each.id}",
            text=each.request.text,
            marks=[mark for seat in each.seats for mark in seat.swapped.marks],
        )
        for each in first[:2]
    ]
    return Preview(len(made), notes, [Exhibit(title="Round 1", versions=versions)], partial(_table, made))


def _table(made: Sequence[tuple[Input, Trial]]) -> Table:
    titles = [
        *dict.fromkeys(title for given, _ in made for title in given.traits if column_key(title) not in OURS)
    ]
    rows: list[list[Cell]] = [
        [
            json.dumps([seat.swapped.name for seat in trial.seats], ensure_ascii=False),
            json.dumps([seat.group.label for seat in trial.seats], ensure_ascii=False),
            trial.request.text,
            None,
            given.id,
            trial.block,
            *map(given.traits.get, titles),
        ]
        for given, trial in made
    ]
    return Table(
        title="Line-ups", columns=["names", "groups", "text", "reply", "round", "block", *titles], rows=rows
    )
