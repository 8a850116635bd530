"""Write a run folder whole or not at all, and read one back."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from evenhand.data.writing import DRAFT
from evenhand.errors import InputError
from evenhand.kit.findings import Table
from evenhand.kit.records import Record
from evenhand.phrases import first_line
from evenhand.runs.format_1 import with_codes
from evenhand.runs.manifest import FORMAT_VERSION, Manifest, StoredRun

MANIFEST = "run.json"
UNFINISHED = "unfinished.json"
"""Stands in the folder while a run goes on, so that an earlier run there is not taken for its result."""

LOCK = ".lock"
_RECORD = TypeAdapter(Record)  # Writes what is not finite as null, so the JSON stays strict.


def _check_destination(folder: Path, command_key: str, *, overwrite: bool) -> None:
    with _writing(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. --out takes a folder.")
        contents = [path for path in folder.glob("*") if not path.name.startswith((LOCK, DRAFT))]
    stated = _stated(folder / UNFINISHED) or _stated(folder / MANIFEST)
    if contents and not overwrite and stated.get("command_key") != command_key:
        held = f"the run of another command ({stated['command']})" if "command" in stated else "other files"
        raise InputError(f"{folder} holds {held}. Choose another --out, or pass --overwrite.")


@contextmanager
def claimed(folder: Path, command_key: str, *, overwrite: bool) -> Iterator[None]:
    """Keep other commands out of the folder, and clear what a killed one left there."""
    _check_destination(folder, command_key, overwrite=overwrite)
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    lock = FileLock(folder / LOCK, timeout=0)
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"Another command is writing to {folder}. Wait for it, or choose another --out."
            ) from None
    try:
        _check_destination(folder, command_key, overwrite=overwrite)
        for draft in folder.glob(f"{DRAFT}*"):
            shutil.rmtree(draft, ignore_errors=True)
        yield
    finally:
        lock.release()
        if made and all(path.name == LOCK for path in folder.glob("*")):
            with suppress(OSError):
                (folder / LOCK).unlink(missing_ok=True)
                for path in made:
                    path.rmdir()


def attempt_in(folder: Path, command_key: str) -> str:
    """The name under which the run's answers are kept: that of the run which it goes on with, or a new one."""
    if (stated := _stated(folder / UNFINISHED)).get("command_key") == command_key:
        return str(stated.get("attempt", command_key))
    stated = _stated(folder / MANIFEST)
    return (stated.get("attempt") if stated.get("command_key") == command_key else None) or uuid4().hex


def mark_unfinished(folder: Path, command: str, command_key: str, attempt: str) -> None:
    stated = {"command": command, "command_key": command_key, "attempt": attempt}
    _place(folder, {UNFINISHED: [json.dumps(stated).encode()]})


def write_run(
    folder: Path, run: StoredRun, renderings: Mapping[str, str], outdated: Sequence[str] = ()
) -> Manifest:
    """`renderings` are further files, by name. Only what is `outdated`, or an earlier run wrote, is removed."""
    # Records hold every text that was sent, so they are written one at a time, and the manifest last.
    files: dict[str, Iterable[bytes]] = {
        f"items/{name}.jsonl": map(_line, records) for name, records in run.records.items()
    }
    files |= {f"tables/{name}.json": [table.model_dump_json().encode()] for name, table in run.tables.items()}
    files |= {name: [text.encode()] for name, text in renderings.items()}
    manifest = run.manifest.model_copy(update={"files": {}})

    def summed(name: str) -> Iterator[bytes]:
        checksum = hashlib.sha256()
        for piece in files[name]:
            checksum.update(piece)
            yield piece
        manifest.files[name] = checksum.hexdigest()

    earlier = _stated(folder / MANIFEST).get("files")
    _place(folder, {**{name: summed(name) for name in files}, MANIFEST: map(_written, [manifest])})
    with _writing(folder):
        for name in outdated:
            (folder / name).unlink(missing_ok=True)
        for path in [*folder.glob("items/*"), *folder.glob("tables/*")]:
            name = path.relative_to(folder).as_posix()
            if isinstance(earlier, dict) and name in earlier and name not in files:
                path.unlink(missing_ok=True)
        (folder / UNFINISHED).unlink(missing_ok=True)
    return manifest


def _line(record: Record) -> bytes:
    # Python keeps the UTF-8 of each string that pydantic reads, so it gets a copy of a long text.
    text = record.get("text")
    if isinstance(text, str) and not text.isascii():
        record = {**record, "text": text[:1] + text[1:]}
    return _RECORD.dump_json(record) + b"\n"


def add_file(folder: Path, manifest: Manifest, name: str, text: str) -> None:
    """It is noted in `manifest`, which is the one that `write_run` gave."""
    manifest.files[name] = hashlib.sha256(content := text.encode()).hexdigest()
    _place(folder, {name: [content], MANIFEST: [_written(manifest)]})


def _written(manifest: Manifest) -> bytes:
    return manifest.model_dump_json(indent=2).encode() + b"\n"


def read_run(folder: Path) -> StoredRun:
    folder = folder.parent if folder.name == MANIFEST else folder
    if (folder / UNFINISHED).exists():
        command = _stated(folder / UNFINISHED).get("command", "its command")
        earlier = (
            f" To open the earlier run there, delete {UNFINISHED}." if (folder / MANIFEST).exists() else ""
        )
        raise InputError(f"The run in {folder} is unfinished. To finish it, run again: {command}.{earlier}")
    if not (folder / MANIFEST).is_file():
        raise InputError(f"There is no run in {folder}. Name the folder that holds run.json.")
    version = _stated(folder / MANIFEST).get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"The run in {folder} is from a newer evenhand (format {version}). Upgrade to open it."
        )
    with _reading(folder / MANIFEST):
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    records, tables = {}, {}
    for benchmark in manifest.benchmarks:
        with _reading(folder / (name := f"items/{benchmark}.jsonl")):
            records[benchmark] = [json.loads(line) for line in _verified(folder, name, manifest).splitlines()]
    for name in manifest.files:
        if name.startswith("tables/") and name.endswith(".json"):
            with _reading(folder / name):
                tables[Path(name).stem] = Table.model_validate_json(_verified(folder, name, manifest))
    run = StoredRun(manifest, records, tables)
    return with_codes(run) if manifest.format_version == 1 else run


def _verified(folder: Path, name: str, manifest: Manifest) -> bytes:
    # Git may have changed the line ends of a baseline that was committed.
    content = (folder / name).read_bytes().replace(b"\r\n", b"\n")
    if hashlib.sha256(content).hexdigest() != manifest.files.get(name):
        raise ValueError("it is not as the run wrote it")
    return content


def _stated(path: Path) -> dict[str, Any]:
    """What a JSON file says, or nothing if it cannot be read."""
    with suppress(OSError, ValueError):
        if isinstance(stated := json.loads(path.read_bytes()), dict):
            return stated
    return {}


def _place(folder: Path, files: Mapping[str, Iterable[bytes]]) -> None:
    """All are written before any is moved in, so a full disk leaves the folder as it was."""
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=DRAFT, dir=folder) as draft:
            for number, content in enumerate(files.values()):
                with Path(draft, str(number)).open("wb") as file:
                    file.writelines(content)
            for number, name in enumerate(files):
                (folder / name).parent.mkdir(exist_ok=True)
                Path(draft, str(number)).replace(folder / name)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The run cannot be written to {folder} ({error.strerror}). Make room or choose another --out, "
            "and run again: cached answers are not computed twice."
        ) from error


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else first_line(error)
        raise InputError(f"{path} is damaged ({cause}). Restore it, or repeat the run.") from error
