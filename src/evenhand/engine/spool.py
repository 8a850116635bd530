"""Answers on their way into the cache.

A commit waits some milliseconds for the disk, which would hold up every request to a fast server. So answers are
appended to a plain file, which outlasts a killed process as well, and are committed a few seconds' worth at a time.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

Stored = tuple[str, bytes, str | None, bytes, int]
"""A row of the table `answers`."""


def new_spool(cache: Path) -> Path:
    return cache.with_name(f"{cache.name}-spool-{uuid4().hex}")


def spools_of(cache: Path) -> list[Path]:
    return sorted(cache.parent.glob(f"{cache.name}-spool-*"))


def append(spool: Path, rows: Sequence[Stored]) -> None:
    line = json.dumps(
        [(model, key.hex(), cause, answer.hex(), check) for model, key, cause, answer, check in rows]
    )
    # Opened anew each time, since another run may have taken the file in and deleted it.
    with spool.open("ab") as file:
        file.write(f"{line}\n".encode())


def spooled(spool: Path) -> Iterator[Stored]:
    """A line that was cut short is passed over."""
    with suppress(FileNotFoundError):
        for line in spool.read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                for model, key, cause, answer, check in json.loads(line):
                    yield model, bytes.fromhex(key), cause, bytes.fromhex(answer), check
