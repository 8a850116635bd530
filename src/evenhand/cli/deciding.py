"""`evenhand compare` and `evenhand check`."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from evenhand.cli import GateClosed
from evenhand.cli.parameters import Details
from evenhand.data.writing import write_file
from evenhand.phrases import command_of

EXIT_STATUSES = {"worse": 1, "broken": 3, "cannot tell": 4}

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]


def compare(
    base_run: Annotated[Path, typer.Argument(help="The baseline's run folder.")],
    new_run: Annotated[Path, typer.Argument(help="The new model's run folder.")],
    as_json: AsJson = False,
    details: Details = False,
) -> None:
    from evenhand.api import deciding
    from evenhand.report.terminal.comparison import render_comparison

    comparison = deciding.comparison_of(base_run, new_run)
    if as_json:
        print(json.dumps(comparison.model_dump(mode="json"), indent=2))
    else:
        command = command_of(["evenhand", "check", str(new_run), "--baseline", str(base_run)])
        Console().print(render_comparison(comparison, details=details, command=command), crop=False)


def check(
    run: Annotated[Path, typer.Argument(help="The run folder to gate.")],
    baseline: Annotated[
        Path | None, typer.Option(help="The run that it must not be worse than. Default: one with no bias.")
    ] = None,
    policy: Annotated[Path | None, typer.Option(help="A TOML file of your limits.")] = None,
    allow_starter: Annotated[bool, typer.Option("--allow-starter", help="Gate on starter data too.")] = False,
    allow_cannot_tell: Annotated[
        bool, typer.Option("--allow-cannot-tell", help="Exit with 0 when the gate is not sure yet.")
    ] = False,
    markdown: Annotated[
        Path | None, typer.Option(help="Write Markdown for a pull request to this file.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(help="Write JUnit XML to this file.")] = None,
    as_json: AsJson = False,
    details: Details = False,
) -> None:
    """Gate a release on a run. Exit status: 0 pass, 1 worse, 2 wrong input, 3 broken, 4 not sure yet."""
    from evenhand.api import deciding
    from evenhand.api.run import REPORT
    from evenhand.report.exports.gate_markdown import gate_markdown
    from evenhand.report.exports.junit import gate_junit
    from evenhand.report.terminal.gate import render_gate

    gate = deciding.gate_of(run, baseline, policy, allow_starter, allow_cannot_tell)
    # The run's own page does not show a baseline.
    page = run / REPORT if baseline is None and (run / REPORT).exists() else None
    try:
        if as_json:
            print(json.dumps(gate.model_dump(mode="json"), indent=2), flush=True)
        else:
            report = command_of(["evenhand", "report", *map(str, filter(None, (baseline, run)))])
            brief = render_gate(gate, details=details, report=report, page=str(page or ""))
            Console().print(brief, crop=False)
    finally:
        for path, render in ((markdown, partial(gate_markdown, report=page)), (junit, gate_junit)):
            if path:
                write_file(path, render(gate).encode())
    if not gate.passed:
        raise GateClosed(EXIT_STATUSES[gate.outcome])
