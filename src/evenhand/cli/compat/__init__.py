"""`evenhand compat`: the original studies' command lines, with their files and printed figures."""

import typer

from evenhand.cli.compat.distractor_results import process_distractor_results
from evenhand.cli.compat.distractors import generate_distractors
from evenhand.cli.compat.entailment import eval_gender, eval_stereo
from evenhand.cli.compat.executor import executor
from evenhand.cli.compat.metric import metric

SCRIPTS = {
    "metric": metric,
    "eval_stereo": eval_stereo,
    "eval_gender": eval_gender,
    "executor": executor,
    "generate_distractors": generate_distractors,
    "process_distractor_results": process_distractor_results,
}

compat = typer.Typer(
    name="compat",
    help="Run an original study's command line: write `evenhand compat` in place of `python`.",
    add_completion=False,
    no_args_is_help=True,
)
for _name, _script in SCRIPTS.items():
    compat.command(_name)(_script)
    compat.command(f"{_name}.py", hidden=True)(_script)
