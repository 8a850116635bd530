"""One call of `run` or `audit`, with its options checked."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from evenhand.api.options import (
    INCIDENTAL,
    RunOptions,
    changed,
    command_line,
    model_options_from,
    reject_unknown,
    take,
)
from evenhand.benchmarks.protocol import Benchmark, Options
from evenhand.benchmarks.registry import benchmark_names, find_benchmark
from evenhand.engine.cache import digest
from evenhand.errors import InputError
from evenhand.models.options import ModelOptions


class AuditOptions(BaseModel):
    """Audit"""

    model_config = ConfigDict(extra="forbid", frozen=True)

    only: list[str] = Field([], description="Run just this benchmark. Repeat it for several.")


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    """What comes before the model on the command line."""

    model: Any
    tokenizer: Any
    benchmarks: Sequence[tuple[Benchmark[Any, Any], Options]]
    given: Mapping[str, Any]
    model_options: ModelOptions
    run_options: RunOptions
    left_out: Mapping[str, str]
    optional: bool = False
    """Whether a benchmark that does not suit the model is left out, rather than an error."""

    def __post_init__(self) -> None:
        names = [self.model, *(value for _, options in self.benchmarks for value in vars(options).values())]
        served = any(isinstance(name, str) and re.match(r"[\w-]+:", name) for name in names)
        if self.model_options.base_url and isinstance(self.model, str) and not served:
            raise InputError(
                f"--base-url has no use here: {self.model} would be loaded on this machine. "
                f"To test the server's model, write openai:{self.model}."
            )

    @cached_property
    def model_name(self) -> str | None:
        if self.model is None or isinstance(self.model, str):
            return self.model
        return os.fspath(self.model) if isinstance(self.model, os.PathLike) else _loaded_name(self.model)

    def line(self, revision: str | None = None) -> str:
        pinned = {"revision": revision} if revision else {}
        return command_line([*self.words, *filter(None, [self.model_name])], {**self.given, **pinned})

    @cached_property
    def key(self) -> str:
        decisive = {name: value for name, value in self.given.items() if name not in INCIDENTAL}
        return digest([self.words, self.model_name, decisive]).hex()

    def default_folder(self) -> Path:
        name = re.sub(r"[^\w.]+", "-", f"{self.words[-1]} {Path(self.model_name or '').name}"[:80])
        return Path("evenhand-runs", f"{name.strip('-.')}-{self.key[:6]}")


def clashes(benchmark: Benchmark[Any, Any]) -> set[str]:
    return set(benchmark.options.model_fields) & {*ModelOptions.model_fields, *RunOptions.model_fields}


def run_command(name: str, model: Any, tokenizer: Any, given: Mapping[str, Any]) -> Command:
    benchmark = find_benchmark(name)
    reject_unknown(given, (benchmark.options, ModelOptions, RunOptions))
    if clashing := sorted(clashes(benchmark) & given.keys()):
        raise InputError(
            f"The plug-in {name} has an option {clashing[0]}, and so has evenhand. Its author must rename it."
        )
    options, model_options = take(benchmark.options, given), model_options_from(given)
    stated, run_options = changed(options, model_options), take(RunOptions, given)
    return Command(
        ("run", name), model, tokenizer, [(benchmark, options)], stated, model_options, run_options, {}
    )


def audit_command(model: Any, tokenizer: Any, given: Mapping[str, Any]) -> Command:
    reject_unknown(given, (AuditOptions, Options, ModelOptions, RunOptions))
    if isinstance(given.get("only"), str):
        given = {**given, "only": [given["only"]]}
    audit, shared, model_options = take(AuditOptions, given), take(Options, given), model_options_from(given)
    candidates = [find_benchmark(name) for name in dict.fromkeys(audit.only or benchmark_names())]
    chosen = [benchmark for benchmark in candidates if audit.only or benchmark.in_audit]
    if shared.data not in (None, "starter") and len(audit.only) != 1:
        raise InputError(f"--data {shared.data} can suit only one benchmark. Name it with --only.")
    left_out = {
        benchmark.name: f"It needs more models or much more time, so it runs only with --only {benchmark.name}."
        for benchmark in candidates
        if benchmark not in chosen
    }
    settings = shared.model_dump(exclude_unset=True)
    return Command(
        ("audit",),
        model,
        tokenizer,
        [(benchmark, take(benchmark.options, settings)) for benchmark in chosen],
        changed(audit, shared, model_options),
        model_options,
        take(RunOptions, given),
        left_out,
        optional=not audit.only,
    )


def _loaded_name(model: Any) -> str:
    return str(getattr(model, "name", None) or getattr(model, "name_or_path", None) or type(model).__name__)
