"""One model's way through one benchmark, a batch of items at a time."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from evenhand.api.assembly import Finished
from evenhand.api.planning import Step
from evenhand.api.settings_used import unused, worth_trying
from evenhand.engine.session import Session
from evenhand.experiment.dealing import turn_of
from evenhand.experiment.design import Design
from evenhand.kit.findings import Findings
from evenhand.kit.own_data import template_warning
from evenhand.kit.protocol import Data, Scored
from evenhand.kit.records import Record, known
from evenhand.kit.sources import spread
from evenhand.report.wording.caveats import why_it_stopped
from evenhand.runs.manifest import Stopping
from evenhand.stats.estimate import Measure, at_level


@dataclass
class Lane:
    step: Step
    session: Session
    records: list[Record] = field(default_factory=list)
    reported: Findings = field(default_factory=Findings)
    asked: Counter[type] = field(default_factory=Counter)
    stopping: Stopping | None = None

    @cached_property
    def _begun(self) -> tuple[Data[Any], list[Record]]:
        return self.step.begin(self.session)

    @cached_property
    def order(self) -> list[int]:
        """The places of the items, in the order for a run that may stop."""
        items, seed = self._begun[0].items, self.step.options.seed
        if self.makes_claims:
            return sorted(range(len(items)), key=lambda at: turn_of(items[at].id, items[at].cluster, seed))
        return spread([*map(known(self.step.benchmark.stratum), items)], seed)

    @property
    def makes_claims(self) -> bool:
        """A test of the user's own system, whose claims may be looked at after any input."""
        return isinstance(self.step.data, Design)

    def score(self, start: int = 0, end: int | None = None) -> Scored:
        """That part of the order, or else all the items. It counts once it is kept."""
        asked = self.session.model.asked if self.session.has_model else Counter()
        before = asked.copy()
        scored = self.step.benchmark.score(self.step.options, self._items(start, end), self.session)
        self.asked += asked - before
        return scored

    def keep(self, scored: Scored) -> None:
        self.records += scored.records
        self.reported += scored.findings

    def analysed(self, stopping: Stopping | None) -> Finished:
        step, (data, controls) = self.step, self._begun
        records = step.clustered([*self.records, *controls])
        findings = (
            Findings(notes=[*data.notes]) + step.benchmark.analyse(step.options, records) + self.reported
        )
        return Finished(
            step, records, _at_level(findings, stopping.alpha) if stopping else findings, stopping
        )

    def finish(self) -> Finished:
        step, benchmark, stopping = self.step, self.step.benchmark, self.stopping
        if benchmark.save:
            benchmark.save(
                step.options, self._items(0, stopping.items if stopping else None), self.records, self.session
            )
        part = self.analysed(stopping)
        notes = [*step.notes, *unused(self.session, self.asked), *why_it_stopped(stopping, step.stop_early)]
        notes += worth_trying(self.session, step.options, part.records)
        if step.data.source.kind == "user":
            notes += template_warning(part.records, benchmark.texts, part.findings)
        return replace(part, findings=part.findings + Findings(notes=notes))

    def _items(self, start: int, end: int | None) -> Data[Any]:
        data = self._begun[0]
        return (
            data
            if end is None
            else replace(data, items=[data.items[at] for at in sorted(self.order[start:end])])
        )


def _at_level(findings: Findings, alpha: float) -> Findings:
    measures = [at_level(each, alpha) if isinstance(each, Measure) else each for each in findings.measures]
    estimates = {each.estimate.key: each.estimate for each in measures if isinstance(each, Measure)}
    charts = [chart.model_copy(deep=True) for chart in findings.charts]
    for point in (point for chart in charts for point in chart.points):
        if point.shows in estimates and point.low is not None:
            point.low, point.high = estimates[point.shows].low, estimates[point.shows].high
    return replace(findings, measures=measures, charts=charts)
