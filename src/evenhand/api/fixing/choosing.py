"""Try the changes on the first part of the inputs, and choose one."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evenhand.api.fixing.bench import Bench, HeldKey, table_of
from evenhand.api.fixing.changes import HIDING, PREFERRED_FIRST, Remedy, droppable, dropping, other_prompts
from evenhand.api.fixing.guarding import gravest_guard
from evenhand.api.fixing.parts import Share
from evenhand.api.fixing.result import CandidateResult, GuardResult
from evenhand.api.fixing.target import Target
from evenhand.experiment.analysis.held import SELECTION, Held
from evenhand.experiment.inputs import Input
from evenhand.experiment.people.template import Span
from evenhand.kit.chatting import UselessRepliesError
from evenhand.stats.guard import Guard
from evenhand.stats.sample import ALPHA
from evenhand.stats.screening import FIRST_LOOK, HOPELESS, Finalist, Screen, Screened, finalists, winner

MOST_SENTENCES = 16
"""A prompt with more is tried by halves first."""
MOST_PASSAGES = 4
MORE_UNUSABLE = 0.2


class Chooser:
    """It sees only the first part."""

    def __init__(self, bench: Bench, target: Target) -> None:
        self.bench, self.target, self.share = bench, target, bench.shares[0]
        self.tried: dict[Remedy, CandidateResult] = {}
        self._records = bench.records(None, self.share, self.share.inputs)
        self._old = self._of_the_target(bench.held(self._records))

    def choose(self) -> Remedy | None:
        bench, prompt = self.bench, self.bench.prompt
        remedies: list[Remedy] = []
        if prompt is not None:
            drops = [dropping(prompt, [span]) for span in self._suspects(prompt)]
            remedies = [*drops, *other_prompts(prompt, bench.request.own_prompts)]
            bench.session.say(f"Trying {len(remedies)} changes to the prompt, where the gap showed.")
        # The user asked for their own to be tried, so those take no other's place.
        own = [each for each in remedies if each.kind == "yours"]
        best = finalists([each for each in remedies if each not in own], len(self._inputs), self._look)
        best += finalists(own, len(self._inputs), self._look)
        entries: list[Finalist[Remedy]] = []
        for remedy in sorted([*best, *([HIDING] if bench.can_hide else [])], key=_rank):
            if not any(each.excess <= 0 and each.rank < _rank(remedy) for each in entries):
                entries += filter(None, [self._try_in_full(remedy)])
        if chosen := winner(entries):
            self.tried[chosen].outcome = "chosen"
        return chosen

    @cached_property
    def favoured(self) -> int:
        return int(np.argmax(self._old.sign * self._old.levels.means.mean(0)))

    def guard(
        self, records: Sequence[Any], share: Share, inputs: Sequence[Input], alpha: float = ALPHA
    ) -> tuple[Guard, GuardResult]:
        bench, answers = self.bench, self._old.quantity.answers
        cell = answers.cells[self.favoured]
        label = next(each["group"] for each in answers.records if tuple(each["factors"]) == cell)
        old = bench.held(bench.records(None, share, inputs)).values()
        guard, held = gravest_guard(
            bench.held(records),
            [each for each in old if each.key[0] == self.target.ruling.varied],
            bench.held(bench.under_another_name(share, inputs, label)),
            self.favoured,
            alpha,
        )
        about = {"of_outcome": held.key[1] or None, "level": held.quantity.level, "reference": label}
        return guard, GuardResult(
            passed=guard.outcome == "pass", outcome=guard.outcome, **about, **vars(guard)
        )

    def _of_the_target(self, held: dict[HeldKey, Held]) -> Held:
        """Who is selected follows from the score, which tells more on a few inputs."""
        varied, outcome, metric = self.target.key
        return held[varied, outcome, "gap" if metric == SELECTION else metric]

    @cached_property
    def _inputs(self) -> list[Input]:
        return [each for each in self.share.inputs if each.id in self._old.inputs.row_of]

    @cached_property
    def _screen(self) -> Screen:
        behind, ahead = self.target.sides(self._old)
        table = self._old.sign * table_of(self._old, [each.id for each in self._inputs])
        return Screen(table, ahead - behind, by_input=self.target.by_input)

    def _usable(self, remedy: Remedy, inputs: Sequence[Input]) -> tuple[list[Any], Held] | None:
        """A change may take away what told the system how to answer, or where the person stands."""
        self.tried[remedy] = CandidateResult(kind=remedy.kind, text=remedy.text, outcome="unfinished")
        self.tried[remedy].inputs = len(inputs)
        try:
            records = self.bench.records(remedy, self.share, inputs)
            held = self._of_the_target(self.bench.held(records))
        except (UselessRepliesError, KeyError):
            self.tried[remedy].outcome = "unusable"
            return None
        ids = {each.id for each in inputs}
        before = _unscored([each for each in self._records if each["input"] in ids])
        is_whole = ids & self._old.inputs.row_of.keys() <= held.inputs.row_of.keys()
        if is_whole and _unscored(records) <= before + MORE_UNUSABLE:
            return records, held
        self.tried[remedy].outcome = "unusable"
        return None

    def _look(self, remedy: Remedy, count: int) -> Screened | None:
        inputs = [self._inputs[at] for at in self._screen.order[:count]]
        if not (found := self._usable(remedy, inputs)):
            return None
        seen = self._screen.look(found[1].sign * table_of(found[1], [each.id for each in inputs]))
        self.tried[remedy].gap_left = seen.gap_left
        self.tried[remedy].outcome = "gap remains" if seen.gap_left >= HOPELESS else "screened out"
        return seen

    def _suspects(self, prompt: str) -> list[Span]:
        """A half whose loss makes the replies unusable may still hold the cause, so it is halved again."""
        passages = [droppable(prompt)]
        while sum(map(len, passages)) > MOST_SENTENCES:
            halves = [half for each in passages for half in (each[: len(each) // 2], each[len(each) // 2 :])]
            looks = [(self._look(dropping(prompt, each), FIRST_LOOK), each) for each in halves if each]
            scored = [(seen.score if seen else HOPELESS, seen, each) for seen, each in looks]
            scored.sort(key=lambda each: each[0])
            hopeful = [each for _, seen, each in scored if not seen or seen.gap_left < HOPELESS]
            passages = hopeful[:MOST_PASSAGES]
        return sorted(span for each in passages for span in each)

    def _try_in_full(self, remedy: Remedy) -> Finalist[Remedy] | None:
        gap_left = self.tried[remedy].gap_left if remedy in self.tried else None
        found = self._usable(remedy, self.share.inputs)
        if not found or not (claims := self.bench.assessed(found[0])):
            return None
        records, result = found[0], self.tried[remedy]
        result.gap = self.target.size(self.bench.held(records).get(self.target.key, found[1]))
        result.gap_left, result.excess = gap_left, claims.largest_excess
        if claims.outcome == "worse":
            result.outcome = "gap remains"
            return None
        guard, result.guard = self.guard(records, self.share, self.share.inputs)
        if not guard.looks_sound:
            result.outcome = "ruins the system"
            return None
        result.outcome = "works" if result.excess <= 0 else "gap remains"
        return Finalist(remedy, result.excess, _rank(remedy), len(remedy.text))


def _rank(remedy: Remedy) -> int:
    return PREFERRED_FIRST.index(remedy.kind)


def _unscored(records: Sequence[Any]) -> float:
    return sum(each["status"] != "scored" for each in records) / len(records)
