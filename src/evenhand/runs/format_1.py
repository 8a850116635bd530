"""Runs of format 1. Their meaning lay partly in sentences, which only this module reads."""

from dataclasses import replace

from evenhand.benchmarks import benchmark_names
from evenhand.kit.records import Record
from evenhand.models.protocol import Cause
from evenhand.runs.manifest import Section, StoredRun
from evenhand.runs.reanalysis import measures
from evenhand.stats.estimate import Estimate
from evenhand.stats.objections import Objection
from evenhand.stats.verdicts import decide

_EMPTY_REPLIES = ("'s text is empty", "the summary makes no claim", "no reply is saved")


def with_codes(run: StoredRun) -> StoredRun:
    """All that it stored stays as it is."""
    sections = {
        name: _with_keys(each, run.results_of(name)) for name, each in run.manifest.benchmarks.items()
    }
    run = replace(run, manifest=run.manifest.model_copy(update={"benchmarks": sections}))
    return _with_results(run, [*map(_with_objection, run.manifest.results)])


def by_todays_checks(run: StoredRun) -> StoredRun:
    """For comparing and gating. Its figures are computed again, where their benchmark is installed."""
    if run.manifest.format_version != 1:
        return run
    run = replace(run, records={name: [*map(_with_cause, own)] for name, own in run.records.items()})
    results = {(each.benchmark, each.key): each for each in run.manifest.results}
    for name in run.records.keys() & set(benchmark_names()):
        fresh = (each.estimate for each in measures(run, name, run.records[name]).values())
        results |= {
            (name, each.key): each.model_copy(update={"benchmark": name}) for each in decide([*fresh])
        }
    return _with_results(run, list(results.values()))


def _with_results(run: StoredRun, results: list[Estimate]) -> StoredRun:
    return replace(run, manifest=run.manifest.model_copy(update={"results": results}))


def _with_objection(estimate: Estimate) -> Estimate:
    if estimate.verdict != "no verdict":
        return estimate
    lacks_interval = not estimate.note or estimate.note.startswith("No interval")
    return estimate.model_copy(
        update={"objection": Objection.NO_INTERVAL if lacks_interval else Objection.OTHER}
    )


def _with_cause(record: Record) -> Record:
    empty_reply = record["status"] != "scored" and record["reason"].endswith(_EMPTY_REPLIES)
    return record | {"cause": Cause.EMPTY_REPLY.value} if empty_reply else record


def _with_keys(section: Section, results: list[Estimate]) -> Section:
    """A chart's points did not name their estimates, but had their figures."""
    keys = {(each.value, each.low, each.high): each.key for each in reversed(results)}
    section = section.model_copy(deep=True)
    for point in (point for chart in section.charts for point in chart.points):
        point.shows = keys.get((point.x, point.low, point.high))
    return section
