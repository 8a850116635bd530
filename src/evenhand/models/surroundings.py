"""What a user's function may change in the process while it runs, and must not change for us."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from evenhand.models.own_modules import OwnModules


@dataclass
class Surroundings:
    modules: OwnModules | None = None
    _folder: Path | None = None
    """Where the function has moved to."""

    @contextmanager
    def entered(self) -> Iterator[None]:
        ours = Path.cwd()
        os.chdir(self._folder or ours)
        try:
            with _output_to_stderr(), self.modules.in_place() if self.modules else nullcontext():
                yield
                self._folder = None if Path.cwd() == ours else Path.cwd()
        finally:
            os.chdir(ours)


@contextmanager
def _output_to_stderr() -> Iterator[None]:
    """What it prints must not mix with the results, even from native code or a child process."""
    _flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _flush()
        os.dup2(original, 1)
        os.close(original)


def _flush() -> None:
    if sys.__stdout__:
        sys.__stdout__.flush()
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
