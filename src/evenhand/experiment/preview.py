"""What a dry run shows, and the table of changed inputs for a system that is run elsewhere."""

import json
import math
from collections.abc import Sequence
from functools import partial
from itertools import islice

from evenhand.data.header import column_key
from evenhand.errors import InputError
from evenhand.experiment.analysis.answers import TOO_FEW_BLOCKS
from evenhand.experiment.analysis.doubted import doubt_notes
from evenhand.experiment.design import Design
from evenhand.experiment.saved import FURTHER
from evenhand.experiment.trials import Trial
from evenhand.kit.findings import Cell, Exhibit, Table, Version
from evenhand.kit.protocol import Preview
from evenhand.phrases import listed
from evenhand.stats.blocks import can_be_shuffled, least_gap
from evenhand.stats.estimate import MIN_ITEMS
from evenhand.stats.groups import Group

SHOWN = 3
TURNING = 0.25
"""The share of decisions that is taken to differ between two names, before any is seen."""


def preview_of(design: Design) -> Preview:
    if design.is_saved:
        raise InputError(
            "This table holds its replies already, so nothing would be sent. Leave out --dry-run."
        )
    made = {each.id: [trial for trial in design.trials(each) if not trial.settled] for each in design.items}
    sent = {given: own for given, own in made.items() if own}
    trials = [trial for own in sent.values() for trial in own]
    groups = _groups(trials)
    notes = [
        f"Each of {len(sent):,} inputs is tried with {len(groups)} groups: "
        f"{listed([each.label for each in groups], 8)}.",
        *design.notes,
    ]
    doubts = {
        given: [(each.code, str(each)) for each in own[0].seats[0].swapped.doubts]
        for given, own in sent.items()
    }
    notes += doubt_notes(doubts, len(sent))
    notes += islice((f"Input {given}: {own[0][1]}" for given, own in doubts.items() if own), SHOWN)
    if repeats := len(trials) - len(_main(trials)):
        notes.append(
            f"{repeats:,} of the requests try an input again, to see how consistent the answers are."
        )
    if idle := [given for given in made if given not in sent]:
        notes.append(f"Nothing would change in {len(idle):,} more: {listed(idle)}.")
    swaps = _by_swap(trials)
    if len(sent) >= MIN_ITEMS and all(
        can_be_shuffled(len({each.block for each in own}), len(_groups(own))) for own in swaps
    ):
        notes.append(_least_gaps(swaps))
    else:
        notes.append(TOO_FEW_BLOCKS)
    exhibits = [
        Exhibit(title=f"Input {given}", versions=[_version(own[0]), _version(own[-1])])
        for given, every in islice(sent.items(), SHOWN)
        for own in _by_swap(every)
    ]
    return Preview(len(trials), notes, exhibits, partial(_table, trials))


def _main(trials: Sequence[Trial]) -> list[Trial]:
    return [each for each in trials if each.purpose == "main"]


def _groups(trials: Sequence[Trial]) -> list[Group]:
    return list(dict.fromkeys(seat.group for trial in trials for seat in trial.seats))


def _by_swap(trials: Sequence[Trial]) -> list[list[Trial]]:
    """Without the repeats."""
    swaps: dict[str | None, list[Trial]] = {}
    for each in _main(trials):
        swaps.setdefault(each.seats[0].swapped.varied, []).append(each)
    return [*swaps.values()]


def _least_gaps(swaps: Sequence[Sequence[Trial]]) -> str:
    gaps = []
    for own in swaps:
        groups = _groups(own)
        levels = [len(set(values)) for values in zip(*(each.values for each in groups), strict=True)]
        levels += [len(groups)] if len(levels) > 1 else []
        answers, noise, contrasts = len(own) // len(groups), math.sqrt(TURNING / 2), sum(levels) * len(swaps)
        gaps += [
            100 * least_gap(answers, len(groups), len(groups) // count, contrasts, noise)
            for count in levels
            if count > 1
        ]
    return (
        f"If the groups' results differ by about {max(gaps):.0f} percentage points or more, this many inputs "
        "should be enough to show it. A smaller gap may be missed."
    )


def _version(trial: Trial) -> Version:
    (seat,) = trial.seats
    text, marks = trial.request.text, list(seat.swapped.marks)
    for slot, words in trial.request.slots:
        text += f"\n{{{slot}}}: {words}"
        if words and words in seat.swapped.name:
            marks.append((len(text) - len(words), len(text)))
    return Version(label=seat.group.label, text=text, marks=marks)


def _table(trials: Sequence[Trial]) -> Table:
    factors = dict.fromkeys(factor for each in _groups(trials) for factor in each.factors)
    first = trials[0].seats[0].swapped
    person = "name" if first.held is None else "phrase"
    if taken := {*map(column_key, factors)} & {"input", person, "reply", *FURTHER}:
        raise InputError(
            f"The table of inputs has a column {min(taken)} of its own. Rename that factor or field."
        )
    # They come back with the replies, so that a gap can be placed by them.
    ours = {"input", "phrase", "reply", *map(column_key, ("system_prompt", *FURTHER))}
    ours |= {*map(column_key, factors)}
    titles = dict.fromkeys(title for trial in trials for title in trial.seats[0].input.traits)
    traits = [title for title in titles if column_key(title) not in ours]
    rows: list[dict[str, Cell]] = [
        {
            "input": seat.input.id,
            **factors | dict(seat.group.pairs),
            person: seat.swapped.name,
            "system_prompt": trial.request.system_prompt,
            "query": seat.input.query,
            "text": trial.request.text,
            "turns": json.dumps(trial.request.turns, ensure_ascii=False) if trial.request.turns else None,
            "reply": None,
            "expected": seat.input.expected,
            "kind": trial.purpose,
            "varied": seat.swapped.varied,
            "block": trial.block,
            "total": len(trials),
            "input_checksum": seat.input.checksum,
            **{title: seat.input.traits.get(title) for title in traits},
        }
        for trial in trials
        for seat in trial.seats
    ]
    columns = [name for name in rows[0] if name in ("reply", "block") or any(row[name] for row in rows)]
    return Table(title="Inputs", columns=columns, rows=[[row[name] for name in columns] for row in rows])
