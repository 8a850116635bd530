"""The brief of several runs side by side."""

from collections.abc import Sequence
from dataclasses import replace

from evenhand.errors import InputError
from evenhand.kit.brief import Brief, Caveat, Conclusion, gravest
from evenhand.phrases import in_series
from evenhand.report import lineup
from evenhand.report.briefs.comparison import comparison_brief
from evenhand.report.briefs.run import run_brief
from evenhand.runs.compare import compare_runs
from evenhand.runs.format_1 import by_todays_checks
from evenhand.runs.manifest import StoredRun


def runs_brief(runs: Sequence[StoredRun]) -> Brief:
    """It says which is better, and decides no release. The first model is the baseline."""
    base, *others = by_model(runs)
    if not others:
        return run_brief(base)
    try:
        briefs = [
            comparison_brief(compare_runs(by_todays_checks(base), by_todays_checks(each))) for each in others
        ]
    except InputError as error:
        parts = [replace(run_brief(each), title=each.label, next_step=None) for each in (base, *others)]
        return Brief(
            outcome=gravest([each.outcome for each in parts]),
            headline="These runs cannot be compared, so each is shown on its own.",
            parts=parts,
            caveats=[Caveat("not compared", str(error))],
        )
    if len(briefs) == 1:
        return briefs[0]
    names: dict[Conclusion, list[str]] = {}
    for run, brief in zip(others, briefs, strict=True):
        names.setdefault(brief.outcome, []).append(run.label)
    outcome: Conclusion = "found" if "found" in names else "measured"
    headline = f"Compared with {base.label}, no other is shown to be worse."
    if "found" in names:
        headline = f"Compared with {base.label}, results are worse with {in_series(names['found'])}."
    return Brief(
        outcome=outcome, headline=headline, parts=[replace(each, title="", next_step=None) for each in briefs]
    )


def by_model(runs: Sequence[StoredRun]) -> list[StoredRun]:
    """One model's runs of different benchmarks become one run."""
    labels = lineup.labels(runs)
    return [
        _as_one(label, [run for own, run in zip(labels, runs, strict=True) if own == label])
        for label in dict.fromkeys(labels)
    ]


def _as_one(label: str, runs: Sequence[StoredRun]) -> StoredRun:
    if len(runs) == 1 and runs[0].label == label:
        return runs[0]
    whole = {
        "name": label,
        "command": "\n".join(run.manifest.command for run in runs),
        "format_version": min(run.manifest.format_version for run in runs),
        "benchmarks": {name: own for run in runs for name, own in run.manifest.benchmarks.items()},
        "results": [each for run in runs for each in run.manifest.results],
    }
    records = {name: own for run in runs for name, own in run.records.items()}
    tables = {name: own for run in runs for name, own in run.tables.items()}
    return StoredRun(runs[0].manifest.model_copy(update=whole), records, tables)
