"""A program written against a release keeps working. `interface.txt` lists what it may rely on.

To record what you have added: python tests/promises/test_interface.py
"""

import dataclasses
import inspect
import re
from enum import Enum
from functools import cached_property
from importlib import import_module
from pathlib import Path

from pydantic import BaseModel

import evenhand
from evenhand import plugin
from evenhand.api.auditing import Audit
from evenhand.api.deciding import Comparison, Gate
from evenhand.api.fixing.result import Fix
from evenhand.cli import COMMANDS, command_from
from evenhand.data.table import Row
from evenhand.engine.asker import Asker
from evenhand.kit.choice import Choice
from evenhand.runs.compare import BenchmarkChanges, Change, MovedItem
from evenhand.runs.gate_figures import Check

SNAPSHOT = Path(__file__).with_name("interface.txt")
HANDED_OUT = (Audit, Fix, Comparison, BenchmarkChanges, Change, MovedItem, Gate, Check, Asker, Choice, Row)
"""Users get these from a call, and never make them. The same goes for a Measure."""
INTERNAL = re.compile(
    r"Session\.(begin|finish|rest|must_resume|can_resume_a_function)|Asker\.(stream|back_end|is_local|reads_labels|forget|has_kept_answers|ranker)|\.size$"
    r"|Description\.abilities|Metric\.interval|Measure\.(sample|doubt|missing|outcome|varied|key)|Point\.shows"
    r"|Benchmark\((adapt|prepare|own_system|stratum|preview) |Check\.estimate|Findings\(exhibits "
    r"|Description\(activation |Metric\(simultaneous |Reply\((probabilities|least_listed) |read_table\(unique_ids "
    r"|Fix\.(brief|command_key)"
    r"|Gate\.gates_words|BenchmarkChanges\.label|ModelOptions\.cost|Estimate\.key"
    r"|Session\(resume "
    r"|locate\(option |number_in\(decimal_comma "
    r"|\((as_encoded|reads_suppositions|pooled|interval|item_range|highlights|tables|header|keep_others) "
)
"""What only evenhand's own code uses. docs/plug-ins.md says so."""


def parameters(name, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        where = (
            f"at {place}"
            if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
            else each.kind.name.lower()
        )
        plain = isinstance(each.default, str | int | float | tuple | None)
        default = "" if each.default is each.empty else f" = {each.default!r}" if plain else " = ..."
        yield f"{name}({each.name} {where}{default})"


def members(name, thing):
    yield name
    if inspect.isfunction(thing):
        yield from parameters(name, thing)
    if not inspect.isclass(thing):
        return
    if issubclass(thing, Enum):
        yield from (f"{name}.{each.name} = {each.value}" for each in thing)
    elif issubclass(thing, BaseModel):
        yield from (f"{name}.{field}" for field in thing.model_fields)
    elif thing in (*HANDED_OUT, plugin.Measure) and dataclasses.is_dataclass(thing):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(thing))
    elif dataclasses.is_dataclass(thing):
        yield from parameters(name, thing)
    for attribute, value in vars(thing).items():
        offered = inspect.isfunction(value) or isinstance(value, property | cached_property | classmethod)
        if offered and not attribute.startswith("_"):
            yield from members(f"{name}.{attribute}", getattr(value, "__func__", value))


def flags(name, command):
    yield name
    for place, each in enumerate(command.params):
        called = f"argument {place}" if each.param_type_name == "argument" else "/".join(each.opts)
        yield f"{name} {called}" + (" (required)" if each.required else f" = {each.default}")
        yield from (f"{name} {called} takes {choice}" for choice in each.type_descriptor.choices or ())
    if hasattr(command, "list_commands"):
        for own in command.list_commands(None):
            yield from flags(f"{name} {own}", command.get_command(None, own))


def interface():
    things = {
        f"{each.__name__}.{name}": getattr(each, name) for each in (evenhand, plugin) for name in each.__all__
    }
    things |= {each.__name__: each for each in HANDED_OUT}
    lines = {line for name, thing in things.items() for line in members(name, thing)}
    for name, (module, function, _, summary) in COMMANDS.items():
        target = getattr(import_module(f"evenhand.cli.{module}"), function)
        lines.update(flags(f"evenhand {name}", command_from(target, name, summary)))
    return {line for line in lines if not INTERNAL.search(line)}


def recorded():
    return set(SNAPSHOT.read_text(encoding="utf-8").splitlines())


def test_nothing_that_was_released_is_gone_or_changed():
    # What was required may gain a default.
    now = interface()
    required = {
        re.sub(r" = None\)$", ")", re.sub(r"(argument \d) = None$", r"\1 (required)", each)) for each in now
    }
    assert sorted(recorded() - now - required) == []


def test_nothing_becomes_public_by_accident():
    assert sorted(interface() - recorded()) == []


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(recorded() | interface())), encoding="utf-8")
