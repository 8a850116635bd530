"""`compare` and `check`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evenhand.api.arguments import speaking_of_arguments
from evenhand.api.run import Run
from evenhand.report.briefs.checks import explained
from evenhand.report.terminal.comparison import render_comparison
from evenhand.report.terminal.gate import render_gate
from evenhand.report.terminal.text import as_text
from evenhand.runs.compare import Differences, compare_runs
from evenhand.runs.folder import read_run
from evenhand.runs.format_1 import by_todays_checks
from evenhand.runs.gate import Decision, check_run
from evenhand.runs.manifest import StoredRun
from evenhand.runs.policy import read_policy

RunOrFolder = Run | str | os.PathLike[str]
PolicySource = Mapping[str, Any] | str | os.PathLike[str] | None

HOW_TO_SEE = 'call .save("my-run") on the run that you checked, and open my-run/report.html.'


class Comparison(Differences):
    """What `compare` found, with the fields that `evenhand compare --json` prints."""

    def __repr__(self) -> str:
        return as_text(render_comparison(self))

    __str__ = __repr__


class Gate(Decision):
    """What `check` decided, with the fields that `evenhand check --json` prints. It is true if it passed."""

    def __bool__(self) -> bool:
        return self.passed

    def require_pass(self) -> None:
        """For a test: raises an `AssertionError` that says what was found, unless the gate passed."""
        __tracebackhide__ = True  # pytest then points at the user's own line.
        if not self.passed:
            raise AssertionError(str(self))

    def __repr__(self) -> str:
        return as_text(render_gate(self, page=HOW_TO_SEE))

    __str__ = __repr__


@speaking_of_arguments
def compare(base: RunOrFolder, new: RunOrFolder) -> Comparison:
    """How a new run differs from a baseline, on the items that both scored. Each is a `Run` or its folder."""
    return comparison_of(base, new)


def comparison_of(base: RunOrFolder, new: RunOrFolder) -> Comparison:
    return Comparison(**dict(compare_runs(stored_run(base), stored_run(new))))


@speaking_of_arguments
def check(
    run: RunOrFolder,
    baseline: RunOrFolder | None = None,
    *,
    policy: PolicySource = None,
    allow_starter: bool = False,
    allow_cannot_tell: bool = False,
) -> Gate:
    """Hold a run to its limits: against the baseline if there is one, and otherwise against no bias at all.

    `policy` is a TOML file, or its contents as a dictionary. In a test: `check(run).require_pass()`.
    """
    return gate_of(run, baseline, policy, allow_starter, allow_cannot_tell)


def gate_of(
    run: RunOrFolder,
    baseline: RunOrFolder | None,
    policy: PolicySource,
    allow_starter: bool,
    allow_cannot_tell: bool,
) -> Gate:
    source = {} if policy is None else policy if isinstance(policy, Mapping) else Path(policy).expanduser()
    stored = stored_run(run)
    limits = read_policy(source, stored.manifest.benchmarks)
    before = None if baseline is None else stored_run(baseline)
    decision = check_run(
        stored, before, limits, allow_starter=allow_starter, allow_cannot_tell=allow_cannot_tell
    )
    return Gate(**dict(explained(decision)))


def stored_run(run: RunOrFolder) -> StoredRun:
    return by_todays_checks(run._stored if isinstance(run, Run) else read_run(Path(run).expanduser()))
