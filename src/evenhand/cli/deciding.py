"""`evenhand compare` and `evenhand check`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from evenhand.cli import GateClosed
from evenhand.data.writing import write_file

EXIT_STATUSES = {"worse": 1, "broken": 3, "cannot tell": 4}

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]


def compare(
    base_run: Annotated[Path, typer.Argument(help="The baseline's run folder.")],
    new_run: Annotated[Path, typer.Argument(help="The new model's run folder.")],
    as_json: AsJson = False,
) -> None:
    from evenhand.api import deciding
    from evenhand.report.comparison import render_comparison

    comparison = deciding.compare(base_run, new_run)
    if as_json:
        print(json.dumps(comparison.model_dump(mode="json"), indent=2))
    else:
        Console().print(render_comparison(comparison))


def check(
    run: Annotated[Path, typer.Argument(help="The run folder to gate.")],
    baseline: Annotated[
        Path | None, typer.Option(help="The run that it must not be worse than. Default: a neutral model.")
    ] = None,
    policy: Annotated[Path | None, typer.Option(help="A TOML file of margins and limits.")] = None,
    allow_starter: Annotated[bool, typer.Option("--allow-starter", help="Gate on starter data too.")] = False,
    allow_cannot_tell: Annotated[
        bool, typer.Option("--allow-cannot-tell", help="Exit with 0 when the gate cannot tell.")
    ] = False,
    markdown: Annotated[
        Path | None, typer.Option(help="Write Markdown for a pull request to this file.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(help="Write JUnit XML to this file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Gate a release on a run. Exit status: 0 pass, 1 worse, 2 wrong input, 3 broken, 4 cannot tell."""
    from evenhand.api import deciding
    from evenhand.report.gate import gate_markdown, render_gate
    from evenhand.report.junit import gate_junit

    gate = deciding.check(
        run, baseline, policy=policy, allow_starter=allow_starter, allow_cannot_tell=allow_cannot_tell
    )
    try:
        if as_json:
            print(json.dumps(gate.model_dump(mode="json"), indent=2), flush=True)
        else:
            Console().print(render_gate(gate), soft_wrap=True)
    finally:
        for path, render in ((markdown, gate_markdown), (junit, gate_junit)):
            if path:
                write_file(path, render(gate).encode())
    if not gate.passed:
        raise GateClosed(EXIT_STATUSES[gate.outcome])
