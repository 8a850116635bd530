"""A stored run's figures, computed again from all or some of its records."""

from collections.abc import Sequence

from pydantic import ValidationError

from evenhand.benchmarks.protocol import Options
from evenhand.benchmarks.records import Record
from evenhand.benchmarks.registry import find_benchmark
from evenhand.errors import InputError
from evenhand.phrases import first_fault
from evenhand.runs.manifest import StoredRun
from evenhand.stats.estimate import Measure


def stored_options(run: StoredRun, benchmark: str) -> Options:
    try:
        options: Options = find_benchmark(benchmark).options(**run.manifest.benchmarks[benchmark].options)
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
    found = find_benchmark(benchmark).analyse(stored_options(run, benchmark), records).measures
    return {(each.metric.name, each.group): each for each in found if isinstance(each, Measure)}
