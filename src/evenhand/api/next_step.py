"""What to do after a run, as a command that fits the one that was typed."""

from dataclasses import replace
from pathlib import Path

from evenhand.api.run import REPORT
from evenhand.api.specification import Specification
from evenhand.kit.brief import Brief, NextStep
from evenhand.phrases import command_of
from evenhand.report.briefs.run import run_brief
from evenhand.runs.manifest import StoredRun

FIRST_SAMPLE = 500


def with_next_step(specification: Specification, run: StoredRun, folder: Path) -> Brief:
    brief = run_brief(run)
    step = _with_more_data(specification, run, brief) or brief.next_step or NextStep("")
    is_log = all(task.benchmark.name == "impact" for task in specification.tasks)
    if brief.outcome in ("clear", "measured") and not is_log and step is brief.next_step and not step.command:
        step = replace(step, command=f"evenhand check NEW_RUN --baseline {command_of([str(folder)])}")
    return replace(brief, report=str(folder / REPORT), next_step=step)


def _with_more_data(specification: Specification, run: StoredRun, brief: Brief) -> NextStep | None:
    if brief.outcome == "broken":
        return None
    sections = run.manifest.benchmarks.values()
    benchmarks = [task.benchmark for task in specification.tasks]
    # The others take too long for so large a sample.
    sample = {"limit": FIRST_SAMPLE} if all(each.in_audit for each in benchmarks) else {}
    if all(each.data.kind == "starter" for each in sections):
        if all(each.own_system for each in benchmarks):
            return NextStep("Run the test on your own data.", specification.line(data="YOUR_FILE"))
        if all(each.published for each in benchmarks):
            return NextStep("Run it on the published data.", specification.line(data=None, **sample))
    limits = [limit for each in sections if (limit := each.options.get("limit")) and each.items >= limit]
    if limits and "not sure" in (brief.outcome, *(each.outcome for each in brief.parts)):
        limit = max(sample.get("limit", 0), 4 * max(limits))
        return NextStep("Run it on a larger sample.", specification.line(limit=limit))
    return None
