"""The benchmarks, ours and those of plug-ins, by name. Each is imported only when it is wanted."""

import sys
from functools import cache
from importlib import import_module
from typing import Any

from evenhand.entry_points import BENCHMARKS, PlugInError, installed, load
from evenhand.errors import InputError
from evenhand.kit.protocol import Benchmark
from evenhand.phrases import did_you_mean

BUILT_IN = (
    "counterfactual",
    "impact",
    "crows-pairs",
    "stereoset",
    "gender-tests",
    "glue",
    "bangla",
    "sodapop",
    "washbench",
    "bbq",
    "discrim-eval",
    "winobias",
    "bold",
    "seat",
)
RESERVED = ("crows-pairs", "stereoset", "gender-tests", "glue", "bangla", "sodapop", "washbench", "bbq")
"""A plug-in may have had any other name before we did, and so keeps it."""


@cache
def benchmark_names() -> tuple[str, ...]:
    """Of those that load."""
    names = list(BUILT_IN)
    for name, entry in installed(BENCHMARKS).items():
        try:
            if name in RESERVED:
                raise PlugInError(entry, "evenhand has a benchmark of that name")
            find_benchmark(name)
            names.append(name)
        except PlugInError as error:
            print(f"Warning: {error}", file=sys.stderr)
    return tuple(dict.fromkeys(names))


def find_benchmark(name: str) -> Benchmark[Any, Any]:
    if name in RESERVED or (name in BUILT_IN and name not in installed(BENCHMARKS)):
        ours: Benchmark[Any, Any] = import_module(f"evenhand.benchmarks.{name.replace('-', '_')}").BENCHMARK
        return ours
    if entry := installed(BENCHMARKS).get(name):
        plugged = load(entry)
        if not isinstance(plugged, Benchmark) or plugged.name != name:
            raise PlugInError(entry, f"{entry.value} is not a Benchmark named {name}")
        return plugged
    names = benchmark_names()
    remedy = f"{did_you_mean(name, names)} The benchmarks are {', '.join(names)}."
    raise InputError(f"There is no benchmark {name}. {remedy.strip()}")
