"""`evenhand compat`."""

import typer

from evenhand.cli import Command, CommandGroup
from evenhand.cli.parameters import with_options
from evenhand.models.options import LocalOptions, ModelOptions
from evenhand.originals.distractor_results import process_distractor_results
from evenhand.originals.distractors import Generation, generate_distractors
from evenhand.originals.entailment import eval_gender, eval_stereo
from evenhand.originals.executor import executor
from evenhand.originals.metric import metric

SCRIPTS = {
    "metric": with_options(metric, (LocalOptions,)),
    "eval_stereo": with_options(eval_stereo, (LocalOptions,)),
    "eval_gender": with_options(eval_gender, (LocalOptions,)),
    "executor": with_options(executor, (ModelOptions,)),
    "generate_distractors": with_options(generate_distractors, (Generation, LocalOptions)),
    "process_distractor_results": process_distractor_results,
}

compat = typer.Typer(
    cls=CommandGroup,
    name="compat",
    help="Run an original study's command line: write `evenhand compat` in place of `python`.",
    add_completion=False,
    no_args_is_help=True,
)
for _name, _script in SCRIPTS.items():
    compat.command(_name, cls=Command)(_script)
    compat.command(f"{_name}.py", cls=Command, hidden=True)(_script)
