"""What a run is to do. Flags, keywords and an audit file all come down to this."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from evenhand.api.options import (
    INCIDENTAL,
    CostOptions,
    RunOptions,
    changed,
    command_line,
    model_options_from,
    reject_unknown,
    take,
)
from evenhand.benchmarks import benchmark_names as benchmark_names
from evenhand.benchmarks import find_benchmark as find_benchmark
from evenhand.engine.cache import digest
from evenhand.errors import InputError
from evenhand.kit.protocol import Benchmark, Options
from evenhand.models.credentials import hidden, is_service
from evenhand.models.functions import function_name, is_function
from evenhand.models.options import ApplicationOptions, ModelOptions
from evenhand.runs.no_text import require_own_system


class AuditOptions(BaseModel):
    """Audit"""

    model_config = ConfigDict(extra="forbid", frozen=True)

    only: list[str] = Field([], description="Run just this benchmark. Repeat it for several.")


@dataclass(frozen=True)
class Subject:
    """The model under test, and how it is reached."""

    model: Any
    tokenizer: Any
    options: ModelOptions

    @cached_property
    def name(self) -> str | None:
        if is_service(self.model):
            return str(hidden(self.model.strip()))
        if self.model is None or isinstance(self.model, str):
            return self.model
        return os.fspath(self.model) if isinstance(self.model, os.PathLike) else _loaded_name(self.model)


@dataclass(frozen=True)
class Task:
    """One benchmark of a run, with its own options."""

    name: str
    """The benchmark's, unless an audit file gives another."""
    benchmark: Benchmark[Any, Any]
    options: Options
    stop_early: bool = False


@dataclass(frozen=True)
class Specification:
    subject: Subject
    tasks: Sequence[Task]
    running: RunOptions
    words: tuple[str, ...]
    """What comes before the model on the command line."""
    given: Mapping[str, Any]
    """The options that were changed, from which that line is written."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    optional: bool = False
    """Whether a benchmark that does not suit the model is left out, rather than an error."""
    budget: int | None = None
    command: str | None = None
    """What repeats it, where that is an audit file's command."""
    prompt_file: str | None = None
    """Where the system prompt was read from."""

    def __post_init__(self) -> None:
        if self.running.no_text:
            require_own_system(task.benchmark for task in self.tasks)
        model = self.subject.model
        names = [model, *(value for task in self.tasks for value in vars(task.options).values())]
        served = any(isinstance(name, str) and re.match(r"[\w-]+:", name) for name in names)
        if self.subject.options.base_url and isinstance(model, str) and not served:
            raise InputError(
                f"--base-url has no use here: {model} would be loaded on this machine. "
                f"To test the server's model, write openai:{model}."
            )

    def line(self, **changes: Any) -> str:
        """The command. A change to None leaves that option out."""
        options = {name: value for name, value in {**self.given, **changes}.items() if value is not None}
        line = self.command or command_line([*self.words, *filter(None, [self.subject.name])], options)
        return f"{line} --no-text" if self.running.no_text else line

    @property
    def as_typed(self) -> dict[str, Any]:
        """`given`, with the system prompt's file in place of its text."""
        if self.prompt_file is None:
            return dict(self.given)
        others = {name: value for name, value in self.given.items() if name != "system_prompt"}
        return others | {"system_prompt_file": self.prompt_file}

    @cached_property
    def key(self) -> str:
        decisive = {name: value for name, value in self.given.items() if name not in INCIDENTAL}
        return digest([self.words, self.subject.name, decisive]).hex()

    def default_folder(self) -> Path:
        name = re.sub(r"[^\w.]+", "-", f"{self.words[-1]} {Path(self.subject.name or '').name}"[:80])
        return Path("evenhand-runs", f"{name.strip('-.')}-{self.key[:6]}")


SINCE_THE_FIRST_RELEASE = {
    "name",
    "system_prompt_file",
    "stop_early",
    "budget",
    "logprobs",
    "extra",
    "start_token",
    "resume",
    "no_text",
    *ApplicationOptions.model_fields,
}
"""A plug-in may have had an option by one of these names before evenhand did, and keeps it."""


def specify_run(name: str, model: Any, tokenizer: Any, given: Mapping[str, Any]) -> Specification:
    benchmark = find_benchmark(name)
    reject_unknown(given, (benchmark.options, ModelOptions, CostOptions, RunOptions))
    its_own = benchmark.options.model_fields.keys()
    ours = {name: value for name, value in given.items() if name not in its_own & SINCE_THE_FIRST_RELEASE}
    if clashing := sorted(its_own & ours.keys() & {*ModelOptions.model_fields, *RunOptions.model_fields}):
        raise InputError(
            f"The plug-in {name} has an option {clashing[0]}, and so has evenhand. Its author must rename it."
        )
    cost, subject = take(CostOptions, ours), Subject(model, tokenizer, model_options_from(ours))
    task = Task(name, benchmark, take(benchmark.options, given), cost.may_stop)
    stated = changed(task.options, subject.options, cost)
    running, file = take(RunOptions, ours), take(ModelOptions, ours).system_prompt_file
    return Specification(
        subject, [task], running, ("run", name), stated, budget=cost.budget, prompt_file=file
    )


def specify_audit(model: Any, tokenizer: Any, given: Mapping[str, Any]) -> Specification:
    reject_unknown(given, (AuditOptions, Options, ModelOptions, CostOptions, RunOptions))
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
        if benchmark not in chosen and not benchmark.own_system
    }
    settings, cost = shared.model_dump(exclude_unset=True), take(CostOptions, given)
    return Specification(
        Subject(model, tokenizer, model_options),
        [Task(each.name, each, take(each.options, settings), cost.may_stop) for each in chosen],
        take(RunOptions, given),
        ("audit",),
        changed(audit, shared, model_options, cost),
        left_out,
        optional=not audit.only,
        budget=cost.budget,
    )


def _loaded_name(model: Any) -> str:
    if is_function(model) and not hasattr(model, "identity"):
        return function_name(model)
    return str(getattr(model, "name", None) or getattr(model, "name_or_path", None) or type(model).__name__)
