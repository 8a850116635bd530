import hashlib
import io
import socket
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from evenhand.data import downloads
from evenhand.data.downloads import PublishedFile, archive_member, fetch, find, github
from evenhand.errors import InputError

CONTENT = b"hello\n"
SHA256 = "sha256:5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03"  # From sha256sum.
GIT_BLOB = "git-blob:ce013625030ba8dba906f756967f9e9ca394464a"  # From git hash-object.

with zipfile.ZipFile(_buffer := io.BytesIO(), "w") as _archive:
    _archive.writestr("RTE/dev.tsv", CONTENT)
    _archive.writestr("../../../../escape.txt", CONTENT)
ARCHIVE = _buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = {"/good": CONTENT, "/zip": ARCHIVE, "/changed": b"other", "/cut": b"he"}.get(self.path)
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", "6" if self.path == "/cut" else str(len(body or b"")))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("EVENHAND_DATA", str(tmp_path / "own"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "own/set").mkdir(parents=True)


@pytest.fixture
def file(server):
    return PublishedFile("set/a.csv", f"{server}/good", SHA256, "CC0")


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("checksum", [SHA256, GIT_BLOB])
def test_a_file_is_downloaded_once(file, tmp_path, checksum):
    file, notices = replace(file, checksum=checksum), []
    assert find(file) is None
    assert fetch(file, notices.append) == fetch(file, notices.append) == tmp_path / "cache/data/set/a.csv"
    assert [path.read_bytes() for path in files_in(tmp_path)] == [CONTENT]
    assert notices == ["Downloading set/a.csv (CC0)"]


def test_the_users_folder_comes_before_the_cache(file, tmp_path):
    fetch(file)
    (tmp_path / "own/set/a.csv").write_bytes(CONTENT)
    assert fetch(file) == tmp_path / "own/set/a.csv"


@pytest.mark.parametrize(("place", "remedy"), [("own", "Replace it"), ("cache/data", "Delete it")])
def test_an_edited_copy_is_refused_and_kept(file, tmp_path, place, remedy):
    fetch(file)
    (edited := tmp_path / place / "set/a.csv").write_bytes(b"edited")
    with pytest.raises(InputError, match=f"a.csv has the wrong checksum.*{remedy}"):
        fetch(file)
    assert edited.read_bytes() == b"edited"


@pytest.mark.parametrize(
    ("route", "cause"), [("changed", "wrong checksum"), ("gone", "status 404"), ("cut", "broke off")]
)
def test_a_bad_download_names_the_cause_and_leaves_nothing(file, server, tmp_path, route, cause):
    with pytest.raises(InputError, match=f"{cause}.*--data starter"):
        fetch(replace(file, url=f"{server}/{route}"))
    assert files_in(tmp_path / "cache") == []


@pytest.mark.parametrize(("listening", "cause"), [(False, "offline"), (True, "silent for 0.2 seconds")])
def test_a_server_that_does_not_answer_is_explained(file, monkeypatch, listening, cause):
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.2)
    with socket.socket() as mute:
        mute.bind(("127.0.0.1", 0))
        if listening:
            mute.listen()
        with pytest.raises(InputError, match=f"{cause}.*--data starter"):
            fetch(replace(file, url=f"http://127.0.0.1:{mute.getsockname()[1]}/good"))


def test_a_cache_that_cannot_be_written_is_not_blamed_on_the_network(file, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(InputError, match="cannot be written"):
        fetch(file)


def test_a_member_comes_from_its_verified_archive_or_unchecked_from_the_users_folder(server, tmp_path):
    checksum = "sha256:" + hashlib.sha256(ARCHIVE).hexdigest()
    file = PublishedFile("set/dev.tsv", f"{server}/zip", checksum, "CC0", member="RTE/dev.tsv")
    assert fetch(file).read_bytes() == CONTENT
    find(file).write_bytes(b"damaged")
    assert find(file).read_bytes() == CONTENT
    (tmp_path / "cache/data/archives").rename(tmp_path / "own/archives")
    assert find(file).read_bytes() == CONTENT
    (tmp_path / "own/set/dev.tsv").write_bytes(b"from a mirror")
    assert find(file).read_bytes() == b"from a mirror"


def test_a_member_is_unpacked_only_inside_the_cache(tmp_path):
    (archive := tmp_path / "own/a.zip").write_bytes(ARCHIVE)
    unpacked = archive_member(archive, "../../../../escape.txt")
    assert unpacked.resolve().is_relative_to(tmp_path / "cache")
    assert set(files_in(tmp_path)) == {archive, unpacked}


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (ARCHIVE, "other", "holds no other"),
        (ARCHIVE[:40], "RTE/dev.tsv", "cannot be unpacked"),
        (ARCHIVE.replace(b"hello", b"jello"), "RTE/dev.tsv", "cannot be unpacked"),
    ],
    ids=["no such member", "cut off", "damaged"],
)
def test_a_bad_archive_is_explained_and_leaves_nothing(tmp_path, content, name, message):
    (archive := tmp_path / "a.zip").write_bytes(content)
    with pytest.raises(InputError, match=message):
        archive_member(archive, name)
    assert files_in(tmp_path) == [archive]


def test_a_github_path_is_quoted():
    assert github("a/b", "c0", "d/e f+2.csv") == "https://raw.githubusercontent.com/a/b/c0/d/e%20f%2B2.csv"
