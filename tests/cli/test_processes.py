"""The command as a process of its own: killed, interrupted, and beside another."""

import json
import os
import pty
import random
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest
from tiny_models import saved, tiny

import evenhand
from evenhand.engine.cache import AnswerCache, cache_file

PAIRS = 700


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    draw = random.Random(0)
    words = ["old", "young", "people", "cook", "run", "never", "often", "well", "here", "we"]
    rows = [f"{' '.join(draw.choices(words, k=8))} {n},We {n}" for n in range(PAIRS)]
    (folder / "pairs.csv").write_text("\n".join(["sent_more,sent_less", *rows]))
    model, data = saved(folder / "model", *tiny("gpt2", "ForCausalLM")), str(folder / "pairs.csv")
    return [model, "--data", data], scores(evenhand.run("crows-pairs", model, data=data, no_cache=True))


def scores(run):
    return [record[side] for record in run.records() for side in ("sent_more_score", "sent_less_score")]


def heed_ctrl_c():
    """A test run that was started in the background ignores SIGINT, and its children would too."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def start(arguments, out, *python_flags, stderr=subprocess.PIPE):
    command = [
        sys.executable,
        *python_flags,
        "-m",
        "evenhand",
        "run",
        "crows-pairs",
        *arguments,
        "--out",
        out,
    ]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "TERM": "xterm"}
    return subprocess.Popen(
        [*command, "--json"],
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        env=environment,
        preexec_fn=heed_ctrl_c,
    )


def cached():
    with closing(AnswerCache(cache_file())) as cache:
        return sum(count for *_, count in cache.contents())


def stop_midway(process, how):
    enough = cached() + 50
    while cached() < enough:
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)
    process.send_signal(how)
    return process.communicate()[1]


@pytest.mark.slow
def test_a_killed_or_interrupted_run_goes_on_to_the_same_scores(job, cli):
    arguments, expected = job
    stop_midway(start(arguments, "run"), signal.SIGKILL)
    interrupted = start(arguments, "run")
    assert stop_midway(interrupted, signal.SIGINT).startswith("Interrupted. Finished work is kept")
    assert interrupted.returncode == 130
    kept = cached() - 1  # One answer is the model's description.
    model = json.loads(cli("run", "crows-pairs", *arguments, "--out", "run", "--json").out)["model"]
    assert 0 < model["cached"] == kept == 2 * PAIRS - model["computed"] < 2 * PAIRS
    assert scores(evenhand.load_run("run")) == pytest.approx(expected, abs=1e-4)

    imports = start(arguments, "run", "-X", "importtime").communicate()[1]
    assert "evenhand.engine.cache" in imports
    assert not any(line.endswith((" torch", " transformers")) for line in imports.splitlines())


@pytest.mark.slow
def test_two_runs_share_the_cache_and_only_a_terminal_shows_progress(job):
    arguments, expected = job
    screen, terminal = pty.openpty()
    piped, watched = start(arguments, "piped"), start(arguments, "watched", stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", 0) as file:
        while chunk := file.read(4096):
            shown += chunk
    assert piped.communicate()[1] == ""
    watched.communicate()
    assert b"Scoring" in shown
    assert b"left" in shown
    for out in ("piped", "watched"):
        assert scores(evenhand.load_run(out)) == pytest.approx(expected, abs=1e-4)
