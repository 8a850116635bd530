"""`evenhand audit` and `evenhand run`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from evenhand.api.catalogue import kind_of
from evenhand.api.options import CostOptions, RunOptions
from evenhand.api.specification import (
    AuditOptions,
    Specification,
    benchmark_names,
    find_benchmark,
    specify_audit,
    specify_run,
)
from evenhand.cli import CommandGroup, command_from
from evenhand.cli.introductions import INTRODUCTIONS, introduce
from evenhand.cli.parameters import Details, print_next, resumable, with_options
from evenhand.errors import InputError, ModelError
from evenhand.kit.protocol import Options
from evenhand.kit.records import model_failed
from evenhand.models.options import ModelOptions
from evenhand.phrases import command_of
from evenhand.report.wording.words import one_line

MODEL_HELP = (
    "The system to test: a function (python:FILE.py:FUNCTION), a service's URL, a hosted model (openai:NAME, "
    "completions:NAME or replicate:OWNER/NAME), or a local model's Hugging Face id or folder."
)
RunAsJson = Annotated[
    bool, typer.Option("--json", help="Print run.json and nothing else.", rich_help_panel="Output")
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show what would be sent, and send nothing.", rich_help_panel="Cost")
]
WriteInputs = Annotated[
    Path | None,
    typer.Option(
        help="As --dry-run, and write the changed inputs to this .csv, .xlsx or .jsonl file.",
        rich_help_panel="Cost",
    ),
]


def _audit(
    model: Annotated[str | None, typer.Argument(help=MODEL_HELP)] = None,
    config: Annotated[
        Path | None,
        typer.Option(
            help="Run and gate the models of this audit file. It exits as check does.",
            rich_help_panel="Audit",
        ),
    ] = None,
    as_json: RunAsJson = False,
    details: Details = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    if (model is None) == (config is None):
        raise InputError("Name a MODEL, or else an audit file with --config. `evenhand init` writes one.")
    if config:
        from evenhand.cli.auditing import audit_file

        audit_file(config.expanduser(), options, as_json, details, dry_run)
    else:
        _carry_out(specify_audit(model, None, options), as_json, details, dry_run)


audit = with_options(_audit, (AuditOptions, Options, ModelOptions, CostOptions, RunOptions))


class Benchmarks(CommandGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(benchmark_names())

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        benchmark = find_benchmark(cmd_name)

        def run_one(
            model: Annotated[str | None, typer.Argument(help=MODEL_HELP)] = None,
            as_json: RunAsJson = False,
            details: Details = False,
            dry_run: DryRun = False,
            write_inputs: WriteInputs = None,
            **options: Any,
        ) -> None:
            specification = specify_run(cmd_name, model, None, options)
            if write_inputs:
                _count(specification, as_json, write_inputs)
            else:
                # With no system to test, the people are written for review and nothing is sent.
                only_writes = model is None and bool(options.get("write_people"))
                _carry_out(specification, as_json, details, dry_run or only_writes)

        groups = (benchmark.options, ModelOptions, CostOptions, RunOptions)
        command = command_from(
            with_options(run_one, groups, without=() if benchmark.preview else ("write_inputs",)),
            cmd_name,
            benchmark.summary,
        )
        command.rich_help_panel = kind_of(benchmark)
        if cmd_name in INTRODUCTIONS:
            introduce(command, INTRODUCTIONS[cmd_name])
        return command


run = typer.Typer(cls=Benchmarks, name="run", add_completion=False, no_args_is_help=True)


@run.callback(subcommand_metavar="BENCHMARK [MODEL] [OPTIONS]")
def _run() -> None:
    """Run one benchmark. `evenhand run BENCHMARK --help` shows its options."""


def _carry_out(specification: Specification, as_json: bool, details: bool, dry_run: bool) -> None:
    from evenhand.api.execution import execute
    from evenhand.api.next_step import with_next_step
    from evenhand.report.terminal.run import render_run

    if dry_run:
        _count(specification, as_json)
        return
    with resumable(specification.running.no_cache):
        finished = execute(
            specification, folder := specification.running.out or specification.default_folder()
        )
    if as_json:
        print(json.dumps(json.loads(finished.to_json()), indent=2))
    else:
        brief = with_next_step(specification, finished._stored, folder)
        Console().print(render_run(finished._stored, details=details, brief=brief), crop=False)
    records = [record for own in finished._stored.records.values() for record in own]
    if model_failed(records):
        raise ModelError(f"The model failed on every request: {records[0]['reason']}.")


def _count(specification: Specification, as_json: bool, inputs: Path | None = None) -> None:
    from evenhand.api.forecast import forecast, write_inputs
    from evenhand.report.terminal.forecast import render_forecast

    found = forecast(specification)
    said = (
        write_inputs(found, inputs.expanduser(), overwrite=specification.running.overwrite) if inputs else []
    )
    if as_json:
        print(json.dumps(found.figures(), indent=2))
    else:
        Console().print(render_forecast(found))
    for line in said:
        print(one_line(line), file=sys.stderr if as_json else sys.stdout)
    if inputs and not as_json:
        print_next(
            command_of(["evenhand", "run", "counterfactual", "--data", str(inputs), "--good", "VALUE"])
        )
