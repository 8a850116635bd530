"""One name, one type: a reader who meets a type's name anywhere in the source knows which it is."""

import ast
from collections import defaultdict
from pathlib import Path

import evenhand

SOURCE = Path(evenhand.__file__).parent


def type_names(module):
    """Its classes and type aliases. A TypeVar stands for any type, so it names none."""
    for node in ast.parse(module.read_text(encoding="utf-8")).body:
        match node:
            case ast.ClassDef(name=name):
                yield name
            case ast.Assign(value=ast.Call(func=ast.Name(id="TypeVar" | "ParamSpec"))):
                pass
            case ast.Assign(targets=[ast.Name(id=name)]) if (
                name.lstrip("_")[:1].isupper() and not name.isupper()
            ):
                yield name


def test_no_two_types_share_a_name():
    modules = defaultdict(list)
    for module in SOURCE.rglob("*.py"):
        for name in type_names(module):
            modules[name].append(str(module.relative_to(SOURCE)))
    assert modules["Estimate"] == ["stats/estimate.py"]
    assert {name: places for name, places in modules.items() if len(places) > 1} == {}
