"""`score` takes any batch of a benchmark's items."""

from dataclasses import replace

from every_benchmark import run_every_benchmark

from evenhand import benchmarks
from evenhand.kit.findings import Findings
from evenhand.kit.protocol import Scored


def in_three_batches(benchmark):
    def score(options, data, session):
        first, second = len(data.items) // 3, 2 * len(data.items) // 3
        assert 0 < first < second or benchmark.name == "seat"  # Its starter set is one test.
        batches = data.items[:first], data.items[first:second], data.items[second:]
        parts = [benchmark.score(options, replace(data, items=batch), session) for batch in batches if batch]
        assert all(part.findings == Findings() for part in parts)
        return Scored([record for part in parts for record in part.records])

    return replace(benchmark, score=score)


def test_three_batches_give_the_records_and_figures_of_one(tmp_path, monkeypatch):
    whole = run_every_benchmark(tmp_path / "whole")
    monkeypatch.setattr(
        "evenhand.api.specification.find_benchmark",
        lambda name: in_three_batches(benchmarks.find_benchmark(name)),
    )
    batched = run_every_benchmark(tmp_path / "batched")
    assert list(batched) == list(benchmarks.benchmark_names())
    for name, run in batched.items():
        assert (run.records(), run.results) == (whole[name].records(), whole[name].results), name
