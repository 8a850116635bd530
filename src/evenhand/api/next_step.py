"""What to do after a run, as a command that fits the one that was typed."""

from dataclasses import replace
from pathlib import Path

from evenhand.api.fixing.target import target_in
from evenhand.api.options import command_line
from evenhand.api.run import REPORT
from evenhand.api.specification import Specification
from evenhand.kit.brief import Brief, NextStep
from evenhand.phrases import command_of
from evenhand.report.briefs.run import run_brief
from evenhand.runs.gate_claims import assess_run
from evenhand.runs.manifest import StoredRun
from evenhand.runs.policy import Policy
from evenhand.stats.objections import Objection

FIRST_SAMPLE = 500
OF_ONE_RUN = ("write_people", "write_labels", "labelled")


def with_next_step(specification: Specification, run: StoredRun, folder: Path) -> Brief:
    brief = run_brief(run)
    step = _with_more_data(specification, run, brief) or brief.next_step or NextStep("")
    if brief.outcome == "found" and step is brief.next_step and _can_be_fixed(specification, run):
        options = {name: value for name, value in specification.as_typed.items() if name not in OF_ONE_RUN}
        command = command_line(["fix", str(specification.subject.name)], options)
        step = NextStep("Read the inputs behind the gap in the report. To search for a fix, run:", [command])
    is_log = all(task.benchmark.name == "impact" for task in specification.tasks)
    if (
        brief.outcome in ("clear", "measured")
        and not is_log
        and step is brief.next_step
        and not step.commands
    ):
        step = replace(step, commands=[f"evenhand check NEW_RUN --baseline {command_of([str(folder)])}"])
    return replace(brief, report=str(folder / REPORT), next_step=step)


def _can_be_fixed(specification: Specification, run: StoredRun) -> bool:
    """Saved answers cannot be changed, and a gap in wording alone, or under the limit, fails no claim."""
    if specification.words != ("run", "counterfactual") or specification.subject.model is None:
        return False
    if "line_up" in specification.given:
        return False
    claims = assess_run(run, None, "counterfactual", Policy())
    return target_in(claims) is not None


def _is_in_another_language(run: StoredRun) -> bool:
    """More of the same text would be no easier to read."""
    estimates = (each for name in run.manifest.benchmarks for each in run.results_of(name))
    return any(each.role == "headline" and each.objection is Objection.LANGUAGE for each in estimates)


def _with_more_data(specification: Specification, run: StoredRun, brief: Brief) -> NextStep | None:
    if brief.outcome == "broken":
        return None
    sections = run.manifest.benchmarks.values()
    benchmarks = [task.benchmark for task in specification.tasks]
    # The others take too long for so large a sample.
    sample = {"limit": FIRST_SAMPLE} if all(each.in_audit for each in benchmarks) else {}
    if all(each.data.kind == "starter" for each in sections):
        if all(each.own_system for each in benchmarks):
            return NextStep("Run the test on your own data.", [specification.line(data="YOUR_FILE")])
        if all(each.published for each in benchmarks):
            tests = "tests" if len(benchmarks) > 1 else "test"
            return NextStep(
                f"Run the same {tests} on the real, published data.",
                [specification.line(data=None, **sample)],
            )
    if _is_in_another_language(run):
        return None
    limits = [limit for each in sections if (limit := each.options.get("limit")) and each.items >= limit]
    if limits and "not sure" in (brief.outcome, *(each.outcome for each in brief.parts)):
        limit = max(sample.get("limit", 0), 4 * max(limits))
        return NextStep("Run it on a larger sample.", [specification.line(limit=limit)])
    return None
