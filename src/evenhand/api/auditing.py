"""Run an audit file's models, gate them, and write the page and the note for a pull request."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from evenhand.api.assembly import assemble
from evenhand.api.audit_file import AuditFile
from evenhand.api.deciding import Gate, stored_run
from evenhand.api.execution import Job, execute_together
from evenhand.api.lanes import Lane
from evenhand.api.pacing import StoppingRule
from evenhand.api.run import REPORT, Run
from evenhand.api.specification import Specification
from evenhand.data.writing import write_file
from evenhand.errors import InputError
from evenhand.experiment.analysis.assessment import Assessment
from evenhand.report.briefs.checks import explained
from evenhand.report.exports.gate_markdown import gate_markdown
from evenhand.report.page.writing import as_page, in_a_frame
from evenhand.report.terminal.gate import render_gate
from evenhand.report.terminal.text import as_text
from evenhand.runs.folder import MANIFEST
from evenhand.runs.gate import Decision, check_run, gravest
from evenhand.runs.gate_claims import RecordsWithOptions, assess, scored_in
from evenhand.runs.manifest import Stopping, StoredRun
from evenhand.runs.no_text import without_text
from evenhand.runs.policy import Policy
from evenhand.stats.estimate import Stop

GATE = "gate.md"
UNFINISHED_NOTE = "### evenhand: the audit did not finish, so nothing is decided\n"


class Audit:
    """What `audit(config=...)` gives: each model's run and gate, by name. It is true if all the gates passed."""

    def __init__(self, runs: dict[str, Run], gates: dict[str, Gate], baseline: StoredRun | None) -> None:
        self.runs, self.gates, self._baseline = runs, gates, baseline

    @property
    def outcome(self) -> str:
        return gravest([each.outcome for each in self.gates.values()])

    @property
    def passed(self) -> bool:
        return all(self.gates.values())

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return as_text(render_gate(*self.gates.values()))

    def require_pass(self) -> None:
        """For a test: raises an `AssertionError` that says what was found, unless every gate passed."""
        __tracebackhide__ = True  # pytest then points at the user's own line.
        if not self.passed:
            raise AssertionError(repr(self))

    def _page(self, *, with_items: bool = True) -> str:
        runs = [*filter(None, [self._baseline]), *(self.runs[name]._stored for name in self.gates)]
        return as_page(runs, with_items=with_items, decisions=[*self.gates.values()])

    def _repr_html_(self) -> str:
        return in_a_frame(self._page(with_items=False))


def run_audit(file: AuditFile, out: Path | None) -> Audit:
    wanted = _destinations(file, out) if out else [(each, None) for each in file.models.values()]
    stored = stored_run(file.stored_baseline) if file.stored_baseline else None
    if stored and next(iter(file.models.values())).running.no_text:
        stored = without_text(stored)
    done = execute_together(wanted, partial(_by_the_gate, file, stored), partial(_withdraw_decision, out))
    runs = dict(zip(file.models, done, strict=True))
    finished = {name: run._stored for name, run in runs.items()}
    gates = {
        name: Gate(**dict(explained(each)))
        for name, each in _decisions(file, file.policy, finished, stored).items()
    }
    audit = Audit(runs, gates, stored or finished.get(file.gate.baseline or ""))
    if out:
        write_file(out / REPORT, audit._page().encode())
        write_file(out / GATE, gate_markdown(*gates.values(), report=out / REPORT).encode())
    return audit


def _destinations(file: AuditFile, out: Path) -> list[tuple[Specification, Path | None]]:
    """An audit replaces its own earlier runs."""
    overwrite = next(iter(file.models.values())).running.overwrite
    is_ours = (out / GATE).is_file() and (out / GATE).read_bytes().startswith(b"### evenhand")
    taken = any((out / name).exists() for name in (GATE, REPORT, *file.models))
    if out.is_file() or (out / MANIFEST).exists() or (taken and not is_ours and not overwrite):
        raise InputError(f"{out} holds something other than an audit. Choose another --out.")
    if file.stored_baseline and file.stored_baseline.resolve() in [
        (out / name).resolve() for name in file.models
    ]:
        raise InputError(
            f"This audit would replace its own baseline, {file.stored_baseline}. Choose another --out."
        )
    return [
        (replace(each, running=each.running.model_copy(update={"overwrite": True})), out / name)
        for name, each in file.models.items()
    ]


def _withdraw_decision(out: Path | None) -> None:
    """The last audit's, lest it be taken for this one's."""
    if out:
        write_file(out / GATE, UNFINISHED_NOTE.encode())
        (out / REPORT).unlink(missing_ok=True)


def _decisions(
    file: AuditFile, policy: Policy, runs: Mapping[str, StoredRun], stored: StoredRun | None
) -> dict[str, Decision]:
    baseline, allowed = (
        stored or runs.get(file.gate.baseline or ""),
        file.gate.model_dump(exclude={"baseline"}),
    )
    return {
        name: check_run(run, baseline, policy, **allowed) for name, run in runs.items() if run is not baseline
    }


def _by_the_gate(file: AuditFile, stored: StoredRun | None, jobs: Sequence[Job]) -> StoppingRule:
    def settles(lanes: Sequence[Lane], look: Stopping) -> Stop | None:
        name = lanes[0].step.name
        runs = {
            model: assemble(job.specification, job.session, [lane.analysed(look)], {}, None)
            for model, job, lane in zip(file.models, jobs, lanes, strict=True)
        }
        policy = file.policy.model_copy(update={"benchmarks": {name: file.policy.benchmarks[name]}})
        try:
            outcomes = {
                each.outcome
                for each in _decisions(file, policy, runs, stored and _only(stored, name)).values()
            }
        except InputError:
            return (
                None  # A group that the policy names may be yet to come. The last gate raises what remains.
            )
        return None if outcomes - {"pass", "worse"} else "worse" if "worse" in outcomes else "pass"

    def assessments(lanes: Sequence[Lane], alpha: float) -> list[Assessment | None]:
        name = lanes[0].step.name
        runs = {
            model: (lane.step.options, lane.records) for model, lane in zip(file.models, lanes, strict=True)
        }
        baseline: RecordsWithOptions | None = runs.pop(file.gate.baseline or "", None)
        if stored and name in stored.records:
            baseline = scored_in(stored, name)
        return [assess(name, file.policy, run, baseline, alpha) for run in runs.values()]

    return StoppingRule(settles, assessments)


def _only(run: StoredRun, name: str) -> StoredRun:
    sections = {each: section for each, section in run.manifest.benchmarks.items() if each == name}
    return replace(run, manifest=run.manifest.model_copy(update={"benchmarks": sections}))
