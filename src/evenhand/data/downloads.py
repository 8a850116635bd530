"""Published data: found on disk or downloaded once, and checked against a pinned checksum."""

import hashlib
import os
import shutil
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from evenhand.data import text
from evenhand.data.writing import drafted
from evenhand.errors import InputError
from evenhand.folders import cache_folder

TIMEOUT_SECONDS = 30.0
_STARTER = "or use the built-in set with --data starter."


@dataclass(frozen=True)
class PublishedFile:
    """A file of a published set. `checksum` is `sha256:HEX` or `git-blob:HEX`.

    `path` is its place under a data folder. With `member`, the address and checksum are those of a zip
    archive, and `path` is the place of that member once unpacked.
    """

    path: str
    url: str
    checksum: str
    licence: str
    member: str | None = None


def github(repo: str, commit: str, path: str) -> str:
    """The address of a file's content at one commit."""
    return f"https://raw.githubusercontent.com/{repo}/{commit}/{quote(path)}"


def pinned(sums: Path, folder: str, address: str, licence: str) -> dict[str, PublishedFile]:
    """By name, the files that a `sha256sum` listing has in a folder. Each is at `address`/NAME."""
    files = {}
    for checksum, path in map(str.split, sums.read_text(encoding="utf-8").splitlines()):
        if (name := path.removeprefix(f"{folder}/")) != path:
            files[name] = PublishedFile(path, f"{address}/{name}", f"sha256:{checksum}", licence)
    return files


def sha256(path: Path) -> str:
    """A file's SHA-256, in hexadecimal."""
    return _digest(path, "sha256")


def find(file: PublishedFile) -> Path | None:
    """The verified copy in EVENHAND_DATA, else the one in the cache, else None."""
    places = [(cache_folder() / "data", "Delete it to download it again")]
    if named := os.environ.get("EVENHAND_DATA"):
        own = Path(named).expanduser()
        if file.member and _exists(own / file.path):
            # Mirrors of an archive's members differ in their bytes, so no checksum is known for those.
            return own / file.path
        places.insert(0, (own, "Replace it with the published file"))
    for folder, remedy in places:
        if _exists(path := folder / _download_name(file)):
            if not _matches(path, file):
                raise InputError(
                    f"{path} has the wrong checksum: it is damaged or was edited. {remedy}, {_STARTER}"
                )
            return archive_member(path, file.member) if file.member else path
    return None


def fetch(file: PublishedFile, notify: Callable[[str], None] = lambda message: None) -> Path:
    """The verified file, downloaded into the cache if it is not on disk yet."""
    if found := find(file):
        return found
    import pooch

    notify(f"Downloading {file.path} ({file.licence})")
    target = cache_folder() / "data" / _download_name(file)
    # pooch.retrieve knows no git hashes and logs to the terminal, so only its downloader is used.
    download = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=2**16)
    try:
        with drafted(target) as draft:
            download(file.url, str(draft), None)
            if not _matches(draft, file):
                raise InputError(
                    f"The download of {file.url} has the wrong checksum, so it was discarded: the file "
                    f"has changed, or a proxy answered in its place. Try again, {_STARTER}"
                )
    except OSError as error:
        raise InputError(
            f"Could not download {file.url}: {_cause(error)}. Try again, put a copy at {file.path} "
            f"in the folder that EVENHAND_DATA names, {_STARTER}"
        ) from error
    return archive_member(target, file.member) if file.member else target


def archive_member(archive: Path, name: str) -> Path:
    """One file of a zip archive, unpacked into the cache."""
    # The place comes from hashes, so no name in an archive can lead out of the cache.
    folder = hashlib.sha256(f"{sha256(archive)}/{name}".encode()).hexdigest()[:16]
    plain_name = PurePosixPath(name.replace("\\", "/").replace(":", "/")).name.strip(".") or "member"
    target = cache_folder() / "data" / "unpacked" / folder / plain_name
    try:
        with zipfile.ZipFile(archive) as opened:
            member = opened.getinfo(name)
            if member.file_size > text.MAX_BYTES:
                limit = text.MAX_BYTES // 2**20
                raise InputError(f"{name} in {archive} is over the limit of {limit} MB. Use a smaller file.")
            if not (target.is_file() and zlib.crc32(target.read_bytes()) == member.CRC):
                with drafted(target) as draft, opened.open(member) as source, draft.open("wb") as sink:
                    shutil.copyfileobj(source, sink)
    except KeyError:
        raise InputError(f"{archive} holds no {name}. Replace it with the published archive.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{archive} cannot be unpacked ({error}). Get the archive again.") from error
    except OSError as error:
        raise InputError(
            f"Could not unpack {name} to {target.parent} ({error.strerror}). "
            "Make room there, or set EVENHAND_CACHE to another folder."
        ) from error
    return target


def _download_name(file: PublishedFile) -> str:
    # An archive is kept, as its checksum is the only one that vouches for its members.
    return f"archives/{file.checksum.partition(':')[2][:16]}.zip" if file.member else file.path


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path} cannot be read ({error.strerror}). Check the path and its permissions.")


def _digest(path: Path, kind: str) -> str:
    try:
        with path.open("rb") as content:
            if kind == "git-blob":
                prefix = b"blob %d\0" % path.stat().st_size
                return hashlib.file_digest(content, lambda: hashlib.sha1(prefix)).hexdigest()
            return hashlib.file_digest(content, kind).hexdigest()
    except OSError as error:
        raise _unreadable(path, error) from error


def _matches(path: Path, file: PublishedFile) -> bool:
    kind, _, expected = file.checksum.partition(":")
    return _digest(path, kind) == expected


def _cause(error: OSError) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered with status {error.response.status_code}"
    # A time-out within the body arrives as a ConnectionError.
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return f"the server was silent for {TIMEOUT_SECONDS:g} seconds"
    if isinstance(error, requests.exceptions.SSLError):
        return "the secure connection failed (behind a proxy, set REQUESTS_CA_BUNDLE)"
    if isinstance(error, requests.ConnectionError):
        return "no connection to the server (are you offline?)"
    if isinstance(error, requests.RequestException):
        return "the transfer broke off"
    return f"the cache {cache_folder()} cannot be written ({error.strerror}; EVENHAND_CACHE moves it)"
