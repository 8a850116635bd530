"""`evenhand init`, and `evenhand audit --config`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from evenhand.api.audit_file import AuditFile, read_audit_file
from evenhand.api.auditing import GATE, run_audit
from evenhand.api.example import FOLDER, write_example
from evenhand.api.forecast import forecast
from evenhand.api.options import RunOptions, take
from evenhand.api.run import REPORT
from evenhand.cli import GateClosed
from evenhand.cli.deciding import EXIT_STATUSES
from evenhand.cli.parameters import print_next, resumable
from evenhand.kit.brief import NextStep
from evenhand.phrases import command_of, counted
from evenhand.report.terminal.forecast import render_forecast
from evenhand.report.terminal.gate import render_gate
from evenhand.report.terminal.run import render_run
from evenhand.report.terminal.text import plain
from evenhand.report.wording.words import one_line


def init(
    file: Annotated[Path, typer.Argument(help="The file to write.")] = Path("evenhand.toml"),
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace it if it exists.")] = False,
) -> None:
    write_example(file.expanduser(), overwrite=overwrite)
    print(one_line(f"Wrote {file}, with a small example in {file.parent / FOLDER}."))
    print("It runs offline as it is. Then put your own system and inputs in it.")
    print_next(command_of(["evenhand", "audit", "--config", str(file)]))


def audit_file(config: Path, given: dict[str, Any], as_json: bool, details: bool, dry_run: bool) -> None:
    file, running = read_audit_file(config, given), take(RunOptions, given)
    if dry_run:
        _count(file, as_json)
        return
    out = running.out or Path("evenhand-runs", config.stem)
    with resumable(running.no_cache):
        audit = run_audit(file, out)
    if as_json:
        gates = {name: gate.model_dump(mode="json") for name, gate in audit.gates.items()}
        print(json.dumps({"outcome": audit.outcome, "passed": audit.passed, "gates": gates}, indent=2))
    else:
        for run in audit.runs.values() if details else ():
            Console().print(render_run(run._stored, details=True), "")
        models = [model for run in audit.runs.values() if (model := run._stored.manifest.model)]
        sent = counted(sum(each.computed for each in models), "request")
        step = NextStep(f"Open {out / REPORT}, or paste {out / GATE} into the pull request.")
        Console().print(
            render_gate(
                *audit.gates.values(), details=details, step=step, aside=f"The whole audit sent {sent}."
            ),
            crop=False,
        )
    if not audit.passed:
        raise GateClosed(EXIT_STATUSES[audit.outcome])


def _count(file: AuditFile, as_json: bool) -> None:
    found = {name: forecast(each) for name, each in file.models.items()}
    total = sum(each.total.requests for each in found.values())
    if as_json:
        models = {name: each.figures() for name, each in found.items()}
        print(json.dumps({"requests": total, "models": models}, indent=2))
        return
    for name, each in found.items():
        Console().print(plain(name, "bold"), render_forecast(each), "")
    print(f"In all, {total:,} requests, before any early stop or budget.")
