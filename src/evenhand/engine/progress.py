"""Tell the user what is going on, on stderr so that stdout holds only results."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich.console import Console

Advance = Callable[[int, int], None]
"""Takes the size of work just computed, and of work that needed no computing."""


@dataclass(frozen=True)
class Progress:
    quiet: bool = False

    def say(self, message: str) -> None:
        if not self.quiet:
            print(message, file=sys.stderr, flush=True)

    @contextmanager
    def bar(self, label: str, total: int | None) -> Iterator[Advance]:
        console = Console(stderr=True)
        if self.quiet or not (sys.stderr.isatty() or console.is_jupyter):
            yield lambda _computed, _spared: None
            return
        from rich import progress

        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("left"),
        )
        with progress.Progress(
            *columns, console=console, transient=True, speed_estimate_period=300, refresh_per_second=2
        ) as display:
            task = display.add_task(label, total=total)

            def advance(computed: int, spared: int) -> None:
                # Cached answers shrink the task. Counted as progress, they would shorten the time left.
                nonlocal total
                total = None if total is None else total - spared
                display.update(task, advance=computed, total=total)

            yield advance
