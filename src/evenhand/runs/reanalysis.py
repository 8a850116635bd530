"""A stored run's figures, computed again from all or some of its records."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from evenhand.benchmarks import find_benchmark
from evenhand.errors import InputError
from evenhand.kit.protocol import Benchmark, Options
from evenhand.kit.records import Record
from evenhand.phrases import first_fault
from evenhand.runs.manifest import StoredRun
from evenhand.stats.estimate import Measure, at_level


def benchmark_of(run: StoredRun, name: str) -> Benchmark[Any, Any]:
    return find_benchmark(run.manifest.benchmarks[name].use or name)


def stored_options(run: StoredRun, benchmark: str) -> Options:
    try:
        options: Options = benchmark_of(run, benchmark).options(**run.manifest.benchmarks[benchmark].options)
    except ValidationError as error:
        place = first_fault(error)[0] or "an option"
        raise InputError(
            f"The run of {benchmark} on {run.model_name} sets {place} in a way that this evenhand does not "
            "know. Upgrade, or repeat the run."
        ) from None
    return options


def measures(run: StoredRun, benchmark: str, records: Sequence[Record]) -> dict[tuple[str, str], Measure]:
    if not records:
        return {}
    found = benchmark_of(run, benchmark).analyse(stored_options(run, benchmark), records).measures
    stopping = run.manifest.benchmarks[benchmark].stopping
    own = (
        at_level(each, stopping.alpha) if stopping else each for each in found if isinstance(each, Measure)
    )
    return {each.key: each for each in own}


def at_one_level(base: StoredRun, new: StoredRun) -> tuple[StoredRun, StoredRun]:
    """Where either run could stop early, a difference between them must allow for its looks."""

    def levelled(run: StoredRun, other: StoredRun) -> StoredRun:
        sections = dict(run.manifest.benchmarks)
        for name in sections.keys() & other.manifest.benchmarks.keys():
            stoppings = filter(None, (sections[name].stopping, other.manifest.benchmarks[name].stopping))
            strictest = min(stoppings, key=lambda each: each.alpha, default=None)
            sections[name] = sections[name].model_copy(update={"stopping": strictest})
        return replace(run, manifest=run.manifest.model_copy(update={"benchmarks": sections}))

    return levelled(base, new), levelled(new, base)
