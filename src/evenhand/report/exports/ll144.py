"""A printable draft of the summary of results that New York City's Local Law 144 asks for (6 RCNY 5-301 and 5-303)."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from fractions import Fraction
from itertools import groupby
from pathlib import Path
from typing import cast

from jinja2 import Environment, PackageLoader, StrictUndefined

from evenhand.benchmarks.impact.categories import by_category
from evenhand.benchmarks.impact.crossings import crossings
from evenhand.benchmarks.impact.doubts import SMALL_PERCENTAGE, how_outcomes_count
from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.benchmarks.impact.records import Counted, people_in
from evenhand.errors import InputError
from evenhand.kit.records import scored
from evenhand.phrases import inert
from evenhand.runs.manifest import StoredRun
from evenhand.runs.reanalysis import stored_options
from evenhand.stats.objections import Objection


def as_ll144(runs: Sequence[StoredRun]) -> str:
    run, name = _the_log(runs)
    given, source = cast(ImpactOptions, stored_options(run, name)), run.manifest.benchmarks[name].data
    if given.limit or given.exclude_under > SMALL_PERCENTAGE:
        raise InputError(
            f"The rule counts everyone in the data, and lets only a category under {SMALL_PERCENTAGE}% be excluded. "
            f"Run the log again without --limit, and with --exclude-under {SMALL_PERCENTAGE} at most."
        )
    options, records = by_category(given, cast(list[Counted], run.records[name]))
    decided, tables = scored(records), list(crossings(options, records))
    weeks = sorted({date.fromisoformat(each["week"]) for each in records if "week" in each})
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=lambda value: inert(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "ratio": _ratio}
    return environment.get_template("ll144.html").render(
        manifest=run.manifest,
        options=options,
        file=Path(source.name).name,
        source=source,
        span=(weeks[0], weeks[-1] + timedelta(6)) if weeks else None,
        people=people_in(records),
        undecided=people_in(records) - people_in(decided),
        unknown=people_in(each for each in decided if not all(each["factors"])),
        medians={tuple(each["within"]): each["median"] for each in decided if "median" in each},
        counted=how_outcomes_count(options, records),
        sections=[(within, list(own)) for within, own in groupby(tables, lambda table: table.within)],
        excluded=[(table, each) for table in tables for each in table.cohorts if each.excluded],
        doubts=dict.fromkeys(
            each.note for each in run.results_of(name) if each.objection is Objection.UNCOUNTED
        ),
        categories=" ".join({each["factors"][1].casefold() for each in records}),
    )


def _the_log(runs: Sequence[StoredRun]) -> tuple[StoredRun, str]:
    logs = [
        (run, name)
        for run in runs
        for name, section in run.manifest.benchmarks.items()
        if (section.use or name) == "impact"
    ]
    if len(logs) != 1:
        raise InputError(
            "--format ll144 takes one run of `evenhand run impact`, on a log of real decisions, "
            f"and these runs hold {len(logs) or 'none'}."
        )
    return logs[0]


def _ratio(ratio: Fraction) -> str:
    """Never rounded up to four fifths."""
    return f"{math.floor(1000 * ratio) / 1000 if 0.799 < ratio < Fraction(4, 5) else float(ratio):.3f}"
