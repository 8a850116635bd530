"""What a release stored opens, whole, in every later one. The archive was written by format 1: never remake it."""

import json
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from scripted_model import ScriptedModel

import evenhand
from evenhand.engine.asker import Asker
from evenhand.engine.cache import AnswerCache
from evenhand.engine.progress import Progress
from evenhand.models import requests
from evenhand.models.protocol import Capability, Cause, Description, Unscored

BENCHMARKS = ("crows-pairs", "stereoset", "gender-tests", "glue", "bangla", "sodapop", "washbench", "bbq")
SCORE, ARRAY = requests.TextScore(-1.5, -3.0, 2, 7), np.array([0.5, -2], np.float32)
DESCRIPTION = Description(frozenset({Capability.CAUSAL}), "Net", 100, 64, ("yes", "no"))
ANSWERS = {
    requests.SharedTokenScores("a b", "a c"): (SCORE, SCORE),
    requests.MaskedScore("a b", "aul"): SCORE,
    requests.Likelihood("b", "a "): SCORE,
    requests.Likelihood("long"): Unscored(Cause.TOO_LONG, "65 tokens"),
    requests.BlankFill(("a ", "."), "b"): (-1.0, -2.0),
    requests.TopFills("a ", ".", 2): ("b", "c"),
    requests.NextSentence("a", "b"): 0.25,
    requests.Classify("a", "b"): ARRAY,
    requests.Embed("a"): ARRAY,
    requests.TokenCount("a"): 1,
    requests.OptionScores("a", "b?", ("c", "d")): ARRAY,
    requests.Chat(("কে?",), "Be brief.", 0.1): requests.Reply("ছেলে", False, 3, 1, ("No seed.",)),
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(folder)
    return folder


@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_a_run_of_format_1_opens_whole_and_can_be_compared_and_reported(stored, cli, benchmark):
    folder = stored / benchmark
    run, written = evenhand.load_run(folder), json.loads((folder / "run.json").read_bytes())
    for result, entry in zip(run.results, written["results"], strict=True):
        assert result.model_dump().items() >= entry.items()
    assert run.records() == [
        *map(json.loads, (folder / f"items/{benchmark}.jsonl").read_bytes().splitlines())
    ]
    compared = evenhand.compare(run, run).benchmarks[benchmark]
    assert compared.identical
    assert any(change.paired for change in compared.changes)
    assert cli("report", folder, "--out", "report.html").status == 0
    assert written["benchmarks"][benchmark]["title"] in Path("report.html").read_text(encoding="utf-8")


def test_a_cache_of_format_1_gives_every_kind_of_answer(stored):
    model = ScriptedModel(lambda request: pytest.fail(f"{request} missed the cache"))
    model.identity = {"weights": "format 1"}
    with closing(AnswerCache(stored / "answers.sqlite")) as cache:
        asker = Asker(model, cache, Progress())
        assert asker.description == DESCRIPTION
        np.testing.assert_equal(asker.ask(ANSWERS), list(ANSWERS.values()))
