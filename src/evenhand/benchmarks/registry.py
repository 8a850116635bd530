"""Find benchmarks by name. A module is imported only when its benchmark is wanted."""

from difflib import get_close_matches
from importlib import import_module
from typing import Any

from evenhand.benchmarks.protocol import Benchmark
from evenhand.errors import InputError

BUILT_IN = ("crows-pairs", "stereoset", "gender-tests", "glue", "bangla", "sodapop", "washbench", "bbq")


def benchmark_names() -> list[str]:
    return [name for name in BUILT_IN if _ready(name)]


def _ready(name: str) -> bool:
    try:
        return hasattr(import_module(f"evenhand.benchmarks.{name.replace('-', '_')}"), "BENCHMARK")
    except Exception:
        return False


def find_benchmark(name: str) -> Benchmark[Any, Any]:
    if name not in BUILT_IN:
        names = benchmark_names()
        guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name.lower(), names, 1))
        raise InputError(f"There is no benchmark {name}.{guess} The benchmarks are {', '.join(names)}.")
    benchmark: Benchmark[Any, Any] = import_module(f"evenhand.benchmarks.{name.replace('-', '_')}").BENCHMARK
    return benchmark
