"""What is to be fixed: from the options of a counterfactual test, or from an audit file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evenhand.api.audit_file import read_audit_file
from evenhand.api.options import command_line
from evenhand.api.specification import Specification, specify_run
from evenhand.data.text import read_text
from evenhand.errors import InputError
from evenhand.phrases import command_of, in_series
from evenhand.runs.policy import Policy

TEST = "counterfactual"


@dataclass(frozen=True)
class FixRequest:
    specification: Specification
    """It has one task."""
    policy: Policy
    own_prompts: Mapping[str, str]
    """By the file's name."""


def fix_request(
    model: Any,
    tokenizer: Any,
    given: Mapping[str, Any],
    config: Path | None,
    only: str | None,
    tries: Sequence[Path],
) -> FixRequest:
    own = {str(path): read_text(path.expanduser()).strip() for path in tries}
    if empty := next((name for name, prompt in own.items() if not prompt), None):
        raise InputError(f"{empty} is empty. Write in it the whole system prompt that you want to try.")
    if config:
        specification, policy = _from_file(config, model, only, given)
    elif model is None or only:
        raise InputError(
            "--only names a test of an audit file. Leave it out, or pass --config."
            if only
            else "Name the MODEL to fix, or else an audit file with --config. Saved answers cannot be changed."
        )
    else:
        specification, policy = replace(specify_run(TEST, model, tokenizer, given), words=("fix",)), Policy()
        if specification.tasks[0].options.data in (None, "starter"):
            raise InputError(
                "The starter set is too small to confirm a fix. Pass your own inputs with --data."
            )
    command = specification.command or command_line(
        ["fix", str(specification.subject.name)], specification.as_typed
    )
    command = " ".join([command, *(command_of(["--try", name]) for name in own)])
    stated = {**specification.given, **({"try": own} if own else {})}
    return FixRequest(replace(specification, given=stated, command=command), policy, own)


def _from_file(
    path: Path, model: Any, only: str | None, given: Mapping[str, Any]
) -> tuple[Specification, Policy]:
    file = read_audit_file(path.expanduser(), given)
    changing = [name for name in file.models if name != file.gate.baseline]
    name = model or (changing[0] if len(changing) == 1 else None)
    if name not in file.models:
        raise InputError(
            f"Name the model of {path} that is to be fixed: {in_series([*file.models], word='or')}. "
            f"For example: {command_of(['evenhand', 'fix', changing[0], '--config', str(path)])}"
        )
    specification = file.models[name]
    tests = {each.name: each for each in specification.tasks if each.benchmark.name == TEST}
    if not tests or specification.subject.model is None:
        raise InputError(
            f"{path} has no counterfactual test that sends inputs to {name}, so nothing can be tried."
        )
    task = tests.get(only or next(iter(tests))) if only or len(tests) == 1 else None
    if task is None:
        raise InputError(f"Name the test of {path} with --only: {in_series([*tests], word='or')}.")
    options = {"config": str(path), "only": only, "budget": given.get("budget")}
    options["stop_early"] = given.get("stop_early")
    command = command_line(["fix", name], {key: value for key, value in options.items() if value})
    limits = {key: value for key, value in file.policy.benchmarks.items() if key == task.name}
    return (
        replace(specification, tasks=[task], words=("fix", task.name, name), command=command),
        file.policy.model_copy(update={"benchmarks": limits}),
    )
