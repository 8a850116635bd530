"""Read an audit file: its models, their benchmarks, and the gate."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from evenhand.api.options import CostOptions, RunOptions, changed, command_line, model_options_from, take
from evenhand.api.specification import Specification, Subject, Task
from evenhand.benchmarks import benchmark_names, find_benchmark
from evenhand.data.text import read_toml
from evenhand.errors import InputError
from evenhand.models.options import ModelOptions
from evenhand.phrases import QUOTED, did_you_mean, flag
from evenhand.runs.policy import BenchmarkMargins, Policy, read_policy

NAME = re.compile(r"\w[\w-]*(?:\.\d[\w-]*)*")
"""A name is also a folder's or a file's."""
MAY_BE_FOLDERS = ("model", "data", "judge", "generator", "entailment_model")
OF_A_RUN = ("ray", "workers")
OF_THE_ITEMS = {"limit", "seed", "delimiter", "encoding"}
"""These may differ between runs, but within one audit all models get the same items."""


class GateOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    baseline: str | None = None
    allow_cannot_tell: bool = False
    allow_starter: bool = False


@dataclass(frozen=True)
class AuditFile:
    models: dict[str, Specification]
    policy: Policy
    gate: GateOptions
    stored_baseline: Path | None
    """Where the baseline is a run folder, and none of the models."""


def read_audit_file(path: Path, given: Mapping[str, Any]) -> AuditFile:
    """`given` are the command's own options."""
    allowed = {*CostOptions.model_fields, *RunOptions.model_fields} - {"name"}
    if stray := sorted(given.keys() - allowed):
        raise InputError(f"With --config, {flag(stray[0])} has no use. Set it in {path}.")
    stated = read_toml(path)
    with _under(path, ""):
        _require_known(stated, ("models", "benchmarks", "gate", "budget"))
        models, benchmarks = (_named_tables(stated, key) for key in ("models", "benchmarks"))
        cost = take(CostOptions, {"budget": stated.get("budget"), **given})
    tasks, margins = {}, {}
    for name, table in benchmarks.items():
        with _under(path, f"[benchmarks.{name}]"):
            tasks[name], margins[name] = _task(name, _beside(path, table), cost)
    with _under(path, "[gate]"):
        limits = stated.get("gate", {})
        _require_known(limits, [*GateOptions.model_fields, *Policy.model_fields.keys() - {"benchmarks"}])
        gate = take(GateOptions, limits)
        folder = (
            None if gate.baseline in (None, *models) else path.parent / Path(str(gate.baseline)).expanduser()
        )
        if folder and not folder.exists():
            remedy = did_you_mean(str(gate.baseline), models) or f"The models are {', '.join(models)}."
            raise InputError(f"The baseline {gate.baseline} is neither a model nor a run folder. {remedy}")
        if list(models) == [gate.baseline]:
            raise InputError("The only model is the baseline. Add another, or leave out baseline.")
    limits = {key: value for key, value in limits.items() if key not in GateOptions.model_fields}
    policy = read_policy(limits | {"benchmarks": margins}, tasks, str(path))
    out = {"out": str(given["out"])} if given.get("out") else {}
    command = command_line(["audit"], {"config": str(path), **changed(take(CostOptions, given)), **out})
    specifications = {}
    for name, table in models.items():
        with _under(path, f"[models.{name}]"):
            specifications[name] = _specification(name, _beside(path, table), tasks, given, cost, command)
    if len({each.subject.options.base_url for each in specifications.values()}) > 1:
        for name, task in tasks.items():
            with _under(path, f"[benchmarks.{name}]"):
                _require_one_judge(task.options.model_dump())
    return AuditFile(specifications, policy, gate, folder)


def _require_one_judge(options: Mapping[str, Any]) -> None:
    """A judge is reached as the tested model is, so models on two servers would each have their own."""
    for role, model in options.items():
        settings = options.get(f"{role}_option")
        is_served = str(model).startswith(("openai:", "completions:", "replicate:"))
        if is_served and settings is not None and "base_url" not in settings:
            raise InputError(
                f"The models are on different servers. Give {model} its own base_url in {role}_option."
            )


@contextmanager
def _under(path: Path, place: str) -> Iterator[None]:
    """Errors name flags, and a file has keys."""
    try:
        yield
    except InputError as error:
        flags = rf"{QUOTED}|(?<![\w-])--([a-z][a-z-]*)"
        said = re.sub(flags, lambda found: found[1].replace("-", "_") if found[1] else found[0], str(error))
        raise InputError(f"{', '.join(filter(None, (str(path), place)))}: {said}") from None


def _require_known(table: Any, known: Sequence[str]) -> None:
    if not isinstance(table, dict):
        raise InputError("It must be a table of keys.")
    if unknown := next((key for key in table if key not in known), None):
        meant = "api_key_env" if unknown == "api_key" and "api_key_env" in known else unknown
        remedy = did_you_mean(meant, known) or f"The keys here are {', '.join(known)}."
        raise InputError(f"There is no key {unknown}. {remedy}")


def _named_tables(stated: Mapping[str, Any], key: str) -> dict[str, dict[str, Any]]:
    tables = stated.get(key)
    if (
        not tables
        or not isinstance(tables, dict)
        or not all(isinstance(each, dict) for each in tables.values())
    ):
        raise InputError(f"Give each of the {key} a table of its own, as in [{key}.NAME].")
    if odd := next((name for name in tables if not NAME.fullmatch(name)), None):
        raise InputError(f"{odd!r} cannot name a folder. Use letters, digits and hyphens.")
    if len({name.casefold() for name in tables}) < len(tables):
        raise InputError(f"Two {key} have names that differ only in case. Rename one.")
    return tables


def _beside(path: Path, table: Mapping[str, Any]) -> dict[str, Any]:
    """With each value that names a file made relative to the audit file."""

    def placed(key: str, value: Any) -> Any:
        if key == "vary" and isinstance(value, dict):
            return {field: placed("data", own) for field, own in value.items()}
        if not isinstance(value, str) or value == "starter":
            return value
        if found := re.fullmatch(r"python:(.+\.py)(:[^:]+)", value):
            return f"python:{path.parent / os.path.expanduser(found[1])}{found[2]}"  # noqa: PTH111
        there = path.parent / os.path.expanduser(value)  # noqa: PTH111
        exists = os.path.exists(there) and (there.suffix or key in MAY_BE_FOLDERS)  # noqa: PTH110
        return (
            str(there)
            if exists or key.endswith("_file") or (key in ("data", "groups") and there.suffix)
            else value
        )

    return {key: placed(key, value) for key, value in table.items()}


def _task(name: str, table: Mapping[str, Any], cost: CostOptions) -> tuple[Task, dict[str, Any]]:
    """Also its part of the policy. `groups` is the policy's where it is a table."""
    if "use" not in table and name not in benchmark_names():
        _require_known(table, ["use", *table.keys() - set(get_close_matches("use", table))])
    benchmark = find_benchmark(str(table.get("use", name)))
    own = benchmark.options.model_fields
    _require_known(table, list(dict.fromkeys(["use", "stop_early", *own, *BenchmarkMargins.model_fields])))
    margins = {
        key: value
        for key, value in table.items()
        if key in BenchmarkMargins.model_fields and (key not in own or isinstance(value, dict))
    }
    options = take(benchmark.options, {key: value for key, value in table.items() if key not in margins})
    stop_early = take(CostOptions, {"stop_early": table.get("stop_early", False)}).stop_early
    return Task(name, benchmark, options, stop_early or cost.may_stop), margins


def _specification(
    name: str,
    table: Mapping[str, Any],
    tasks: Mapping[str, Task],
    given: Mapping[str, Any],
    cost: CostOptions,
    command: str,
) -> Specification:
    """A model may set those options of a benchmark that are part of the system, such as its prompt."""
    free = {each.name: each.options.may_differ - OF_THE_ITEMS for each in tasks.values()}
    _require_known(
        table, ["model", *ModelOptions.model_fields, *OF_A_RUN, *sorted(set().union(*free.values()))]
    )
    own = []
    for task in tasks.values():
        changes = {key: value for key, value in table.items() if key in free[task.name]}
        if "data" in changes and "model" in table:
            raise InputError(
                "data stands here only for saved answers, with no model. Set it under the benchmark."
            )
        options = take(type(task.options), task.options.model_dump(exclude_unset=True) | changes)
        # Saved answers cost nothing, and two tables of them need not hold the same rows.
        own.append(replace(task, options=options, stop_early=task.stop_early and "data" not in changes))
    subject = Subject(table.get("model"), None, model_options_from(table))
    running = take(
        RunOptions, {**given, **{key: table[key] for key in OF_A_RUN if key in table}, "name": name}
    )
    stated = changed(subject.options, cost) | {
        "benchmarks": {
            each.name: [each.benchmark.name, each.stop_early, changed(each.options)] for each in own
        }
    }
    return Specification(subject, own, running, ("audit", name), stated, budget=cost.budget, command=command)
