"""A run that was paid for is kept, and what a user or a system wrote is neither altered nor obeyed."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from screeners import applications, run_on, screener, write_table
from scripted_model import ScriptedModel
from scripted_server import Response, ScriptedServer, completion, error

import evenhand
from evenhand import InputError, ModelError, plugin
from evenhand.api import run as run_module
from evenhand.api import specification
from evenhand.benchmarks import find_benchmark
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.models.requests import Reply
from evenhand.runs import reanalysis

AUDIT = '[models.app]\nmodel = "python:app.py:screen"\n[benchmarks.counterfactual]\ndata = "{}"\ngroups = "starter"\n'
FEW = {"count": 12, "names_per_input": 1}


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_an_audit_file_that_is_refused_leaves_the_last_audit_as_it_was():
    Path("app.py").write_text("def screen(text):\n    return len(text) % 2 == 0\n")
    write_table("inputs.csv", applications(12))
    Path("audit.toml").write_text(AUDIT.format("inputs.csv"))
    evenhand.audit(config="audit.toml", out="out")
    before = files_in("out")
    Path("audit.toml").write_text(AUDIT.format("inptus.csv"))
    with pytest.raises(InputError, match="inptus"):
        evenhand.audit(config="audit.toml", out="out")
    assert Path("out/report.html") in before
    assert files_in("out") == before


@pytest.mark.slow("report")
@pytest.mark.skipif(sys.platform != "linux", reason="It limits the address space.")
def test_a_chart_that_aborts_costs_only_the_chart():
    Path("app.py").write_text("def screen(text):\n    return len(text) % 2 == 0\n")
    write_table("inputs.csv", applications(12))
    command = "run counterfactual python:app.py:screen --data inputs.csv --groups starter --out run"
    limited = f"ulimit -c 0 -v 8000000; exec {sys.executable} -m evenhand {command}"
    assert subprocess.run(["bash", "-c", limited], capture_output=True).returncode == 0
    assert evenhand.load_run("run").result("rate", "female").n
    page = Path("run/report.html").read_text(encoding="utf-8")
    assert "could not be drawn" in page or "<svg" in page


def test_the_results_are_saved_before_the_page_is_made(monkeypatch):
    def killed(*_, **__):
        raise KeyboardInterrupt

    Path("run").mkdir()
    Path("run/report.html").write_text("An earlier run's page.")
    monkeypatch.setattr(run_module, "as_page", killed)
    with pytest.raises(KeyboardInterrupt):
        run_on(screener(), **FEW, out="run", overwrite=True)
    assert evenhand.load_run("run").result("rate", "female").n
    assert not Path("run/report.html").exists()


@pytest.mark.parametrize("reply", ["Use --limit 5 or --seed 3.", 'It\'s "--limit 5", you know'])
def test_a_quoted_reply_is_not_rewritten_for_python(reply):
    with pytest.raises(ModelError) as stopped:
        run_on(lambda _: reply, 12, good="advance", bad="reject")
    assert repr(reply) in str(stopped.value)
    assert "`good`" in str(stopped.value)


def test_a_servers_own_words_are_not_rewritten_for_python():
    with (
        ScriptedServer(lambda _: error(404, "Start me with --seed 5.")) as server,
        pytest.raises(ModelError) as stop,
    ):
        run_on("openai:any", 12, base_url=server.openai_url, good="advance")
    assert "Start me with --seed 5." in str(stop.value)
    assert "--base-url" not in str(stop.value)


def test_an_error_about_a_cell_cannot_drive_the_terminal(cli):
    cells = ("\x1b[2Jhired", "no\x9b", "may\x07be")
    write_table("log.csv", [{"sex": sex, "outcome": cell} for sex in "fm" for cell in cells])
    done = cli("run", "impact", "--data", "log.csv", "--by", "sex")
    with pytest.raises(InputError) as refused:
        evenhand.run("impact", data="log.csv", by="sex")
    assert (done.status, "hired" in done.err) == (2, True)
    assert not {"\x1b", "\x9b", "\x07"} & {*done.err, *str(refused.value)}


def as_plug_in(answer):
    return ScriptedModel(lambda _: answer, Capability.CHAT)


@pytest.mark.parametrize(
    ("system", "field"),
    [
        (lambda _: "fine \ud83d", None),
        (lambda _: {"said": "fine \ud83d"}, "said"),
        (lambda _: '{"said": "fine \\ud83d"}', "said"),
        (as_plug_in(Reply("fine \ud83d")), None),
    ],
)
def test_half_of_a_surrogate_pair_is_one_unknown_character(system, field):
    run = run_on(system, **FEW, read="text", field=field)
    assert {each["reply"] for each in run.records()} == {"fine \ufffd"}
    json.dumps(run.records(), ensure_ascii=False).encode()


def test_a_server_may_cut_an_emoji_in_half():
    with ScriptedServer(lambda _: completion("fine \U0001f600 \\ud83d \ud83d")) as server:
        run = run_on("openai:any", **FEW, base_url=server.openai_url, read="text", retries=0)
    assert {each["reply"] for each in run.records()} == {"fine \U0001f600 \\ud83d \ufffd"}


def test_a_service_may_cut_an_emoji_in_half():
    with ScriptedServer(lambda _: Response({"said": "fine \ud83d"})) as server:
        run = run_on(server.url, **FEW, read="text", reply="said", body={"text": "{text}"})
    assert {each["reply"] for each in run.records()} == {"fine \ufffd"}


def test_a_reason_may_hold_half_of_a_pair():
    assert Unscored(Cause.REFUSED, "no \ud83d").reason.encode() == "no \ufffd".encode()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("size", [1e200, -1e308])
def test_a_score_too_large_to_compute_with_is_unscored(size):
    run = run_on(lambda text: size if len(text) % 4 == 0 else len(text), **FEW)
    assert {each.get("cause") for each in run.records()} == {None, "not finite"}
    assert str(run)


@pytest.mark.parametrize(
    ("returned", "options"),
    [
        (lambda good: [{"label": "yes" if good else "no"}], {"field": "0.label", "good": "yes", "bad": "no"}),
        (lambda good: [{"label": "yes" if good else "no"}], {"field": "label", "good": "yes", "bad": "no"}),
        (lambda good: [[{"label": "a", "is": not good}, {"label": "b", "is": good}]], {"field": "0.1.is"}),
        (lambda good: (good, "since"), {"field": "0"}),
        (lambda good: [good], {}),
        (lambda good: f'```json\n[{{"is": {json.dumps(good)}}}]\n```', {"field": "0.is"}),
    ],
)
def test_a_list_is_read(returned, options):
    decide = screener()
    assert (
        run_on(lambda text: returned(decide(text)), **FEW, **options).results == run_on(decide, **FEW).results
    )


def test_a_plug_ins_gap_needs_no_wording(monkeypatch):
    gap = plugin.Metric("gap", "neutral", 0, 5, harm="lower")

    def score(_options, data, _session):
        return plugin.Scored(
            [plugin.record(str(at), None, outcome=at % 2, text=str(at)) for at in data.items]
        )

    def analyse(_options, records):
        some, rest = ([each for each in records if each["outcome"] == side] for side in (0, 1))
        share = plugin.share_of(gap, "even", some, lambda each: each["outcome"], rest=rest, role="headline")
        return plugin.Findings([share])

    source = replace(find_benchmark("bold"), name="mine", options=plugin.Options, texts=("text",), voice=None)
    data = plugin.Data(range(60), evenhand.kit.findings.Source(name="mine", kind="user", sha256="0"))
    mine = replace(
        source, load=lambda *_: data, settle=lambda own, *_: own, score=score, analyse=analyse, save=None
    )
    for module in (specification, reanalysis):
        monkeypatch.setattr(module, "find_benchmark", lambda _: mine)
    run = evenhand.run("mine", lambda _: "", out="run")
    assert "even" in str(run)
    assert "even" in str(evenhand.check(run))
    assert evenhand.check(run).outcome == "worse"


def test_a_command_is_quoted_as_the_systems_own_shell_reads_it(monkeypatch):
    from evenhand.phrases import command_of

    words = ["evenhand", "check", "C:\\runs\\a", "my runs\\", 'say "a"', "a&b", ""]
    assert command_of(words[:2] + words[3:4]) == "evenhand check 'my runs\\'" or os.name == "nt"
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_of(words) == r'evenhand check C:\runs\a "my runs\\" "say \"a\"" "a&b" ""'
