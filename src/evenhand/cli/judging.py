"""`evenhand judge-check`."""

import json
import sys
from typing import Annotated, Any

import typer
from pydantic import BaseModel, create_model
from rich.console import Console

from evenhand.api.judging import measure_judge
from evenhand.api.options import RunOptions
from evenhand.cli.parameters import with_options
from evenhand.errors import ModelError
from evenhand.kit.judges.measuring import CheckOptions
from evenhand.models.options import REACHING, ModelOptions
from evenhand.report.terminal.judge_check import render_check


def _judge_check(
    file: Annotated[
        str, typer.Argument(help="A table with text, label and maybe group; or surge or hatecheck.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print all figures and scores as JSON.")] = False,
    **given: Any,
) -> None:
    """Measure a judge on labelled texts: accuracy, AUC and a confusion table, by group."""
    try:
        check = measure_judge(file, given)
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
        _some(
            CheckOptions,
            "Judge and data",
            set(CheckOptions.model_fields) - {"data", "cluster", "judge_option"},
        ),
        _some(ModelOptions, "Running the judge", REACHING),
        _some(RunOptions, "Output", {"no_cache", "quiet"}),
    ),
)
