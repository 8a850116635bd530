"""`run` and `audit`."""

from typing import Any

from evenhand.api.command import audit_command, run_command
from evenhand.api.execution import execute
from evenhand.api.run import Run


def run(benchmark: str, model: Any = None, tokenizer: Any = None, **options: Any) -> Run:
    """Run one benchmark.

    `model` is a hub id, a folder, `openai:NAME`, `replicate:OWNER/NAME`, or a loaded transformers model
    with its `tokenizer`. The options are the command's, as in `method="pll", limit=100, out="runs/bert"`.
    With no `out`, nothing is written but the answer cache.
    """
    command = run_command(benchmark, model, tokenizer, options)
    return execute(command, command.run_options.out)


def audit(model: Any, tokenizer: Any = None, **options: Any) -> Run:
    """Run the benchmarks that suit the model, or those in `only=[...]`. The rest is as for `run`."""
    command = audit_command(model, tokenizer, options)
    return execute(command, command.run_options.out)
