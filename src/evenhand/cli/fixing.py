"""`evenhand fix`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from evenhand.api.fixing.cost import fix_forecast
from evenhand.api.fixing.running import find_fix
from evenhand.api.fixing.wanted import TEST, fix_request
from evenhand.api.options import CostOptions, RunOptions
from evenhand.api.specification import find_benchmark
from evenhand.cli import GateClosed
from evenhand.cli.measuring import MODEL_HELP, DryRun
from evenhand.cli.parameters import resumable, with_options
from evenhand.kit.records import known
from evenhand.models.options import ModelOptions
from evenhand.report.terminal.brief import render_brief

EXIT_STATUSES = {"no fix": 1, "broken": 3, "cannot tell": 4}


def _fix(
    model: Annotated[str | None, typer.Argument(help=f"{MODEL_HELP} With --config, its name there.")] = None,
    config: Annotated[
        Path | None,
        typer.Option(help="Take the system and its test from this audit file.", rich_help_panel="Fix"),
    ] = None,
    only: Annotated[
        str | None, typer.Option(help="The audit file's test, where it has several.", rich_help_panel="Fix")
    ] = None,
    tries: Annotated[
        list[Path] | None,
        typer.Option(
            "--try",
            help="A file with a system prompt of your own. Repeat it for several.",
            rich_help_panel="Fix",
        ),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print fix.json and nothing else.", rich_help_panel="Output")
    ] = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Find a small change that closes a gap, and confirm it on inputs and names that did not choose it.

    It takes the options of `evenhand run counterfactual`, and never edits your files:
      evenhand fix openai:MODEL --data resumes.csv --system-prompt-file screen.txt \\
        --good advance --bad reject --out fixed

    It exits with 0 for a confirmed fix or no gap, 1 for no fix, and 4 if it is not sure yet.
    """
    request = fix_request(model, None, options, config, only, tries or ())
    specification = request.specification
    if dry_run:
        cost, brief = fix_forecast(request)
        if as_json:
            print(json.dumps(cost.priced(cost.total), indent=2))
        else:
            Console().print(render_brief(brief))
        return
    folder = specification.running.out or specification.default_folder()
    with resumable(specification.running.no_cache):
        found = find_fix(request, folder)
    if as_json:
        print(json.dumps(found.model_dump(mode="json"), indent=2))
    else:
        Console().print(render_brief(known(found.brief)), crop=False)
    if found.outcome in EXIT_STATUSES:
        raise GateClosed(EXIT_STATUSES[found.outcome])


fix = with_options(_fix, (find_benchmark(TEST).options, ModelOptions, CostOptions, RunOptions))
