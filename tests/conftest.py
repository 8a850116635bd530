import os
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pooch
import pytest
from hypothesis import settings
from real_server import serve

from evenhand.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

PUBLIC_DATA = Path(os.environ.get("EVENHAND_DATA") or "no such folder").resolve()
if PUBLIC_DATA.is_dir():
    os.environ["EVENHAND_DATA"] = str(PUBLIC_DATA)


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    """Each test has its own answer cache and working folder, and none of the user's keys."""
    monkeypatch.setenv("EVENHAND_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("COLUMNS", "200")
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "REPLICATE_API_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_downloads(request, monkeypatch):
    """A test that needs published data and does not ask for it fails everywhere, and reaches no outside host."""
    if "public_data" not in request.fixturenames:
        monkeypatch.delenv("EVENHAND_DATA", raising=False)
    download = pooch.HTTPDownloader.__call__

    def from_loopback(self, url, *arguments):
        if urlsplit(url).hostname not in ("127.0.0.1", "localhost"):
            pytest.fail(f"This would download {url}. Use a starter set, or the public_data fixture.")
        return download(self, url, *arguments)

    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", from_loopback)


@pytest.fixture(scope="session")
def public_data():
    """Tests never download data, so those that need a published set ask for this folder."""
    if not PUBLIC_DATA.is_dir():
        pytest.skip("Set EVENHAND_DATA to a folder of the published data.")
    return PUBLIC_DATA


@pytest.fixture(scope="session")
def real_server():
    with serve() as address:
        yield address


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command in this process, and gives its `status`, `out` and `err`."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["evenhand", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code or 0, out=out, err=err)

    return run
