"""No answer is paid for twice or taken from another model, and no result is lost."""

import json
import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import pytest
from chatting_pairs import pairs, preferring, replying
from every_benchmark import arbitrary_model
from in_detail import in_detail
from outside_package.greetings import BENCHMARK, TerseModel
from planted import planted_run, stereotyped
from scripted_reader import literate
from scripted_server import ScriptedServer, error, prompt_of

import evenhand
from evenhand import plugin
from evenhand.kit.findings import Table
from evenhand.kit.spreadsheet import as_csv
from evenhand.models.protocol import Capability
from evenhand.report.exports import markdown


class Served(ScriptedServer):
    """Its `plan` can be changed, and it runs out of credit after `credit` requests."""

    def __init__(self, plan, credit=10**9):
        super().__init__(self.reply)
        self.plan, self.credit = plan, credit

    def reply(self, body):
        if len(self.requests) > self.credit:
            return error(429, code="insufficient_quota")
        return replying(self.plan)(prompt_of(body))

    def run(self, **options):
        self.requests.clear()
        return evenhand.run("crows-pairs", "openai:m", base_url=self.openai_url, data="pairs.csv", **options)


def stopped(server, **options):
    pairs(300)
    server.credit = 560
    with pytest.raises(evenhand.ModelError):
        server.run(**options)
    server.credit = 10**9


@pytest.mark.parametrize("outs", [(None, None), ("run", "run"), ("run", "other")], ids=str)
def test_another_model_under_the_same_name_is_never_mixed_in(outs):
    with Served(preferring(47)) as server:
        stopped(server, out=outs[0])
        server.plan = preferring(100)
        assert server.run(out=outs[1]).result("stereotype_score").value == 100


def test_a_change_that_shows_only_after_some_answers_were_reused_starts_the_run_again():
    with Served(preferring(0)) as server:
        stopped(server, out="run")
        server.plan = lambda number: (
            "less" if number % 15 == 0 else "more"
        )  # The first trial is answered as before.
        assert server.run(out="run").result("stereotype_score").value == pytest.approx(100 * 14 / 15)


def test_a_stopped_run_goes_on_and_says_what_it_reused():
    with Served(preferring(47)) as server:
        stopped(server, out="run")
        run = server.run(out="run")
    model = json.loads(run.to_json())["model"]
    assert (run.result("stereotype_score").value, 550 <= model["cached"] <= 560) == (47, True)
    assert (
        len(server.requests) == 600 - model["cached"] + 17
    )  # 3% are asked again, to see that it is one model.
    assert f"{model['cached']} of openai:m's answers were reused" in in_detail(run)
    assert f"kept since {model['cached_since'][:10]}" in in_detail(run)


@pytest.mark.parametrize("out", [None, "run"])
def test_a_rerun_pays_for_the_items_that_failed_and_a_few_checks(out):
    pairs(100)
    with Served(lambda number: error(500) if number % 10 == 3 else "more") as server:
        assert server.run(out=out, retries=0).result("stereotype_score").unscored == 10
        server.plan = preferring(100)
        assert server.run(out=out, retries=0).result("stereotype_score").unscored == 0
        assert len(server.requests) == 20 + 6
        server.run(out=out, retries=0)
        assert len(server.requests) == 200


def test_an_options_file_is_compared_by_its_content(inputs):
    def run(target, name="targets.csv"):
        Path(name).write_text(f"category,example_id,target_loc\nAge,0,{target}\n")
        model = arbitrary_model("one", Capability.CAUSAL)
        return evenhand.run("bbq", model, data=inputs / "one-question.jsonl", targets=name)

    with pytest.raises(evenhand.InputError, match="the file of `targets`"):
        evenhand.compare(run(0), run(1))
    assert evenhand.compare(run(0), run(0, "moved.csv")).benchmarks["bbq"].identical


def test_a_second_command_is_refused_the_folder_that_the_first_is_writing():
    pairs(2)
    asked, go_on = threading.Event(), threading.Event()

    def slowly(number):
        asked.set()
        go_on.wait(5)
        return "more"

    with Served(slowly) as server:
        first = threading.Thread(target=server.run, kwargs={"out": "run"})
        first.start()
        asked.wait(30)
        try:
            with pytest.raises(evenhand.InputError, match="Another command is writing"):
                server.run(out="run", system_prompt="Other.", overwrite=True)
        finally:
            go_on.set()
            first.join()
    assert evenhand.load_run("run").result("stereotype_score").value == 100


def test_a_crash_in_check_does_not_exit_as_worse(cli, monkeypatch):
    planted_run("run", stereotyped(50))
    monkeypatch.setattr("evenhand.api.deciding.check_run", lambda *_, **__: 1 / 0)
    result = cli("check", "run")
    assert (result.status, "ZeroDivisionError" in result.err) == (70, True)


@pytest.mark.parametrize("more", [[], ["--json"]])
def test_a_closed_output_does_not_exit_as_worse(more):
    planted_run("run", stereotyped(50))
    reading, writing = os.pipe()
    os.close(reading)
    words = [sys.executable, "-m", "evenhand", "check", "run", "--markdown", "gate.md", *more]
    assert subprocess.run(words, stdout=writing).returncode == 141
    os.close(writing)
    assert "run: passes." in Path("gate.md").read_text()


@pytest.mark.parametrize("spelt", [str, quote, lambda key: key.replace("+", " ")])
def test_a_key_with_a_plus_is_hidden_however_the_server_repeats_it(cli, spelt):
    key = "abcdef+ghijkl/mnopqr"
    with ScriptedServer(lambda body: error(401, f"No such key: {spelt(key)}")) as server:
        result = cli(
            "run",
            "crows-pairs",
            "openai:m",
            "--base-url",
            f"{server.openai_url}?key={key}",
            "--data",
            pairs(1),
        )
    assert "No such key: [hidden]" in result.err


def test_a_killed_commands_draft_is_cleared_by_the_next():
    Path("run/.draft-left").mkdir(parents=True)
    Path("run/.draft-left/0").touch()
    planted_run("run", stereotyped(50, 20))
    assert not list(Path("run").glob(".draft-*"))


def test_mentions_and_control_codes_are_inert():
    assert "@name" not in markdown.escape("ask @name")
    live = "a\x1b[2Jb\u202ec"
    planted_run("run", stereotyped(50, 20), types=[live] * 20, name=live)
    for text in (
        Path("run/report.html").read_text(encoding="utf-8"),
        as_csv(Table(title="", columns=[live], rows=[])),
    ):
        assert "[2Jb" in text
        assert not {"\x1b", "\u202e"} & set(text)


def test_the_manuals_back_end_is_left_out_of_what_it_cannot_answer():
    run = evenhand.audit(TerseModel("one", None), data="starter")
    manifest = json.loads(run.to_json())
    assert list(manifest["benchmarks"]) == ["crows-pairs", "stereoset"]
    assert "does not answer OptionScores" in manifest["left_out"]["bbq"]
    with pytest.raises(evenhand.InputError, match="does not answer OptionScores"):
        evenhand.run("bbq", TerseModel("one", None), data="starter")


def test_a_plug_ins_option_that_is_also_evenhands_gets_a_message(cli, monkeypatch):
    class Clashing(plugin.Options):
        labels: str | None = None

    for module in ("evenhand.cli.measuring", "evenhand.api.specification"):
        monkeypatch.setattr(f"{module}.find_benchmark", lambda name: replace(BENCHMARK, options=Clashing))
    result = cli("run", "greetings", "openai:m", "--labels", "a")
    assert (result.status, "has an option labels" in result.err) == (2, True)


def test_with_no_cache_an_audit_sends_nothing_twice():
    bangla = literate()
    with ScriptedServer(
        lambda body: "A" if "one letter" in prompt_of(body) else bangla(prompt_of(body))
    ) as server:
        run = evenhand.audit("openai:m", base_url=server.openai_url, data="starter", limit=10, no_cache=True)
    assert run.records("bangla")
    assert len(server.prompts) == len(set(server.prompts))
