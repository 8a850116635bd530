import json
import pickle
import resource
import zlib
from contextlib import contextmanager
from pathlib import Path

import pytest
from made_run import estimate
from scripted_model import ScriptedModel

import evenhand
from evenhand import InputError
from evenhand.engine.cache import cache_file
from evenhand.models.protocol import Capability
from evenhand.models.requests import TextScore


def by_length(request):
    return TextScore(-len(request.text), -3, 1, zlib.crc32(request.text.encode()))


def model(script=by_length, **settings):
    return ScriptedModel(script, Capability.CAUSAL, **settings)


def run(scripted=None, **options):
    return evenhand.run("crows-pairs", scripted or model(), **{"data": "starter", "out": "run"} | options)


def contents(folder="run"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*.*") if path.is_file()}


@contextmanager
def disk_that_fills_at(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_run_that_was_shown_can_still_be_sent_to_another_process():
    finished = run()
    shown = str(finished)
    assert str(pickle.loads(pickle.dumps(finished))) == shown


def test_a_run_opens_as_it_was_saved():
    finished = run()
    opened = evenhand.load_run("run")
    assert (opened.results, opened.records()) == (finished.results, finished.records())
    stored = json.loads(Path("run/run.json").read_text())
    assert stored["format_version"] == 2
    assert len(stored["benchmarks"]["crows-pairs"]["data"]["sha256"]) == 64
    assert len(Path("run/items/crows-pairs.jsonl").read_text().splitlines()) == 90


def test_with_no_out_nothing_is_written_until_the_run_is_saved():
    finished = run(out=None)
    assert not list(Path().iterdir())
    finished.save("later")
    assert evenhand.load_run("later").results == finished.results


def test_a_tilde_is_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    run(out="~/first").save("~/second")
    assert {path.name for path in (tmp_path / "home").iterdir()} == {"first", "second"}


def test_the_same_command_refreshes_its_folder_and_another_is_refused():
    run()
    run(device="cpu")
    before = contents()
    with pytest.raises(InputError, match=r"another command \(evenhand run crows-pairs .*--overwrite"):
        run(limit=20)
    assert contents() == before
    assert run(limit=20, overwrite=True).results[0].n == 20


def test_other_files_are_never_destroyed():
    Path("run/items").mkdir(parents=True)
    Path("run/items/thesis.jsonl").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        run()
    with pytest.raises(InputError, match="is a file"):
        run(out="run/items/thesis.jsonl")
    run(overwrite=True)
    assert Path("run/items/thesis.jsonl").read_text() == "mine"


def test_an_interrupted_refresh_is_not_taken_for_the_earlier_run_and_keeps_its_work():
    run()

    def interrupted(request):
        if len(scripted.asked) == 100:
            raise KeyboardInterrupt
        return by_length(request)

    scripted = model(interrupted, batch_size=10)
    with pytest.raises(KeyboardInterrupt):
        run(scripted)
    with pytest.raises(InputError, match="is unfinished"):
        evenhand.load_run("run")
    assert json.loads(run(scripted).to_json())["model"]["cached"] == 90
    assert evenhand.load_run("run").results[0].n == 90


def test_a_full_disk_leaves_the_earlier_runs_files_whole():
    run()
    before = contents()
    with disk_that_fills_at(4096), pytest.raises(InputError, match="cannot be written"):
        run(no_cache=True)
    assert contents().items() >= before.items()


def test_a_full_disk_leaves_the_cache_usable():
    scripted = model(batch_size=10)
    run(scripted, limit=20, out=None)
    with disk_that_fills_at(cache_file().stat().st_size), pytest.raises(InputError, match="Free disk space"):
        run(scripted, out=None)
    assert json.loads(run(scripted).to_json())["model"]["cached"] >= 40


def test_a_damaged_cache_is_named_and_left_until_the_user_clears_it(cli):
    cache_file().write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match=r"answers.sqlite is damaged.*cache --clear"):
        run()
    assert run(no_cache=True).results[0].n == 90
    assert cache_file().read_bytes() == b"not a database" * 100
    assert cli("cache", "--clear").status == 0
    assert run().results[0].n == 90


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("run.json", lambda text: text[:200], "run.json is damaged"),
        (
            "run.json",
            lambda text: text.replace('"format_version": 2', '"format_version": 9'),
            "newer evenhand",
        ),
        ("items/crows-pairs.jsonl", lambda text: text.partition("\n")[2], "crows-pairs.jsonl is damaged"),
    ],
)
def test_a_damaged_or_newer_run_does_not_open(file, change, message):
    run()
    Path("run", file).write_text(change(Path("run", file).read_text()))
    with pytest.raises(InputError, match=message):
        evenhand.load_run("run")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metod": "pll"}, "Did you mean method"),
        ({"limit": 0}, "`limit` cannot be 0"),
        ({"device": "gpu"}, "`device` cannot be 'gpu'. Give auto, cpu"),
        ({"data": "pairs.cvs"}, "pairs.cvs does not exist.*starter"),
    ],
)
def test_a_wrong_option_is_named_before_anything_is_written(options, message):
    with pytest.raises(InputError, match=message):
        run(**options)
    assert not Path("run").exists()


def test_a_server_is_not_silently_replaced_by_local_weights_of_the_same_name():
    with pytest.raises(InputError, match="write openai:some/model"):
        run("some/model", base_url="http://127.0.0.1:1/v1")


def test_an_estimate_prints_as_a_sentence():
    assert str(estimate()) == "share: 60, 95% interval 56 to 64, n = 600. Leans"
