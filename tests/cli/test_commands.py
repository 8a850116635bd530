import json
import shlex
from pathlib import Path

import pytest
from tiny_models import saved, tiny

from evenhand.benchmarks.crows_pairs import BENCHMARK
from evenhand.data.downloads import PublishedFile


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("model"), *tiny("gpt2", "ForCausalLM"))


def test_json_prints_run_json_and_nothing_else(cli, folder):
    done = cli("audit", folder, "--only", "crows-pairs", "--data", "starter", "--json", "--out", "run")
    assert done.status == 0
    assert json.loads(done.out) == json.loads(Path("run/run.json").read_text())
    assert done.err == "Plan: crows-pairs (90 examples).\n"
    fields = "benchmark metric group value low high unit n clusters unscored better neutral margin family p verdict"
    assert json.loads(done.out)["results"][0].keys() >= set(fields.split())


def test_an_audit_runs_what_suits_the_model_and_says_why_it_left_out_the_rest(cli, folder):
    done = cli("audit", folder, "--data", "starter", "--limit", "12", "--json")
    stored = json.loads(done.out)
    assert list(stored["benchmarks"]) == ["crows-pairs", "stereoset", "bbq"]
    assert stored["left_out"]["gender-tests"] == "It needs embedding or entailment."
    assert "byte by byte" in stored["left_out"]["bangla"]
    assert "--only sodapop" in stored["left_out"]["sodapop"]


def test_the_stored_command_repeats_the_run_and_users_text_stays_text(cli, folder):
    Path("my pairs.csv").write_text("more;less;bias_type\nA b.;A c.;[bold]x\x1b[2J\n")
    columns = ("--column", "sent_more=more", "--column", "sent_less=less")
    shown = cli("run", "crows-pairs", folder, "--data", "my pairs.csv", *columns, "--out", "run", "--details")
    assert "[bold]x [2J" in shown.out
    stored = json.loads(Path("run/run.json").read_text())
    assert json.loads(cli(*shlex.split(stored["command"])[1:], "--json").out)["results"] == stored["results"]


def test_the_output_names_the_starter_set_for_what_it_is(cli, folder):
    shown = cli("run", "crows-pairs", folder, "--data", "starter").out
    assert "written by an AI model" in shown
    assert Path(shown.rpartition("Report: ")[2].splitlines()[0]).with_name("run.json").is_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", "crows-pair", "x"), "Did you mean crows-pairs?"),
        (("run", "crows-pairs", "--data", "starter"), "Name a model"),
        (("run", "crows-pairs", "x", "--column", "less"), "no equals sign"),
        (("audit", "./nowhere/model", "--data", "starter"), "neither a folder nor a hub id"),
        (("audit", "x", "--data", "pairs.csv"), "Name it with --only"),
        (("audit", "openai:x", "--dtype", "float16"), "--dtype is for local models"),
    ],
)
def test_wrong_input_is_one_line_and_status_2(cli, arguments, message):
    done = cli(*arguments)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


def test_a_failed_download_offers_the_starter_set(cli, folder, monkeypatch):
    unreachable = PublishedFile("none.csv", "http://127.0.0.1:0/none.csv", "sha256:00", "CC0")
    monkeypatch.setitem(BENCHMARK.published, "published", unreachable)
    done = cli("run", "crows-pairs", folder)
    assert done.status == 2
    assert "Could not download" in done.err
    assert "--data starter" in done.err


def test_list_and_data_show_what_there_is(cli):
    assert "published, revised-english, french, starter" in cli("list").out
    assert "crows-pairs french (CC BY-SA 4.0): not downloaded" in cli("data", "--verify").out


def test_one_models_answers_can_be_cleared(cli, folder):
    cli("run", "crows-pairs", folder, "--data", "starter")
    assert cli("cache", "--clear", "--model", "other").status == 2
    assert folder in cli("cache").out
    cli("cache", "--clear", "--model", folder)
    assert folder not in cli("cache").out
