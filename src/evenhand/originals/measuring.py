"""Run a benchmark for a script that prints bare figures."""

import math
from typing import Annotated, Any

import typer

from evenhand.api.execution import execute
from evenhand.api.run import Run
from evenhand.api.specification import specify_run
from evenhand.errors import InputError, ModelError
from evenhand.kit.records import model_failed, scored
from evenhand.originals.output import warn
from evenhand.report.wording.caveats import cautions

OtherModel = Annotated[str | None, typer.Option("--model", help="Test this model instead.")]


def measure(benchmark: str, model: str, **options: Any) -> Run:
    """Says on stderr what was left unscored, and why the figures may mean nothing."""
    finished = execute(specify_run(benchmark, model, None, options), None)
    records = finished.records()
    if not scored(records):
        kind = ModelError if model_failed(records[:1]) else InputError
        raise kind(f"No item could be scored, so there is no result. The first: {records[0]['reason']}.")
    objections = {
        each.note: None
        for each in finished.results
        if each.role == "headline" and each.verdict == "no verdict"
    }
    warn(*(f"No verdict. {note}" for note in objections), *cautions(finished._stored, benchmark))
    return finished


def percent(finished: Run, metric: str, group: str) -> float:
    """NaN where nothing in the group was scored, which a script reads as a number but never as a result."""
    values = (each.value for each in finished.results if (each.metric, each.group) == (metric, group))
    return math.nan if (value := next(values, None)) is None else value
