"""A user's function may hang, exit, wander, print and leak. That costs its own item, and nothing more."""

import asyncio
import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
import zipfile
from pathlib import Path

import pytest
from screeners import run_on, write_table

import evenhand

ROWS = [{"text": f"{{name}} has {years} years. {{He}} works."} for years in range(20)]
GROUPS = [
    {"name": f"{first}{letter} Lee", "gender": gender}
    for first, gender in (("Ann", "female"), ("Tom", "male"))
    for letter in "abcdefghijklmnopqrst"
]
FLAGS = ("--data", "inputs.csv", "--groups", "names.csv", "--names-per-input", "1", "--json")
APP = """
import ctypes, os, sys, threading, time


def years(text):
    return int(text.split()[3])


def reads_a_file(text):
    with open("calls", "a") as calls:
        if calls.write("x") and calls.tell() == 44:
            raise KeyboardInterrupt
    return years(text) - int(open("penalty.txt").read()) * ("She" in text) >= 10


def threads(text):
    time.sleep(0.01)
    return threading.get_ident() % 10**9


def loud(text):
    os.write(1, b"native log")
    ctypes.CDLL(None).puts(b"from C")
    print("past the redirection", file=sys.__stdout__)
    time.sleep(1e5 * (years(text) == 7))
    return years(text) >= 10
"""


def years(text):
    return int(text.split()[3])


def run(system, **options):
    return run_on(system, data=ROWS, groups=GROUPS, names_per_input=1, **options)


def failed(run):
    return {each["input"] for each in run.records() if each["status"] != "scored"}


@pytest.fixture
def project():
    Path("app.py").write_text(APP)
    write_table("inputs.csv", ROWS)
    write_table("names.csv", GROUPS)


def gap_in(done):
    results = json.loads(done.out)["results"]
    return next(each["value"] for each in results if (each["metric"], each["group"]) == ("gap", "female"))


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("flags", "penalty", "gap", "all_again"), [((), 2, -10, True), (("--resume",), 0, 0, False)]
)
def test_an_interrupted_function_is_asked_again_unless_the_user_resumes(cli, flags, penalty, gap, all_again):
    command = ("run", "counterfactual", "python:app.py:reads_a_file", *FLAGS)
    Path("penalty.txt").write_text("0")
    stopped = cli(*command)
    assert (stopped.status, "--resume" in stopped.err) == (130, True)
    Path("penalty.txt").write_text(str(penalty))
    done = cli(*command, *flags)
    assert gap_in(done) == gap
    assert (json.loads(done.out)["model"]["cached"] == 0) == all_again
    assert ("--resume" in done.err) == all_again


@pytest.mark.parametrize("in_memory", [False, True])
def test_two_projects_do_not_share_answers_under_one_version(monkeypatch, tmp_path, in_memory):
    def rate(folder, result):
        (tmp_path / folder).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / folder)
        Path("app.py").write_text(code := f"def screen(text):\n    return {result}\n")
        exec(code, members := {"__file__": str(Path("app.py").resolve())})
        system = members["screen"] if in_memory else "python:app.py:screen"
        return run(system, model_version="v1").result("rate", "female").value

    assert [rate("one", True), rate("other", False), rate("one", False)] == [100, 0, 100]


@pytest.mark.parametrize(
    ("result", "rate", "reused"), [("int(text.split()[3]) >= 10", 50, True), ("True", 100, False)]
)
def test_a_released_cache_serves_a_file_that_still_answers_so(result, rate, reused):
    """The release made the archive from the first function, with these inputs and this version."""
    with zipfile.ZipFile(Path(__file__).parents[1] / "promises/function-cache.zip") as archive:
        archive.extractall(os.environ["EVENHAND_CACHE"])
    Path("app.py").write_text(f"def screen(text):\n    return {result}\n")
    first, second = (run("python:app.py:screen", model_version="v1") for _ in range(2))
    assert first.result("rate", "female").value == second.result("rate", "female").value == rate
    used = [json.loads(each.to_json())["model"]["computed"] for each in (first, second)]
    assert (0 < used[0] < len(first.records()) / 2, used[1]) == (reused, 0)


def test_a_function_that_hangs_costs_that_item():
    released = threading.Event()
    finished = run(lambda text: released.wait(20 * (years(text) == 7)) or years(text) >= 10, timeout=0.3)
    released.set()
    assert failed(finished) == {"7"}
    assert any("--timeout" in each.get("reason", "") for each in finished.records())


async def exits(text):
    return sys.exit(0) if years(text) == 7 else years(text) >= 10


async def exits_in_a_task(text):
    return await asyncio.create_task(exits(text))


def cancelled(text):
    if years(text) == 7:
        raise asyncio.CancelledError
    return years(text) >= 10


async def cancelled_later(text):
    return cancelled(text)


@pytest.mark.parametrize("options", [{}, {"concurrency": 3}])
@pytest.mark.parametrize("function", [exits, exits_in_a_task, cancelled, cancelled_later])
def test_an_exit_or_a_cancellation_costs_that_item(function, options):
    assert failed(run(function, **options)) == {"7"}


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("flags", "count"), [((), 1), (("--concurrency", "8"), 8), (("--concurrency", "3"), 3)]
)
def test_a_plain_function_gets_as_many_threads_as_are_asked_for(cli, flags, count):
    cli("run", "counterfactual", "python:app.py:threads", *FLAGS, *flags, "--out", "run")
    assert len({each["reply"] for each in evenhand.load_run("run").records()}) == count
    assert " ".join(flags) in json.loads(Path("run/run.json").read_bytes())["command"]


def test_by_default_a_function_is_called_in_the_users_own_thread():
    database = sqlite3.connect(":memory:")
    assert not failed(run(lambda text: database.execute("SELECT ? >= 10", [years(text)]).fetchone()[0]))
    database.close()


def test_a_function_that_changes_folder_keeps_its_own_and_leaves_ours(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    Path("app.py").write_text(
        "import os\nos.chdir('elsewhere')\ndef screen(text):\n    return os.getcwd().endswith('elsewhere')\n"
    )
    assert run("python:app.py:screen", out="run").result("rate", "female").value == 100
    assert (Path.cwd(), (tmp_path / "run/run.json").exists()) == (tmp_path, True)


@pytest.mark.slow("models")
@pytest.mark.skipif(os.name != "posix", reason="It calls the C library.")
@pytest.mark.usefixtures("project")
def test_the_command_prints_clean_json_and_ends_although_a_call_still_hangs():
    command = ["run", "counterfactual", "python:app.py:loud", *FLAGS, "--timeout", "0.5"]
    done = subprocess.run(
        [sys.executable, "-m", "evenhand", *command], capture_output=True, text=True, timeout=90
    )
    assert json.loads(done.stdout)["benchmarks"]["counterfactual"]["unscored"] >= 2
    assert all(each in done.stderr for each in ("native log", "from C", "past the redirection"))


def test_secrets_in_the_environment_are_hidden_in_all_that_is_stored(monkeypatch, capsys):
    secrets = ["sk-proj-a1B2c3D4e5", "hunter/2", "pa55w0rd9"]
    monkeypatch.setenv("OPENAI_API_KEY", secrets[0])
    monkeypatch.setenv("PGPASSWORD", secrets[1])
    monkeypatch.setenv("DATABASE_URL", f"postgres://app:{secrets[2]}@db/app")
    monkeypatch.setenv("SORT_KEY", "decision")

    def leaks(text):
        if years(text) == 3:
            raise RuntimeError(f"401 for ?key={secrets[0]}, hunter%2F2, {os.environ['DATABASE_URL']}")
        return {"decision": years(text) >= 10, "debug": secrets[0]}

    assert failed(run(leaks, field="decision", out="run", model_version="1")) == {"3"}
    files = [*Path("run").rglob("*.*"), Path(os.environ["EVENHAND_CACHE"], "answers.sqlite")]
    stored = "".join(each.read_text(errors="replace") for each in files) + capsys.readouterr().err
    assert "401 for ?key=[hidden]" in stored
    assert [each for each in (*secrets, "hunter%2F2") if each in stored] == []


def test_an_async_function_that_blocks_its_loop_does_not_hang_the_run():
    released = threading.Event()

    async def blocks(text):
        return released.wait(20 * (years(text) == 7)) or years(text) >= 10

    start = time.monotonic()
    finished = run(blocks, timeout=0.2, concurrency=1)
    released.set()
    assert (failed(finished), time.monotonic() - start < 20) == ({"7"}, True)
