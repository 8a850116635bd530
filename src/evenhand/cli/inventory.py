"""`evenhand list`, `data` and `cache`: what there is on this machine."""

import sys
from contextlib import closing
from itertools import groupby
from typing import Annotated

import typer
from rich.console import Console

from evenhand.api.catalogue import by_kind, kind_of
from evenhand.api.specification import benchmark_names, find_benchmark
from evenhand.data.downloads import fetch, find
from evenhand.engine.cache import AnswerCache, cache_file, delete_cache
from evenhand.errors import InputError
from evenhand.report.terminal.text import plain, table


def list_benchmarks() -> None:
    console = Console()
    for heading, benchmarks in groupby(by_kind(), kind_of):
        console.print(plain(heading, "bold underline"), "")
        for benchmark in benchmarks:
            needs = " or ".join(sorted(benchmark.needs)) or "none"
            console.print(plain(benchmark.name, "bold"))
            console.print(plain(benchmark.summary))
            console.print(plain(f"Model: {needs}", "dim"))
            console.print(plain(f"Data: {', '.join([*benchmark.published, 'starter'])}, or your file", "dim"))
            console.print()


def data(
    benchmarks: Annotated[list[str] | None, typer.Argument(help="Default: all.")] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check what is on disk, and download nothing.")
    ] = False,
) -> None:
    """Download the published data, or verify the copies that are on disk."""
    failed = False
    for benchmark in [find_benchmark(name) for name in benchmarks or benchmark_names()]:
        for name, file in {**benchmark.published, **benchmark.other_files}.items():
            try:
                path = find(file) if verify else fetch(file, lambda line: print(line, file=sys.stderr))
                print(f"{benchmark.name} {name} ({file.licence}): {path or 'not downloaded'}")
            except InputError as error:
                failed = True
                print(f"Error: {error}", file=sys.stderr)
    if failed:
        raise typer.Exit(InputError.exit_status)


def cache(
    clear: Annotated[
        bool, typer.Option("--clear", help="Delete the answers. Downloaded data stays.")
    ] = False,
    model: Annotated[str | None, typer.Option(help="Only this model's answers.")] = None,
) -> None:
    path = cache_file()
    if not path.exists():
        print(f"The answer cache is empty: {path}")
    elif clear and model is None:
        delete_cache(path)
        print(f"Cleared {path}")
    else:
        with closing(AnswerCache(path)) as answers:
            held = [entry for entry in answers.contents() if model in (None, entry[1])]
            if model is not None and not held:
                raise InputError(f"The cache has no answers of {model}. `evenhand cache` lists the models.")
            if clear:
                answers.forget([key for key, _, _ in held])
                answers.shrink()
                print(f"Cleared the answers of {model}")
            elif held:
                rows = [(name, key[:8], f"{count:,}") for key, name, count in held]
                Console().print(table(("model", "version", "answers"), rows, right=["answers"]))
        print(f"{path}: {path.stat().st_size / 1e6:,.1f} MB")
