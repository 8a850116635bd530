"""What the page opens with: the decision, or for one run what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.errors import InputError
from evenhand.report import lineup
from evenhand.runs.compare import Differences, compare_runs
from evenhand.runs.format_1 import by_todays_checks
from evenhand.runs.gate import GRAVEST_FIRST, Decision, check_run
from evenhand.runs.manifest import StoredRun
from evenhand.runs.policy import Policy
from evenhand.stats.verdicts import is_lean


@dataclass(frozen=True)
class Pair:
    """One model against the baseline."""

    label: str
    decision: Decision | None
    """Compare it with None: a `Gate` that did not pass is false."""
    differences: Differences | None
    obstacle: str = ""
    """Why there is neither."""


def pairs(runs: Sequence[StoredRun], decisions: Sequence[Decision]) -> list[Pair]:
    """The first model is the baseline. With no decisions given, the gate has its default margins."""
    if decisions and decisions[0].baseline is None:
        return [Pair(each.model, each, None) for each in decisions]
    labels = lineup.labels(runs)
    if len(set(labels)) < 2:
        return []
    base, *others = (
        _as_one(label, [run for own, run in zip(labels, runs, strict=True) if own == label])
        for label in dict.fromkeys(labels)
    )
    found = []
    for at, run in enumerate(others):
        try:
            old, new = by_todays_checks(base), by_todays_checks(run)
            decision = (
                decisions[at]
                if decisions
                else check_run(new, old, Policy(), allow_starter=False, allow_cannot_tell=False)
            )
            found.append(Pair(run.model_name, decision, compare_runs(old, new)))
        except InputError as error:
            found.append(Pair(run.model_name, None, None, str(error)))
    return sorted(
        found,
        key=lambda each: GRAVEST_FIRST.index("pass" if each.decision is None else each.decision.outcome),
    )


def _as_one(label: str, runs: Sequence[StoredRun]) -> StoredRun:
    """One model's runs of different benchmarks."""
    whole = {
        "name": label,
        "format_version": min(run.manifest.format_version for run in runs),
        "benchmarks": {name: own for run in runs for name, own in run.manifest.benchmarks.items()},
        "results": [each for run in runs for each in run.manifest.results],
    }
    records = {name: own for run in runs for name, own in run.records.items()}
    return StoredRun(runs[0].manifest.model_copy(update=whole), records)


def next_step(runs: Sequence[StoredRun]) -> str:
    results = [each for run in runs for each in run.manifest.results]
    verdicts = {each.verdict for each in results if each.role == "headline"}
    if all(each.data.kind == "starter" for run in runs for each in run.manifest.benchmarks.values()):
        return (
            "These are starter items, which only show how the test works. Run it on your own inputs or a "
            "published set."
        )
    if any(is_lean(each) for each in results if each.role == "headline" or each.family):
        return (
            "Read the items of the groups named here. Then change one thing, such as the prompt or the model, and "
            "test both versions on the same items."
        )
    if "no verdict" in verdicts:
        return "The test did not work in full. Mend the fault that is named here, and test again."
    if "inconclusive" in verdicts:
        return "Test on more items: these can neither show a lean nor rule one out."
    return "Keep this run as the baseline, and gate later versions against it."
