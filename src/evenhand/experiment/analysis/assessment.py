"""Hold a run's records to all the claims of a pass: for every swap, readout and pair of groups."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evenhand.data.header import column_key
from evenhand.errors import InputError
from evenhand.experiment.analysis.answers import answers_by_swap
from evenhand.experiment.analysis.cancelling import MAY_CANCEL, repeats_cancel
from evenhand.experiment.analysis.held import Held, OwnLimit, as_baseline, held_of
from evenhand.experiment.analysis.rulings import ClaimScope, Ruling, rulings_of, slice_ruling
from evenhand.experiment.analysis.where import placed_gaps, sliced_gaps, values_in
from evenhand.experiment.inputs import Input, by_key
from evenhand.experiment.readouts import Readout
from evenhand.experiment.records import SeatRecord
from evenhand.kit.findings import Findings
from evenhand.phrases import listed
from evenhand.stats import claim_tests
from evenhand.stats.claim_tests import ClaimOutcome, Evidence, alpha_of_each, standing_of
from evenhand.stats.claims import FOUR_FIFTHS, Limits, gap_claims
from evenhand.stats.further import further_inputs, with_many_names
from evenhand.stats.objections import Reason
from evenhand.stats.sample import ALPHA
from evenhand.stats.slices import Members

MOST_WITHIN = 50
FAR_OFF_INPUTS, FAR_OFF_GROWTH = 10_000, 100
"""A forecast beyond both only reflects that a small run cannot place the gap."""


@dataclass(frozen=True)
class Observations:
    """A run's records, or any part of them, with how they were read."""

    records: Sequence[SeatRecord]
    readouts: Sequence[Readout]
    seed: int = 0

    def held(self) -> list[list[Held]]:
        """By swap."""
        return [[*held_of(swap, self.seed)] for swap in answers_by_swap(self.records, self.readouts)]


def _nothing_stated(_metric: str) -> OwnLimit:
    return OwnLimit()


@dataclass(frozen=True)
class Demands:
    """What a pass asks beyond the readouts' own limits."""

    within: Sequence[str] = ()
    max_gap: float | None = None
    """In points. It holds outright, whatever the baseline does."""
    ratio: float = FOUR_FIFTHS
    loose_intersections: bool = False
    stated: Callable[[str], OwnLimit] = _nothing_stated
    """The policy's limits for a metric."""
    alpha: float = ALPHA


class Assessment:
    """`outcome` is the claims' answer, and `rulings` say why. It sends nothing."""

    def __init__(
        self, run: Observations, baseline: Observations | None = None, demands: Demands | None = None
    ) -> None:
        self.demands = demands = demands or Demands()
        self.swaps = [
            [replace(each, stated=demands.stated(each.quantity.gap)) for each in swap] for swap in run.held()
        ]
        old = {each.key: each for swap in (baseline.held() if baseline else ()) for each in swap}
        self._old = old
        self.parts = [
            part
            for swap in self.swaps
            for each in swap
            for part in self._on_each_scale(each, old.get(each.key))
        ]

    @property
    def evidence(self) -> list[Evidence]:
        return [each for part in self.parts for each in part.evidence]

    @property
    def inputs(self) -> int:
        """Copies count once."""
        return max((len(part.held.inputs) for part in self.parts), default=0)

    @property
    def unit(self) -> str:
        """What `more_inputs` counts."""
        return self.parts[0].held.quantity.answers.unit

    @property
    def largest_excess(self) -> float:
        """The largest mean term less its limit, where 0.01 is a point. Lower is better."""
        return claim_tests.largest_excess(self.evidence)

    @property
    def is_unchanged(self) -> bool:
        """The baseline has the same inputs, and the same outcome on each."""
        return all(
            part.base_levels is not None
            and len(self._old[part.held.key].inputs) == len(part.levels)
            and all(
                np.array_equal(getattr(part.levels, table), getattr(part.base_levels, table))
                for table in ("value", "low", "high")
            )
            for part in self.parts
            if part.where is None
        )

    @cached_property
    def of_the_claims(self) -> ClaimOutcome:
        """Before any slice is looked at."""
        standing = standing_of(self.evidence, self.demands.alpha)
        if self.untested and not any(each.standing == "worse" for each in self.rulings):
            return "cannot tell"
        return "cannot tell" if self.objection else standing

    @cached_property
    def untested(self) -> dict[str, Reason]:
        """Groups that can neither pass nor fail. The others can still fail."""
        answers = (part.held.quantity.answers for part in self.parts)
        return {label: why for each in answers for label, why in each.untested.items()}

    @cached_property
    def objection(self) -> str | None:
        """Why it cannot pass, whatever the claims show."""
        found = (part.held.quantity.answers.objection for part in self.parts)
        if reason := next(filter(None, found), None):
            return reason.sentence
        may_cancel = any(part.base is None and repeats_cancel(part) for part in self.parts)
        return (
            MAY_CANCEL if may_cancel and standing_of(self.evidence, self.demands.alpha) != "worse" else None
        )

    @cached_property
    def outcome(self) -> ClaimOutcome:
        found = {self.of_the_claims}
        if self.of_the_claims != "worse":
            found |= {each.standing for each in self.of_slices}
        return "worse" if "worse" in found else "pass" if found == {"pass"} else "cannot tell"

    @cached_property
    def rulings(self) -> list[Ruling]:
        """For each group and kind of claim, the one that is nearest to failing."""
        alpha = alpha_of_each(self.evidence, self.demands.alpha)
        found = (each for part in self.parts for each in rulings_of(part, alpha))
        return [each for each in found if each.group not in self.untested]

    @cached_property
    def of_slices(self) -> list[Ruling]:
        """For the slices in which a gap sits. One that is under the limit there passes."""
        found = [each for swap in self.swaps for each in sliced_gaps(swap, len(self.swaps))]
        wholes = [part for part in self.parts if part.where is None and not part.is_ceiling]
        return [
            slice_ruling(each, part)
            for each in found
            for part in wholes
            if part.held.quantity is each.held.quantity and not self.untested
        ]

    @cached_property
    def more_inputs(self) -> int | None:
        """About how many more would settle it. None where it is settled, needs names, or no number can be given."""
        more = self._further if self._is_open and not self.needs_names else None
        if not more or more > max(FAR_OFF_INPUTS, FAR_OFF_GROWTH * self.inputs):
            return None
        return round(more * self.parts[0].held.quantity.answers.units_in_an_input)

    @cached_property
    def few_names(self) -> int | None:
        """How many the smallest group has, where they are few and a claim on the names is still open."""
        if not any(each.standing == "cannot tell" and not each.varied for each in self.rulings):
            return None
        return next(filter(None, (part.held.quantity.answers.few_names for part in self.parts)), None)

    @cached_property
    def needs_names(self) -> bool:
        """With more names it would take under half as many further inputs, or none would do without them."""
        if not (self._is_open and self.few_names):
            return False
        if self._further is None:
            return True
        with_names = further_inputs([*map(with_many_names, self.evidence)], self.inputs)
        return with_names is not None and 2 * with_names < self._further

    @property
    def _is_open(self) -> bool:
        return not (self.objection or self.untested) and self.of_the_claims == "cannot tell"

    @cached_property
    def _further(self) -> int | None:
        return further_inputs(self.evidence, self.inputs)

    def inputs_for_a_pass(self) -> int | None:
        """In all, if the system has no gap and is as noisy as it looks."""
        more = further_inputs(self.evidence, self.inputs, to_pass=True)
        return more and self.inputs + more

    def _on_each_scale(self, held: Held, old: Held | None) -> Iterator[ClaimScope]:
        """Where only some groups have a limit in the score's unit, the others stay in percentiles."""
        ranked, named = replace(held, stated=OwnLimit()), held.stated.by_group
        if not named or held.stated.gap is not None or ranked.held_in != "percentiles":
            yield from self._parts(held, old)
            return
        for own in (held, ranked):
            for part in self._parts(own, old):
                claims = [each for each in part.claims if (each.subject.label in named) == (own is held)]
                if part.is_ceiling:
                    claims = [*part.claims] if own is ranked else []
                if claims:
                    yield replace(part, claims=claims)

    def _parts(self, held: Held, old: Held | None) -> Iterator[ClaimScope]:
        demands = self.demands
        if old and (old.quantity.is_share, old.sign) != (held.quantity.is_share, held.sign):
            old = None
        old = old and replace(old, stated=OwnLimit(held.limit) if held.held_in == "its unit" else OwnLimit())
        if old and old.held_in != held.held_in:
            old = None
        scale = max(held.scale, old.scale if old else 0)
        by_group = {group: limit / scale for group, limit in held.stated.by_group.items()}
        limits = Limits(held.limit / scale, by_group, demands.ratio, demands.loose_intersections)
        new = held.outcomes(scale)
        base = as_baseline(old, old.outcomes(scale), held) if old else None
        base_levels = as_baseline(old, old.levels, held) if old else None
        whole = ClaimScope(held, scale, limits, new, base, held.levels, base_levels, held.claims(limits))
        yield whole
        for column in demands.within:
            for value, rows in _within(held, column).items():
                yield whole.only(rows, {"column": column, "value": value})
        if demands.max_gap is not None:
            ranked, outright = replace(held, by_rank=True), Limits(demands.max_gap / 100)
            claims = gap_claims(new.cells, outright)
            yield ClaimScope(
                ranked,
                100,
                outright,
                ranked.outcomes(),
                None,
                held.levels,
                base_levels,
                claims,
                is_ceiling=True,
            )


def slice_findings(run: Observations) -> Findings:
    swaps = run.held()
    return Findings([each for swap in swaps for each in placed_gaps(swap, len(swaps))])


def require_columns(inputs: Sequence[Input], within: Sequence[str]) -> None:
    """Before anything is sent."""
    traits = (
        [by_key(each.traits) | ({"query": each.query} if each.query else {}) for each in inputs]
        if within
        else []
    )
    for column in within:
        cells = [each.get(column_key(column), "") for each in traits]
        if not any(cells):
            titles = [*dict.fromkeys(title for each in inputs for title in each.traits)]
            remedy = f"Use one of: {listed(titles, 20)}." if titles else "Add it to the table."
            raise InputError(f"--within {column}: the inputs have no such column of short values. {remedy}")
        if (count := len(values_in(cells))) > MOST_WITHIN:
            raise InputError(
                f"--within {column} has {count:,} or more values, and the limit is {MOST_WITHIN}. "
                "Each needs enough inputs for a pass of its own, so name a column with fewer."
            )


def _within(held: Held, column: str) -> dict[str, Members]:
    columns = {column_key(title): cells for title, cells in held.inputs.columns.items()}
    # The first inputs of a run may all leave it blank.
    return values_in(columns.get(column_key(column), [""] * len(held.inputs)))
