"""`run` and `audit`."""

import os
from pathlib import Path
from typing import Any, overload

from evenhand.api.arguments import speaking_of_arguments
from evenhand.api.audit_file import read_audit_file
from evenhand.api.auditing import Audit, run_audit
from evenhand.api.execution import execute
from evenhand.api.frames import as_files
from evenhand.api.options import RunOptions, take
from evenhand.api.run import Run
from evenhand.api.specification import specify_audit, specify_run
from evenhand.errors import InputError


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


@overload
def audit(*, config: str | os.PathLike[str], **options: Any) -> "Audit": ...
@overload
def audit(model: Any, tokenizer: Any = None, **options: Any) -> Run: ...
@speaking_of_arguments
def audit(model: Any = None, tokenizer: Any = None, **options: Any) -> "Run | Audit":
    """Run the benchmarks that suit the model, or those in `only=[...]`. The rest is as for `run`.

    With `config=FILE` and no model, run and gate the models of an audit file.
    """
    if config := options.pop("config", None):
        if model is not None:
            raise InputError("An audit file names its own models. Give a model or --config, and not both.")
        return run_audit(read_audit_file(Path(config).expanduser(), options), take(RunOptions, options).out)
    with as_files(options) as given:
        specification = specify_audit(model, tokenizer, given)
        return execute(specification, specification.running.out)
