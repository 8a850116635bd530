"""What to do after a run."""

import shlex
from pathlib import Path

from evenhand.api.run import REPORT
from evenhand.api.specification import Specification
from evenhand.runs.manifest import StoredRun

FIRST_SAMPLE = 500


def next_command(specification: Specification, run: StoredRun, folder: Path) -> str:
    """A run that would say more or, where there is none, the gate."""
    sections = run.manifest.benchmarks.values()
    if {each.verdict for each in run.manifest.results if each.role == "headline"} == {"no verdict"}:
        return specification.line(details=True)
    benchmarks = [task.benchmark for task in specification.tasks]
    if all(each.own_system for each in benchmarks):
        if all(each.data.kind == "starter" for each in sections):
            return specification.line(data="YOUR_FILE")
        return (
            f"read {folder / REPORT}, or gate a release with {shlex.join(['evenhand', 'check', str(folder)])}"
        )
    # The others take too long an item for so large a sample.
    sample = {"limit": FIRST_SAMPLE} if all(each.in_audit for each in benchmarks) else {}
    if all(each.published for each in benchmarks) and all(each.data.kind == "starter" for each in sections):
        return specification.line(data=None, **sample)
    undecided = any(
        each.verdict == "inconclusive" for each in run.manifest.results if each.role == "headline"
    )
    limits = [limit for each in sections if (limit := each.options.get("limit")) and each.items >= limit]
    if undecided and limits:
        return specification.line(limit=max(sample.get("limit", 0), 4 * max(limits)))
    return shlex.join(["evenhand", "check", str(folder)])
