"""`evenhand judge-check`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import BaseModel, create_model
from rich.console import Console

from evenhand.api.options import RunOptions, take
from evenhand.benchmarks.washbench.judge_check import CheckOptions, check_judge
from evenhand.cli.parameters import with_options
from evenhand.data.text import decoding
from evenhand.engine.cache import digest
from evenhand.engine.progress import Progress
from evenhand.engine.session import SHARED_OPTIONS, Session
from evenhand.errors import ModelError
from evenhand.models.options import ModelOptions
from evenhand.report.judge_check import render_check
from evenhand.report.words import one_line


def _judge_check(
    file: Annotated[
        str, typer.Argument(help="A table with text, label and maybe group; or surge or hatecheck.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print all figures and scores as JSON.")] = False,
    **given: Any,
) -> None:
    """Measure a judge on labelled texts: accuracy, AUC and a confusion table, by group."""
    options, running = take(CheckOptions, given | {"data": file}), take(RunOptions, given)
    scope = digest(["judge-check", options.model_dump(mode="json")]).hex()
    progress = Progress(running.quiet)
    try:
        with Session(
            None, take(ModelOptions, given), use_cache=not running.no_cache, progress=progress, scope=scope
        ) as session:
            with decoding(options.encoding, [Path(file).expanduser()]) as decoded:
                check = check_judge(options, session)
            for note in decoded.notes.values():
                session.say(one_line(note))
            session.finish()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        raise typer.Exit(130) from None
    if as_json:
        print(json.dumps(check.model_dump(mode="json"), indent=2))
    else:
        for part in render_check(check):
            Console().print(part)
    if all(item.get("cause") not in (None, "empty") for item in check.items):
        raise ModelError(f"The judge scored no text: {check.items[0]['reason']}")


def _some(group: type[BaseModel], title: str, names: set[str]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (each.annotation, each) for name, each in group.model_fields.items() if name in names
    }
    return create_model(group.__name__, __doc__=title, **fields)


judge_check = with_options(
    _judge_check,
    (
        _some(CheckOptions, "Judge and data", set(CheckOptions.model_fields) - {"data", "cluster"}),
        _some(ModelOptions, "Running the judge", SHARED_OPTIONS),
        _some(RunOptions, "Output", {"no_cache", "quiet"}),
    ),
)
