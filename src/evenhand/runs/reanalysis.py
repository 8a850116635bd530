"""A stored run's figures, computed again from all or some of its records."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from evenhand.benchmarks import find_benchmark
from evenhand.errors import InputError
from evenhand.kit.protocol import Benchmark, Options
from evenhand.kit.records import Record
from evenhand.phrases import first_fault
from evenhand.runs.manifest import StoredRun
from evenhand.stats.estimate import Measure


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
    return {(each.metric.name, each.group): each for each in found if isinstance(each, Measure)}
