"""Write a file whole or not at all."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from evenhand.errors import InputError

DRAFT = ".draft-"
ABANDONED_SECONDS = 86_400
"""An older draft is a killed command's. A newer one may still be in use."""


@contextmanager
def drafted(target: Path) -> Iterator[Path]:
    """A draft that becomes the target in one step if all goes well, and otherwise vanishes."""
    target.parent.mkdir(parents=True, exist_ok=True)
    for left in target.parent.glob(f"{DRAFT}*"):
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(left)
    with tempfile.TemporaryDirectory(prefix=DRAFT, dir=target.parent) as folder:
        draft = Path(folder, target.name)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    try:
        if path.exists() and not path.is_file():  # A pipe or /dev/null must not be replaced.
            with path.open("wb") as file:
                yield file
        else:
            with drafted(path.resolve()) as draft, draft.open("wb") as file:
                yield file
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Make room or choose another place, and run again."
        ) from error


def write_file(path: Path, content: bytes) -> None:
    with writing(path) as file:
        file.write(content)
