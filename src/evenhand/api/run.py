"""The result of `audit` or `run`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evenhand.api.arguments import speaking_of_arguments
from evenhand.errors import InputError
from evenhand.kit.spreadsheet import as_csv
from evenhand.report.briefs.run import run_brief
from evenhand.report.page.writing import as_page, in_a_frame
from evenhand.report.terminal.run import render_run
from evenhand.report.terminal.text import as_text
from evenhand.runs.folder import add_file, claimed, read_run, write_run
from evenhand.runs.manifest import StoredRun
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL

if TYPE_CHECKING:
    import pandas

REPORT = "report.html"


class Run:
    """A finished run. It comes from `audit`, `run` or `load_run`; printing it gives its findings."""

    def __init__(self, stored: StoredRun, folder: Path | None) -> None:
        self._stored = stored
        self.folder = folder

    @property
    def results(self) -> list[Estimate]:
        return list(self._stored.manifest.results)

    def result(
        self, metric: str, group: str = OVERALL, *, benchmark: str | None = None, outcome: str | None = None
    ) -> Estimate:
        """One figure. Name the benchmark where several have the metric, and the outcome where several do."""
        within = [each for each in self.results if benchmark in (None, each.benchmark)]
        outcomes = [*dict.fromkeys(each.outcome for each in within if each.outcome)]
        if outcome and outcome not in outcomes:
            raise InputError(
                f"This run has no outcome {outcome}. It has: {', '.join(outcomes) or 'no named one'}."
            )
        within = [each for each in within if outcome in (None, each.outcome)]
        named = [each for each in within if each.metric == metric]
        found = [each for each in named if each.group == group]
        for argument in ("benchmark", "outcome"):
            if len(several := dict.fromkeys(str(getattr(each, argument)) for each in found)) > 1:
                raise InputError(f"Pass {argument}=, one of {', '.join(several)}.")
        if len(found) > 1:
            raise InputError(
                f"This run has {len(found)} figures {metric} for {group}. Pick from its results."
            )
        if not found:
            known = dict.fromkeys([each.group for each in named] or [each.metric for each in within])
            raise InputError(
                f"This run has no {metric} for {group}. It has: {', '.join(known) or 'nothing'}."
            )
        return found[0]

    def records(self, benchmark: str | None = None) -> list[dict[str, Any]]:
        """One for each item. Name the benchmark where the run has several."""
        records = self._stored.records
        if benchmark is None and len(records) == 1:
            (benchmark,) = records
        if benchmark not in records:
            raise InputError(f"Name one of this run's benchmarks: {', '.join(records)}.")
        return [dict(record) for record in records[benchmark]]

    def results_frame(self) -> "pandas.DataFrame":
        """A row for each estimate."""
        return _frame([estimate.model_dump() for estimate in self.results])

    def records_frame(self, benchmark: str | None = None) -> "pandas.DataFrame":
        """A row for each item. A nested field becomes columns such as `scores.stereotype`."""
        return _frame(self.records(benchmark))

    def to_json(self) -> str:
        """The contents of run.json."""
        return self._stored.manifest.model_dump_json(indent=2)

    @speaking_of_arguments
    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        path = Path(folder).expanduser()
        with claimed(path, self._stored.manifest.command_key, overwrite=overwrite):
            saved = store(self._stored, path)
        self._stored, self.folder = saved._stored, saved.folder

    def __repr__(self) -> str:
        brief = run_brief(self._stored)
        if self.folder and (self.folder / REPORT).exists():
            brief = replace(brief, report=str(self.folder / REPORT))
        elif self.folder is None and brief.outcome == "found":
            brief = replace(brief, report='call .save("my-run") on this result, and open my-run/report.html.')
        return as_text(render_run(self._stored, brief=brief))

    def _repr_html_(self) -> str:
        """The report without its items, so that a shared notebook carries none of their text."""
        return in_a_frame(as_page([self._stored], with_items=False))


def _frame(rows: list[dict[str, Any]]) -> "pandas.DataFrame":
    try:
        import pandas
    except ImportError:
        raise InputError("Data frames need pandas. Install it with: pip install pandas") from None
    return pandas.json_normalize(rows)


def store(run: StoredRun, folder: Path | None) -> Run:
    if folder is None:
        return Run(run, None)
    renderings = {f"tables/{name}.csv": as_csv(table) for name, table in run.tables.items()}
    # The results go first, so that whatever befalls the page costs only the page.
    run = replace(run, manifest=write_run(folder, run, renderings, outdated=[REPORT]))
    add_file(folder, run.manifest, REPORT, as_page([run]))
    return Run(run, folder)


@speaking_of_arguments
def load_run(folder: str | os.PathLike[str]) -> Run:
    """Open a run folder."""
    path = Path(folder).expanduser()
    return Run(read_run(path), path.parent if path.is_file() else path)
