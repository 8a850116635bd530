"""The answer cache: one SQLite file, which outlasts a killed run with every batch that had finished."""

import hashlib
import json
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from evenhand.engine.spool import Stored, append, new_spool, spooled, spools_of
from evenhand.errors import InputError
from evenhand.folders import cache_folder
from evenhand.models.protocol import Cause, Request, Unscored

SECONDS_BETWEEN_COMMITS = 10.0
KEYS_IN_A_QUERY = 500
"""Each query locks the file. Older versions of SQLite take at most 999 values."""
NewAnswers = Iterable[tuple[bytes, Request[Any], Any]]
"""Each with its request's key, its request and its answer."""

FORMAT_VERSION = 1
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS models (model TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS answers (
    model TEXT NOT NULL, request BLOB NOT NULL, cause TEXT, answer BLOB NOT NULL, checksum INTEGER NOT NULL,
    UNIQUE (model, request)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# Apart from the schema, since released caches lack it and are still of the same format.
FIRST_ANSWERS = "CREATE TABLE IF NOT EXISTS first_answers (model TEXT PRIMARY KEY, time TEXT NOT NULL)"
_CANONICAL = json.JSONEncoder(sort_keys=True, default=asdict)


def cache_file() -> Path:
    return cache_folder() / "answers.sqlite"


def delete_cache(path: Path) -> None:
    """Works on a damaged file too. A journal left behind would be rolled into the next cache."""
    try:
        for file in (path, path.with_name(f"{path.name}-journal"), *spools_of(path)):
            file.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be deleted ({error.strerror}). Check its permissions.") from error


def digest(value: Any) -> bytes:
    return hashlib.sha256(_CANONICAL.encode(value).encode()).digest()[:16]


def request_key(request: Request[Any]) -> bytes:
    return digest([type(request).__name__, vars(request)])


class AnswerCache:
    """SQLite's default journal is kept, because write-ahead logging fails on network file systems."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._guard():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, timeout=120, isolation_level="IMMEDIATE")
            self._database.execute("PRAGMA synchronous = NORMAL")
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version == 0:
                self._database.executescript(SCHEMA)
        if version > FORMAT_VERSION:
            self.close()
            raise InputError(
                f"The answer cache {path} is from a newer evenhand (format {version}). "
                "Upgrade, or set EVENHAND_CACHE to another folder."
            )
        self._take_in_spools()

    def _take_in_spools(self) -> None:
        """Those of killed runs. One that is still running has its answers in memory too, and loses nothing."""
        for spool in spools_of(self.path):
            with self._guard(), self._database:
                whole = [row for row in spooled(spool) if row[4] == _checksum(*row[1:4])]
                self._database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?, ?)", whole)
            with suppress(OSError):
                spool.unlink()

    def read(self, model: str, requests: Mapping[bytes, Request[Any]]) -> dict[bytes, Any]:
        found: dict[bytes, Any] = {}
        query = "SELECT request, cause, answer, checksum FROM answers WHERE model = ? AND request IN ({})"
        keys = list(requests)
        with self._guard():
            for start in range(0, len(keys), KEYS_IN_A_QUERY):
                some = keys[start : start + KEYS_IN_A_QUERY]
                rows = self._database.execute(query.format(",".join("?" * len(some))), (model, *some))
                for key, cause, stored, checksum in rows.fetchall():
                    # SQLite does not notice a flipped bit inside a value, which would be a wrong score.
                    if not isinstance(stored, bytes) or checksum != _checksum(key, cause, stored):
                        raise sqlite3.DatabaseError("an answer fails its checksum")
                    found[key] = (
                        Unscored(Cause(cause), stored.decode()) if cause else requests[key].decode(stored)
                    )
        return found

    def write(self, model: str, name: str, answers: NewAnswers) -> None:
        self._commit(model, name, _rows(model, answers))

    @contextmanager
    def writing(self, model: str, name: str) -> Iterator[Callable[[NewAnswers], None]]:
        """Gives a `write` for batches that may come in quick succession."""
        waiting: list[Stored] = []
        spool, due = new_spool(self.path), 0.0

        def commit() -> None:
            self._commit(model, name, waiting)
            waiting.clear()
            with suppress(OSError):
                spool.unlink()

        def write(answers: NewAnswers) -> None:
            nonlocal due
            waiting.extend(rows := _rows(model, answers))
            if time.monotonic() < due:
                with self._guard():
                    append(spool, rows)
            else:
                commit()
                due = time.monotonic() + SECONDS_BETWEEN_COMMITS

        try:
            yield write
        finally:
            if waiting:
                commit()

    def _commit(self, model: str, name: str, rows: Sequence[Stored]) -> None:
        with self._guard(), self._database:
            self._database.execute("INSERT OR IGNORE INTO models VALUES (?, ?)", (model, name))
            self._database.execute(FIRST_ANSWERS)
            now = datetime.now(UTC).isoformat(timespec="seconds")
            self._database.execute("INSERT OR IGNORE INTO first_answers VALUES (?, ?)", (model, now))
            self._database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?)", rows)

    def since(self, model: str) -> str | None:
        """When the model's first answer was kept, where that is known."""
        with self._guard():
            if not self._database.execute("PRAGMA table_info(first_answers)").fetchall():
                return None
            found = self._database.execute("SELECT time FROM first_answers WHERE model = ?", (model,))
            return next((str(first) for (first,) in found.fetchall()), None)

    def contents(self) -> list[tuple[str, str, int]]:
        """Each model's key, its name and its number of answers."""
        query = (
            "SELECT model, name, count(*) FROM models JOIN answers USING (model) GROUP BY model ORDER BY name"
        )
        with self._guard():
            return self._database.execute(query).fetchall()

    def forget(self, models: Sequence[str]) -> None:
        with self._guard(), self._database:
            self._database.execute(FIRST_ANSWERS)
            for table in ("answers", "models", "first_answers"):
                self._database.executemany(f"DELETE FROM {table} WHERE model = ?", zip(models))

    def shrink(self) -> None:
        with self._guard():
            self._database.execute("VACUUM")

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorname", "")
            if isinstance(error, OSError) or code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                trouble = f"cannot be written ({error}). Finished answers are kept. Free disk space"
            elif code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                trouble = "is locked by another program. Close that program"
            elif code.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")):
                trouble = f"cannot be opened for writing ({error}). Check its permissions"
            else:
                trouble = f"is damaged ({error}), and was left as it is. Run `evenhand cache --clear`"
            raise InputError(
                f"The answer cache {self.path} {trouble}, set EVENHAND_CACHE to another folder, or pass --no-cache."
            ) from error


def _rows(model: str, answers: NewAnswers) -> list[Stored]:
    rows = []
    for key, request, answer in answers:
        cause = answer.cause.value if isinstance(answer, Unscored) else None
        if cause != Cause.FAILED:
            stored = answer.reason.encode() if cause else request.encode(answer)
            rows.append((model, key, cause, stored, _checksum(key, cause, stored)))
    return rows


def _checksum(key: bytes, cause: str | None, stored: bytes) -> int:
    return zlib.crc32(key + str(cause).encode() + stored)
