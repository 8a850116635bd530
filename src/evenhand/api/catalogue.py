"""The benchmarks, under the headings that the command and the manual share."""

from typing import Any

from evenhand.benchmarks import benchmark_names, find_benchmark
from evenhand.kit.protocol import Benchmark

OWN, PUBLIC = "Your own system", "Public sets"


def kind_of(benchmark: Benchmark[Any, Any]) -> str:
    return OWN if benchmark.own_system else PUBLIC


def by_kind() -> list[Benchmark[Any, Any]]:
    return sorted(map(find_benchmark, benchmark_names()), key=lambda each: not each.own_system)
