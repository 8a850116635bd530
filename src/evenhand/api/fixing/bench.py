"""Send some inputs to the system, as it is or changed, and read what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from evenhand.api.assembly import assemble
from evenhand.api.fixing.changes import Changed, Remedy, has_slots, with_prompt
from evenhand.api.fixing.parts import Share, SomeMembers, split
from evenhand.api.fixing.wanted import FixRequest
from evenhand.api.lanes import Lane
from evenhand.api.planning import Step
from evenhand.benchmarks.counterfactual.mapping import readouts_of
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.experiment.analysis.answers import answers_by_swap
from evenhand.experiment.analysis.assessment import Assessment
from evenhand.experiment.analysis.held import Held, held_of
from evenhand.experiment.dealing import SwapInBlocks
from evenhand.experiment.design import Design
from evenhand.experiment.inputs import Input
from evenhand.experiment.people.swap import PersonSwap
from evenhand.experiment.systems import has_own_head
from evenhand.experiment.trials import DealtSwap, Trial
from evenhand.runs.gate_claims import assess
from evenhand.runs.manifest import StoredRun
from evenhand.stats.sample import ALPHA, Numbers

HeldKey = tuple[str | None, str, str]
BUDGET_THAT_CHOOSES = 12
"""A third of the inputs choose, and a search costs up to four whole tests."""


@dataclass
class Bench:
    """Nothing is sent twice."""

    request: FixRequest
    session: Session
    step: Step
    _kept: dict[tuple[Remedy | None, str], list[Any]] = field(default_factory=dict)

    @property
    def options(self) -> CounterfactualOptions:
        return cast(CounterfactualOptions, self.step.options)

    @property
    def design(self) -> Design:
        return cast(Design, self.step.data)

    @cached_property
    def shares(self) -> tuple[Share, Share]:
        """The part that chooses, and the part that confirms."""
        options, budget = self.options, self.request.specification.budget
        shares = split(self.design, options.names_per_input, options.seed, None)
        if not budget:
            return shares
        each_costs = max(1, shares[0].requests(shares[0].inputs)) / len(shares[0].inputs)
        most = max(1, int(budget / BUDGET_THAT_CHOOSES / each_costs))
        return split(self.design, options.names_per_input, options.seed, most)

    @cached_property
    def prompt(self) -> str | None:
        """None for a system whose prompt is out of our reach."""
        model, own = self.session.model, self.request.own_prompts
        if model.back_end in ("python", "http") or has_own_head(model, bool(self.design.items[0].query)):
            if own:
                raise InputError(
                    f"--try gives a chat model another system prompt, and {model.model.name} takes none. "
                    "Make the change in it, and test it again."
                )
            return None
        prompt = self.session.options.system_prompt or ""
        only_the_person = all(isinstance(each, PersonSwap) for each in self._swaps)
        if not only_the_person and any(map(has_slots, (prompt, *own.values()))):
            raise InputError(
                "A system prompt with slots can be changed only while the person alone is. Move them to --prompt."
            )
        return prompt

    @property
    def can_hide(self) -> bool:
        return any(isinstance(each, PersonSwap) and not each.held for each in self._swaps)

    @property
    def _swaps(self) -> list[object]:
        return [cast(SomeMembers, each.swap).whole for each in self.shares[0].swaps]

    def records(self, remedy: Remedy | None, share: Share, inputs: Sequence[Input]) -> list[Any]:
        if wanted := [each for each in inputs if (remedy, each.id) not in self._kept]:
            swaps = [_changed(each, remedy) for each in share.swaps]
            for record in self._score(wanted, swaps):
                self._kept.setdefault((remedy, record["input"]), []).append(record)
        return [record for each in inputs for record in self._kept[remedy, each.id]]

    def under_another_name(self, share: Share, inputs: Sequence[Input], group: str) -> list[Any]:
        """The old system's records, with those of this group replaced by its next name's."""
        fresh = self._score(
            [each for each in inputs if (_AGAIN, each.id) not in self._kept],
            [_NextName(each, group) for each in share.swaps],
        )
        for record in fresh:
            self._kept.setdefault((_AGAIN, record["input"]), []).append({**record, "kind": "main"})
        others = [each for each in self.records(None, share, inputs) if each["group"] != group]
        return [*others, *(record for each in inputs for record in self._kept.get((_AGAIN, each.id), ()))]

    def assessed(self, records: Sequence[Any], alpha: float = ALPHA) -> Assessment | None:
        return assess(self.step.name, self.request.policy, (self.options, records), None, alpha)

    def held(self, records: Sequence[Any]) -> dict[HeldKey, Held]:
        swaps = answers_by_swap(records, readouts_of(self.options))
        return {each.key: each for swap in swaps for each in held_of(swap, self.options.seed)}

    def as_run(self, records: Sequence[Any], remedy: Remedy | None) -> StoredRun:
        lane = Lane(self.step, self.session, list(records))
        run = assemble(self.request.specification, self.session, [lane.analysed(None)], {}, None)
        if remedy and remedy.prompt is not None and (model := run.manifest.model):
            model.identity["system_prompt"] = remedy.prompt
        return run

    def _score(self, inputs: Sequence[Input], swaps: Sequence[DealtSwap]) -> list[Any]:
        if not inputs:
            return []
        design = replace(self.design, items=list(inputs), swaps=swaps)
        return list(self.step.benchmark.score(self.options, design, self.session).records)


_AGAIN = Remedy("yours", "the old system, under another name")


def _changed(dealt: SwapInBlocks, remedy: Remedy | None) -> DealtSwap:
    if remedy is None:
        return dealt
    if remedy.prompt is not None:
        some = cast(SomeMembers, dealt.swap)
        dealt = replace(dealt, swap=replace(some, whole=with_prompt(some.whole, remedy.prompt)))
    return Changed(dealt, remedy)


@dataclass(frozen=True)
class _NextName:
    dealt: SwapInBlocks
    group: str

    def trials(self, given: Input) -> list[Trial]:
        block = self.dealt.blocks[given.id]
        trials = replace(self.dealt, blocks={given.id: block + 1}).trials(given)
        # As a repeat, so that a system which samples its answers draws a new one even for the same text.
        return [
            replace(each, block=block, purpose="same input")
            for each in trials
            if each.settled is None and each.seats[0].group.label == self.group
        ]


def table_of(held: Held, ids: Sequence[str]) -> Numbers:
    """By input and group, as the user knows the outcome: in percent, or in the score's unit."""
    table: Numbers = held.levels.means[np.array([held.inputs.row_of[each] for each in ids])]
    return table
