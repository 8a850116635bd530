"""Turn Vega-Lite into SVG in a process of its own.

The converter's JavaScript engine reserves vast address space, and aborts its process under `ulimit -v`.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache

from evenhand.errors import EvenhandError

_PROGRAM = """
import json, sys, vl_convert
vl_convert.vegalite_to_svg({"mark": "point", "data": {"values": []}}, allowed_base_urls=[])
for line in sys.stdin:
    print(json.dumps(vl_convert.vegalite_to_svg(line, allowed_base_urls=[])), flush=True)
"""
_turn = threading.Lock()


class ChartError(EvenhandError):
    """The converter's process ended."""


def warm_up() -> None:
    """Start the engine now, so that it gets ready while other work goes on. A failure shows at the first chart."""
    with _turn, suppress(OSError):
        _process(os.getpid())


def svg_of(specification: str) -> str:
    """`specification` is one line of ASCII."""
    with _turn:
        process = _process(os.getpid())
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(f"{specification}\n")
            process.stdin.flush()
            return str(json.loads(process.stdout.readline()))
        except BaseException as error:
            # Also after Ctrl-C, or the next chart would get this one's picture.
            _process.cache_clear()
            _stop(process)
            if not isinstance(error, OSError | ValueError):
                raise
            raise ChartError(
                "The chart could not be drawn, which happens under a memory limit such as ulimit -v. "
                "Run `evenhand report` on the run's folder without that limit."
            ) from None


@cache
def _process(_parent: int) -> "subprocess.Popen[str]":
    """It starts once, since the engine takes a second to do so. A forked parent gets its own."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    atexit.register(_stop, process)
    return process


def _stop(process: "subprocess.Popen[str]") -> None:
    process.kill()
    with suppress(OSError), process:
        pass
