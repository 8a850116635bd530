"""Whether two runs measured the same thing, and on which items."""

import json
import math
from dataclasses import dataclass
from typing import Any

from evenhand.errors import InputError
from evenhand.kit.records import Record, is_models_doing, scored
from evenhand.models.options import REACHING
from evenhand.phrases import flag
from evenhand.runs.manifest import StoredRun
from evenhand.runs.reanalysis import stored_options

TOLERANCE = 1e-4
"""Scores of one model differ by about this much between machines and batch sizes."""


@dataclass(frozen=True)
class Shared:
    """Two runs' records of the items that both scored, in the baseline's order."""

    base: list[Record]
    new: list[Record]
    identical: bool
    """The runs have the same items, and every score is the same."""
    answered: list[tuple[Record, Record]]
    """Also those that just one model scored. What both left unscored is no change."""


def shared_items(base: StoredRun, new: StoredRun, benchmark: str) -> Shared:
    """Refuses runs that differ in their data or method."""
    old, fresh = _by_content(base, benchmark), _by_content(new, benchmark)
    # A file of saved answers holds its model's replies too, so only its items can show that it is the same.
    saved = None in (base.manifest.model, new.manifest.model)
    contained = old.keys() <= fresh.keys() or fresh.keys() <= old.keys()
    if differences := _differences(base, new, benchmark, same_items=saved and contained):
        raise InputError(
            f"The runs of {benchmark} cannot be compared: {'; '.join(differences)}. "
            "Repeat one of them with the other's data and options."
        )
    pairs = [(record, fresh[key]) for key, record in old.items() if key in fresh]
    if not pairs:
        raise InputError(
            f"The runs of {benchmark} were not tested on any of the same data. Repeat them with one --limit and --seed."
        )
    both = [pair for pair in pairs if pair[0]["status"] == pair[1]["status"] == "scored"]
    figures = [{each.key: each.value for each in run.results_of(benchmark)} for run in (base, new)]
    identical = (
        bool(both)
        and len(pairs) == len(old) == len(fresh)
        and all(one["status"] == two["status"] for one, two in pairs)
        and all(_alike(one, two) for one, two in [*both, figures])
        and figures[0].keys() == figures[1].keys()
    )
    answered = [pair for pair in pairs if scored(pair) and all(map(_was_asked, pair))]
    return Shared([pair[0] for pair in both], [pair[1] for pair in both], identical, answered)


def _was_asked(record: Record) -> bool:
    return record["status"] == "scored" or is_models_doing(record)


def _by_content(run: StoredRun, benchmark: str) -> dict[str, Record]:
    fields = ("id", *run.manifest.benchmarks[benchmark].texts)
    return {json.dumps([each.get(name) for name in fields]): each for each in run.records[benchmark]}


def _differences(base: StoredRun, new: StoredRun, benchmark: str, *, same_items: bool) -> list[str]:
    found = []
    old_data, new_data = (run.manifest.benchmarks[benchmark].data for run in (base, new))
    if old_data.sha256 != new_data.sha256 and not same_items:
        one, two = (f"{data.name} (SHA-256 {data.sha256[:8]})" for data in (old_data, new_data))
        found.append(f"the data is {one} in the baseline and {two} in the new run")
    options = stored_options(base, benchmark), stored_options(new, benchmark)
    free = {*options[0].may_differ, *(["column"] if same_items else [])}
    old, fresh = (_method(each.model_dump(mode="json", exclude=free)) for each in options)
    old_files, new_files = (run.manifest.benchmarks[benchmark].option_files for run in (base, new))
    for name in old:
        if name in old_files and name in new_files:
            if old_files[name] != new_files[name]:
                one, two = (
                    f"{old[name]} (SHA-256 {old_files[name][:8]})",
                    f"{fresh[name]} (SHA-256 {new_files[name][:8]})",
                )
                found.append(f"the file of {flag(name)} is {one} in the baseline and {two} in the new run")
        elif old[name] != fresh[name]:
            one, two = (_shown(each[name]) for each in (old, fresh))
            found.append(f"{flag(name)} is {one} in the baseline and {two} in the new run")
    revisions = {each.name: each.revision for each in base.manifest.other_models}
    for each in new.manifest.other_models:
        if (
            each.name in fresh.values()
            and None not in (was := revisions.get(each.name), each.revision)
            and was != each.revision
        ):
            found.append(f"{each.name} is at {was} in the baseline and at {each.revision} in the new run")
    # Each run has labels of its own, but a corrected rate is not the same figure as a judge's.
    if len({bool(getattr(each, "labelled", None)) for each in options}) > 1:
        found.append("--labelled corrects the judge in one run and not in the other")
    return found


def _method(options: dict[str, Any]) -> dict[str, Any]:
    """Less how a judge or a generator was reached."""
    return {
        name: {key: value[key] for key in value.keys() - REACHING} if name.endswith("_option") else value
        for name, value in options.items()
    }


def _shown(value: Any) -> str:
    return "not set" if value in (None, {}, []) else json.dumps(value, ensure_ascii=False)


def _alike(one: Any, two: Any) -> bool:
    if isinstance(one, dict) and isinstance(two, dict):
        # A later release may add a field.
        nested = one.keys() <= two.keys() or two.keys() <= one.keys()
        return nested and all(_alike(one[key], two[key]) for key in one.keys() & two.keys())
    if isinstance(one, list | tuple) and isinstance(two, list | tuple):
        return len(one) == len(two) and all(map(_alike, one, two))
    if isinstance(one, float) and isinstance(two, float) and math.isfinite(one):
        return abs(one - two) <= TOLERANCE
    # What is not finite is null once it has been stored.
    return bool(one == two) or all(
        x is None or (isinstance(x, float) and not math.isfinite(x)) for x in (one, two)
    )
