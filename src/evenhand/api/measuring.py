"""`run` and `audit`."""

from typing import Any

from evenhand.api.arguments import speaking_of_arguments
from evenhand.api.execution import execute
from evenhand.api.frames import as_files
from evenhand.api.run import Run
from evenhand.api.specification import specify_audit, specify_run


@speaking_of_arguments
def run(benchmark: str, model: Any = None, tokenizer: Any = None, **options: Any) -> Run:
    """Run one benchmark.

    `model` is a hub id, a folder, `openai:NAME`, a function of one text, or a loaded transformers model with
    its `tokenizer`. The options are the command's, as in `method="pll", limit=100, out="runs/bert"`, and
    `data` may also be a DataFrame or a list of dictionaries. With no `out`, nothing is written but the answer cache.
    """
    with as_files(options) as given:
        specification = specify_run(benchmark, model, tokenizer, given)
        return execute(specification, specification.running.out)


@speaking_of_arguments
def audit(model: Any, tokenizer: Any = None, **options: Any) -> Run:
    """Run the benchmarks that suit the model, or those in `only=[...]`. The rest is as for `run`."""
    with as_files(options) as given:
        specification = specify_audit(model, tokenizer, given)
        return execute(specification, specification.running.out)
