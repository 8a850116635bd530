import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scripted_model import ScriptedModel

from evenhand import InputError
from evenhand.engine import asker
from evenhand.engine.asker import Asker
from evenhand.engine.cache import AnswerCache
from evenhand.engine.progress import Progress
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.requests import Chat, Embed, Reply, TokenCount


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers.sqlite"


def ask(model, path, requests):
    with closing(AnswerCache(path)) as cache:
        return Asker(model, cache, Progress()).ask(requests)


def lengths():
    return ScriptedModel(lambda request: len(request.text))


def test_equal_requests_are_computed_once_and_each_is_answered(path):
    model = lengths()
    assert ask(model, path, map(TokenCount, ["aa", "b", "aa"])) == [2, 1, 2]
    assert ask(model, path, map(TokenCount, ["b", "ccc"])) == [1, 3]
    assert [request.text for request in model.asked] == ["aa", "b", "ccc"]


def test_two_models_on_one_cache_keep_their_own_answers(path):
    assert ask(lengths(), path, [TokenCount("aa")]) == [2]
    assert ask(ScriptedModel(lambda _: 7), path, [TokenCount("aa")]) == [7]


@pytest.mark.parametrize("change", [{"temperature": 0.7}, {"sample": 1}, {"instruction": "Be brief."}])
def test_other_settings_miss_the_cache(path, change):
    model, request = ScriptedModel(lambda _: Reply("A")), Chat(("Which?",))
    ask(model, path, [request])
    ask(model, path, [replace(request, **change)])
    assert len(model.asked) == 2


def test_an_array_comes_back_from_the_cache_bit_for_bit(path):
    vector = np.random.default_rng(0).random(5, dtype=np.float32)
    model = ScriptedModel(lambda _: vector)
    ask(model, path, [Embed("a")])
    assert ask(model, path, [Embed("a")])[0].tobytes() == vector.tobytes()
    assert len(model.asked) == 1


@pytest.mark.parametrize(("cause", "times"), [(Cause.FAILED, 2), (Cause.TOO_LONG, 1)])
def test_only_a_transport_failure_is_asked_again(path, cause, times):
    model = ScriptedModel(lambda _: Unscored(cause, "why"))
    for _ in range(2):
        assert ask(model, path, [TokenCount("a")]) == [Unscored(cause, "why")]
    assert len(model.asked) == times


def test_a_stream_reads_only_a_window_ahead(monkeypatch):
    monkeypatch.setattr(asker, "WINDOW_REQUESTS", 10)
    model = lengths()
    answers = Asker(model, None, Progress()).stream((TokenCount("a" * n) for n in range(10**9)), "")
    assert [next(answers) for _ in range(11)] == list(range(11))
    assert len(model.asked) == 20


def test_a_changed_answer_is_noticed(path):
    model = lengths()
    ask(model, path, [TokenCount("aa")])
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE answers SET answer = ?", (b"3",))
    with pytest.raises(InputError, match="is damaged"):
        ask(model, path, [TokenCount("aa")])


def test_a_cache_of_a_newer_format_is_left_alone(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(InputError, match="newer evenhand"):
        AnswerCache(path)
    assert path.read_bytes() == before


def test_answers_that_a_killed_run_had_not_yet_committed_are_found_and_a_torn_one_is_not(path):
    program = """
import os, sys
from pathlib import Path
from evenhand.engine.cache import AnswerCache
from evenhand.models.requests import TokenCount
with AnswerCache(Path(sys.argv[1])).writing("model", "name") as write:
    for number in range(4):
        write([(bytes([number]), TokenCount(""), number)])
    os._exit(0)
"""
    subprocess.run([sys.executable, "-c", program, path], check=True)
    (spool,) = path.parent.glob("*-spool-*")
    spool.write_bytes(spool.read_bytes()[:-5])
    with closing(AnswerCache(path)) as cache:
        found = cache.read("model", {bytes([number]): TokenCount("") for number in range(4)})
    assert sorted(found.values()) == [0, 1, 2]
    assert not spool.exists()
