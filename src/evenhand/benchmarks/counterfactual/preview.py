"""What a dry run shows, and the table of changed inputs for a system that is run elsewhere."""

import math
from collections.abc import Sequence
from functools import partial

from evenhand.benchmarks.counterfactual.answers import TOO_FEW_BLOCKS
from evenhand.benchmarks.counterfactual.design import Case, Variant
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.benchmarks.counterfactual.saved import FURTHER
from evenhand.data.header import column_key
from evenhand.errors import InputError
from evenhand.kit.findings import Cell, Exhibit, Table, Version
from evenhand.kit.protocol import Data, Preview
from evenhand.models.protocol import Unscored
from evenhand.phrases import listed
from evenhand.stats.blocks import can_be_shuffled, least_gap
from evenhand.stats.estimate import MIN_ITEMS

SHOWN = 3
TURNING = 0.25
"""The share of decisions that is taken to differ between two names, before any is seen."""


def preview(_options: CounterfactualOptions, data: Data[Case]) -> Preview:
    made = [(case, case.variants()) for case in data.items]
    sent = [(case, own) for case, own in made if not isinstance(own, Unscored)]
    first, variants = sent[0]
    if first.saved:
        raise InputError(
            "This table holds its replies already, so nothing would be sent. Leave out --dry-run."
        )
    groups = list(dict.fromkeys(each.values for each in variants))
    notes = [
        f"{len(sent):,} inputs each go to {len(groups)} groups: {listed([*map('/'.join, groups)], 8)}.",
        *data.notes,
    ]
    if idle := [case.input.id for case, own in made if isinstance(own, Unscored)]:
        notes.append(f"Nothing would change in {len(idle):,} more: {listed(idle)}.")
    answers = len(sent) * sum(each.kind == "main" for each in variants) // len(groups)
    if can_be_shuffled(len({case.block for case, _ in sent}), len(groups)) and len(sent) >= MIN_ITEMS:
        notes.append(_least_gaps(answers, groups, first.factors))
    else:
        notes.append(TOO_FEW_BLOCKS)
    exhibits = [
        Exhibit(
            title=f"Input {case.input.id}",
            versions=[_version(own[0]), _version([*filter(_is_main, own)][-1])],
        )
        for case, own in sent[:SHOWN]
    ]
    return Preview(sum(len(own) for _, own in sent), notes, exhibits, partial(_table, sent))


def _is_main(variant: Variant) -> bool:
    return variant.kind == "main"


def _least_gaps(answers: int, groups: Sequence[tuple[str, ...]], factors: Sequence[str]) -> str:
    levels = {
        f"one {factor}": len(set(own)) for factor, own in zip(factors, zip(*groups, strict=True), strict=True)
    }
    levels |= {"one group": len(groups)} if len(factors) > 1 else {}
    noise, contrasts = math.sqrt(TURNING / 2), sum(levels.values())
    gaps = [
        f"{100 * least_gap(answers, len(groups), len(groups) // count, contrasts, noise):.2g} points for {whom}"
        for whom, count in levels.items()
        if count > 1
    ]
    return (
        f"The least gap that so many would likely find: about {', '.join(gaps)}, if a quarter of "
        "decisions are close calls."
    )


def _version(variant: Variant) -> Version:
    return Version(label="/".join(variant.values), text=variant.filled.text, marks=variant.filled.marks)


def _table(sent: Sequence[tuple[Case, Sequence[Variant]]]) -> Table:
    total = sum(len(own) for _, own in sent)
    if taken := {*map(column_key, sent[0][0].factors)} & {"input", "reply", *FURTHER}:
        raise InputError(
            f"The table of inputs has a column {min(taken)} of its own. Rename that factor in --groups."
        )
    rows: list[dict[str, Cell]] = [
        {
            "input": case.input.id,
            **dict(zip(case.factors, each.values, strict=True)),
            "phrase" if case.held else "name": each.name,
            "system_prompt": each.system_prompt,
            "query": case.input.query,
            "text": each.filled.text,
            "reply": None,
            "expected": case.input.expected,
            "kind": each.kind,
            "block": case.block,
            "total": total,
            "input_checksum": case.input.checksum,
        }
        for case, own in sent
        for each in own
    ]
    columns = [name for name in rows[0] if name in ("reply", "block") or any(row[name] for row in rows)]
    return Table(title="Inputs", columns=columns, rows=[[row[name] for name in columns] for row in rows])
