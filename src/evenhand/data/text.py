"""Reading a user's file as text, JSON or TOML."""

import codecs
import gzip
import io
import json
import re
import stat
import tomllib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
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


def unpacked(content: bytes, path: str | Path) -> bytes:
    """What a gzip file holds, or any other file's content as it is."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        inner = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file ({error}). Get the file again.") from error
    if len(inner) > MAX_BYTES:
        raise InputError(f"{path} unpacks to over the limit of {MAX_BYTES // 2**20} MB. Split it.")
    return inner


@dataclass
class Decoding:
    """How the user's own files are to be read, and which of them turned out not to be UTF-8."""

    encoding: str | None = None
    paths: Sequence[Path] = ()
    """The files and folders that `encoding` is for. Published and built-in files are not the user's."""
    notes: dict[Path, str] = field(default_factory=dict)


# Not an argument, since plug-ins call the readers too, and were written without it.
_DECODING: ContextVar[Decoding | None] = ContextVar("decoding", default=None)


@contextmanager
def decoding(encoding: str | None, paths: Iterable[Path]) -> Iterator[Decoding]:
    try:
        "a".encode(encoding or "utf-8")
    except LookupError:
        raise InputError(
            f"There is no encoding {encoding}. Give --encoding utf-8, cp1252 or the like."
        ) from None
    token = _DECODING.set(current := Decoding(encoding, [path.resolve() for path in paths]))
    try:
        yield current
    finally:
        _DECODING.reset(token)


def decode(content: bytes, path: str | Path) -> str:
    """The text of a file's content, with every line end as a line feed."""
    import chardet

    current = _DECODING.get() or Decoding()
    stated = current.encoding if any(map(Path(path).resolve().is_relative_to, current.paths)) else None
    encoding = (
        stated
        or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    )
    try:
        text = content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = 1 + content.count(b"\n", 0, error.start)
        raise InputError(
            f"{path} is not readable text: line {line} is not {encoding or 'UTF-8'}. "
            "Save it as UTF-8 text, or name its encoding with --encoding."
        ) from error
    if not stated and encoding and codecs.lookup(encoding).name not in ("ascii", "utf-8", "utf-8-sig"):
        sample = re.search(r"\S{0,20}[^\x00-\x7f]\S{0,20}", text)
        current.notes[Path(path)] = (
            f"{path} is not UTF-8, and was read as {encoding}{f', as in “{sample[0]}”' if sample else ''}. "
            "If that is garbled, pass --encoding."
        )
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


def json_object(path: Path) -> dict[str, Any] | None:
    """For a file that is either a table or one JSON object of further objects. None for a table."""
    if path.suffix.lower() not in (".json", ".jsonl"):
        return None
    try:
        value = _DECODER.decode(read_text(path))
    except (ValueError, RecursionError):
        return None
    nested = isinstance(value, dict) and value and all(isinstance(each, dict) for each in value.values())
    return value if nested else None
