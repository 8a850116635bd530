"""Tables that a Python caller holds in memory, put where the readers of files can take them."""

import hashlib
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from pydantic_core import to_json

from evenhand.data.writing import write_file
from evenhand.errors import InputError
from evenhand.folders import cache_folder
from evenhand.phrases import first_line

TABLES = ("data", "groups")


@contextmanager
def as_files(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Each is named by its content, so that the same call resumes. It is deleted when the call ends."""
    settled = dict(options)
    with ExitStack() as stack:
        for name in TABLES:
            given = options.get(name)
            if isinstance(given, list | tuple) or hasattr(given, "to_json"):
                content = _json_lines(name, given)
                path = cache_folder() / "given" / hashlib.sha256(content).hexdigest()[:16] / f"your {name}"
                write_file(path, content)
                stack.callback(shutil.rmtree, path.parent, ignore_errors=True)
                settled[name] = str(path)
        yield settled


def _json_lines(name: str, given: Any) -> bytes:
    if not len(given):
        raise InputError(f"{name} has no rows. Add one for each input.")
    try:
        if hasattr(given, "to_json"):
            frame = given.to_frame("text") if given.ndim == 1 else given
            frame = frame.reset_index() if any(frame.index.names) else frame
            return str(
                frame.to_json(orient="records", lines=True, double_precision=15, date_format="iso")
            ).encode()
        rows = ({"text": row} if isinstance(row, str) else dict(row) for row in given)
        return b"\n".join(
            to_json(row, inf_nan_mode="null", fallback=lambda value: value.tolist()) for row in rows
        )
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} must be a DataFrame or a list of dictionaries ({first_line(error)})."
        ) from None
