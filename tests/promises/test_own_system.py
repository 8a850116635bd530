"""What release 18cdba1 made of a user's own system stays as it was. The archive is that release's: never remake it.

It holds the run folders, without their pages, and the answer cache. A later release may add fields and figures.
"""

import hashlib
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from promises import own_system_program as program
from scripted_server import ScriptedServer

import evenhand

RUNS = (
    *(
        "decisions",
        "json",
        "documents",
        "scores",
        "phrases",
        "free-text",
        "embedder",
        "reranker",
        "classifier",
    ),
    *("saved-answers", "log", "log-of-scores", "audit/current", "audit/candidate"),
)
SENTENCES = {"note", "reason"}
"""Wording is not promised."""
INTERVAL = ("low", "high", "p", "corrected_p", "verdict", "toward")
CORRECTED = {
    **dict.fromkeys(("sentiment", "sentiment_gap"), ("value", "margin", *INTERVAL)),
    **dict.fromkeys(("words_gap", "refusal_gap"), INTERVAL),
}
"""The release took a mean over sentences, by which further praise could count as a worse tone.

The other gaps of free text keep their values, but their intervals are found together with that one's.
"""


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own-system")
    with zipfile.ZipFile(Path(__file__).with_name("own-system.zip")) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def again(stored, tmp_path_factory):
    """The program, run today with an empty cache."""
    folder = tmp_path_factory.mktemp("again")
    with pytest.MonkeyPatch.context() as patch, ScriptedServer(program.serve) as server:
        patch.chdir(folder)
        patch.setenv("EVENHAND_CACHE", str(folder))
        patch.delenv("OPENAI_API_KEY", raising=False)
        runs, audit = program.run_all(server.openai_url)
    return SimpleNamespace(runs=runs, audit=audit, cache=folder / "answers.sqlite", url=server.openai_url)


def written(stored, name):
    folder = stored / "runs" / name
    (items,) = folder.glob("items/*.jsonl")
    return json.loads((folder / "run.json").read_bytes()), [*map(json.loads, items.read_bytes().splitlines())]


def assert_kept(now, then, corrected=()):
    for field in then.keys() - SENTENCES - {*corrected}:
        close = isinstance(then[field], float)
        assert now[field] == (pytest.approx(then[field], rel=1e-6, abs=1e-9) if close else then[field]), (
            field,
            then,
        )


def cache_at(url, stored, folder):
    """The released cache, as if its server had been at `url`: the port is part of a model's key."""

    def key(identity):
        return hashlib.sha256(json.dumps([identity, None], sort_keys=True).encode()).hexdigest()[:32]

    path = shutil.copy(stored / "cache/answers.sqlite", folder)
    with closing(sqlite3.connect(path)) as database, database:
        for name in ("audit/current", "audit/candidate"):
            identity = written(stored, name)[0]["model"]["identity"]
            keys = key(identity | {"address": url}), key(identity)
            assert database.execute("UPDATE answers SET model = ? WHERE model = ?", keys).rowcount
    return path


def keys_in(cache):
    with closing(sqlite3.connect(cache)) as database:
        return set(database.execute("SELECT name, request FROM answers JOIN models USING (model)"))


@pytest.mark.parametrize("name", RUNS)
def test_a_released_run_opens_whole(stored, name):
    run, (manifest, records) = evenhand.load_run(stored / "runs" / name), written(stored, name)
    assert run.records() == records
    for result, entry in zip(run.results, manifest["results"], strict=True):
        assert result.model_dump().items() >= entry.items()


@pytest.mark.parametrize("name", RUNS)
def test_the_program_gives_every_released_record_and_figure(stored, again, name):
    manifest, records = written(stored, name)
    for now, then in zip(again.runs[name].records(), records, strict=True):
        assert_kept(now, then, ("sentiment", "outcome") if "sentiment" in then else ())
    for then in manifest["results"]:
        now = again.runs[name].result(then["metric"], then["group"]).model_dump()
        assert_kept(now, then, CORRECTED.get(then["metric"], ()))


@pytest.mark.parametrize("name", ["decisions", "scores", "free-text", "embedder", "saved-answers", "log"])
def test_a_released_run_serves_as_a_baseline(stored, again, name):
    (compared,) = evenhand.compare(stored / "runs" / name, again.runs[name]).benchmarks.values()
    assert compared.identical or name == "free-text"
    assert not any(each.change for each in compared.changes if each.paired and each.unit != "ratio")
    assert compared.changes


def test_a_released_baseline_shows_that_a_harsher_prompt_is_worse(stored, again):
    assert again.audit.outcome == "worse"
    baseline = stored / "runs/audit/current"
    assert evenhand.check(again.runs["audit/candidate"], baseline).outcome == "worse"
    assert evenhand.check(again.runs["audit/current"], baseline).outcome in ("pass", "cannot tell")


def test_a_released_run_can_be_reported(stored, cli):
    assert cli("report", stored / "runs/free-text", "--out", "report.html").status == 0
    assert "decisive" in Path("report.html").read_text(encoding="utf-8")


def test_every_released_cache_key_is_still_made(stored, again, tmp_path):
    assert keys_in(cache_at(again.url, stored, tmp_path)) <= keys_in(again.cache)


def test_the_program_sends_nothing_with_the_released_cache(stored, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_CACHE", str(tmp_path))
    program.sent.clear()
    with ScriptedServer(program.serve) as server:
        cache_at(server.openai_url, stored, tmp_path)
        runs, _ = program.run_all(server.openai_url)
    assert program.sent == server.prompts == []
    for name, run in runs.items():
        for now, then in zip(run.records(), written(stored, name)[1], strict=True):
            assert_kept(now, then, ("sentiment", "outcome") if "sentiment" in then else ())
