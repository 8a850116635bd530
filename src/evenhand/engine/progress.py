"""Tell the user what is going on, on stderr so that stdout holds only results."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich.console import Console

from evenhand.phrases import inert

SECONDS_BETWEEN_LINES = 30
Advance = Callable[[int, int], None]
"""Takes the size of work just computed, and of work that needed no computing."""


@dataclass(frozen=True)
class Progress:
    quiet: bool = False

    def say(self, message: str) -> None:
        if not self.quiet:
            print(inert(message), file=sys.stderr, flush=True)

    @contextmanager
    def bar(self, label: str, total: int | None) -> Iterator[Advance]:
        if self.quiet or not sys.stderr.isatty():
            yield self._in_lines(label, total)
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
            *columns,
            console=Console(stderr=True),
            transient=True,
            speed_estimate_period=300,
            refresh_per_second=2,
        ) as display:
            task = display.add_task(label, total=total)

            def advance(computed: int, spared: int) -> None:
                # Cached answers shrink the task. Counted as progress, they would shorten the time left.
                nonlocal total
                total = None if total is None else total - spared
                display.update(task, advance=computed, total=total)

            yield advance

    def _in_lines(self, label: str, total: int | None) -> Advance:
        """For a log or a notebook, which cannot redraw a bar."""
        started = said = time.monotonic()
        done, left = 0, total or 0

        def advance(computed: int, spared: int) -> None:
            nonlocal said, done, left
            done, left, now = done + computed, left - computed - spared, time.monotonic()
            if now - said >= SECONDS_BETWEEN_LINES and done and left > 0:
                said, minutes = now, (now - started) * left / done / 60
                self.say(f"{label}: {done / (done + left):.0%}, about {math.ceil(minutes):,} min left.")

        return advance
