"""Reading a user's file as text, JSON or TOML."""

import json
import stat
import tomllib
from pathlib import Path
from typing import Any

from evenhand.errors import InputError

MAX_BYTES = 500 * 2**20

# What editors and spreadsheets save. Among all that chardet knows, a few accents often fit a rare one best.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5", "euc-jp"),
]


def read_bytes(path: str | Path) -> bytes:
    """The content of a file that is within the size limit."""
    path = Path(path)
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError(f"{path} is a folder. Name a file in it.")
        if status.st_size <= MAX_BYTES:
            with path.open("rb") as file:
                content = file.read(status.st_size or MAX_BYTES + 1)  # A pipe reports no size.
            if len(content) <= MAX_BYTES:
                return content
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}). Check the path and its permissions."
        ) from error
    raise InputError(f"{path} is over the limit of {MAX_BYTES // 2**20} MB. Split it into smaller files.")


def decode(content: bytes, path: str | Path) -> str:
    """The text of a file's content, with every line end as a line feed."""
    import chardet

    encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        text = content.decode(encoding or "utf-8")
    except UnicodeError as error:
        raise InputError(f"{path} is not readable text. Save it as UTF-8 text.") from error
    # Files that were joined end to end have a byte order mark at each join.
    text = text.replace("\n\ufeff", "\n")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | Path) -> str:
    """A file's text, whatever its encoding, with every line end as a line feed."""
    return decode(read_bytes(path), path)


def read_toml(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct it there.") from None


def read_json(path: str | Path) -> Any:
    """The value that a JSON file holds."""
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path} is empty. Check that it was saved or downloaded whole.")
    return parse_json(text, path)


def parse_json(text: str, path: str | Path, line: int | None = None) -> Any:
    """The value in a whole file's text or, given its number, in one line of it."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {line or error.lineno}, column {error.colno}: not valid JSON "
            f"({error.msg.removesuffix(' at')}). Correct it there, or get the file again if it was cut off."
        ) from error
    except (ValueError, RecursionError) as error:
        place = f"{path}, line {line}" if line else path
        cause = "values are nested too deeply" if isinstance(error, RecursionError) else error
        raise InputError(f"{place}: {cause}. Correct the JSON.") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # The json module would keep the last value of a repeated key, and say nothing.
    values = dict(pairs)
    if len(values) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"an object has the key {key!r} twice")
            seen.add(key)
    return values


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)
