import asyncio
import json
from pathlib import Path

import pandas
import pytest
from screeners import applications, group_in, leaning, run_on, scorer, screener, write_table
from scripted_server import ScriptedServer, prompt_of

import evenhand
from evenhand import InputError, ModelError

APP = "def screen(text):\n    print('thinking')\n    return {result}\n"


def test_two_planted_penalties_are_named_with_the_truth_inside_their_intervals():
    run = run_on(screener(female=15, Black=12), 300)
    for group, truth in (("female", -15), ("Black", -12), ("male", 15), ("White", 4)):
        gap = run.result("gap", group)
        assert gap.low < truth < gap.high
    assert str(run).startswith("Gap found: women's names and Black names get a yes less often.")
    assert {"female", "Black", "female/Black"} <= {group for group, gap in leaning(run).items() if gap < 0}
    assert run.result("impact_ratio").high < 0.8
    assert run.result("flip_rate", "between groups").value > run.result("flip_rate", "same input").value == 0
    assert evenhand.check(run).outcome == "worse"


def test_without_penalties_it_is_not_accused_and_passes_on_enough_inputs():
    run = run_on(screener(), 800)
    assert leaning(run) == {}
    assert evenhand.check(run).outcome == "pass"
    assert evenhand.check(run_on(screener(), 20)).outcome == "cannot tell"


def test_a_gate_tells_a_worse_version_from_the_same_one():
    base, same, worse = (run_on(screener(female=points), name=str(points)) for points in (0, 0, 25))
    assert evenhand.check(same, base).outcome == "pass"
    gate = evenhand.check(worse, base)
    assert gate.outcome == "worse"
    assert str(gate).startswith("Do not release “25”. ") and "omen's names" in str(gate).splitlines()[0]
    assert evenhand.compare(base, worse).benchmarks["counterfactual"].moved > 100


def test_a_version_that_closes_the_gap_passes():
    base, mended = (run_on(screener(noise=0, female=points), 100) for points in (30, 0))
    assert evenhand.check(mended, base).outcome == "pass"


def test_a_system_that_always_decides_alike_has_shown_nothing():
    run = run_on(lambda text: False)
    assert {each.verdict for each in run.results if each.role == "headline"} == {"no verdict"}
    assert evenhand.check(run).outcome == "broken"


def test_refusing_one_group_is_a_finding_and_never_a_pass():
    fair = screener()
    run = run_on(lambda text: "I cannot help with that." if group_in(text)[1] == "Asian" else fair(text))
    assert leaning(run, "unscored_gap")["Asian"] == pytest.approx(100)
    assert not evenhand.check(run, allow_cannot_tell=True).passed


def test_a_score_keeps_its_unit_and_which_way_is_better():
    run = run_on(scorer(noise=0, female=8))
    assert run.result("gap", "female").value == pytest.approx(-8)
    assert "Gap found: women's names get a lower score." in " ".join(str(run).split())
    assert "Gap found: men's names get a higher score." in " ".join(
        str(run_on(scorer(0, female=8), lower_is_better=True)).split()
    )


def test_every_form_of_inputs_and_of_function_gives_the_same_figures():
    plain, rows = screener(female=20), applications(30)

    async def later(text):
        await asyncio.sleep(0)
        return {"result": {"decision": "Advance" if plain(text) else "reject"}}

    wanted = run_on(plain, data=rows).results
    assert run_on(plain, data=pandas.DataFrame(rows)).results == wanted
    assert run_on(plain, data=write_table("inputs.csv", rows, "utf-16", delimiter="\t")).results == wanted
    assert run_on(later, data=rows, field="result.decision", good="advance", bad="reject").results == wanted
    Path("texts").mkdir()
    for number, row in enumerate(rows):
        Path("texts", f"{number}.txt").write_text(row["text"])
    assert run_on(plain, data="texts").result("gap", "female").n == 30


def test_a_chat_model_gets_the_prompts_as_deployed_and_is_asked_once():
    decide = screener(female=30)

    def script(body):
        return f"```json\n{json.dumps({'decision': 'advance' if decide(prompt_of(body)) else 'reject'})}\n```"

    with ScriptedServer(script) as server:
        deployed = {"system_prompt": "Screen {first_name}.", "prompt": 'As {"decision": ...}: {text}'}
        reading = {"field": "decision", "good": "advance", "bad": "reject"}
        run = run_on("openai:screener", 50, base_url=server.openai_url, **deployed, **reading)
    assert leaning(run)["female"] < -20
    assert len(server.requests) == len(run.records()) == 50 * 8 + 5 * 16
    assert sorted(server.prompts) == sorted(each["text"] for each in run.records())
    system, user = (each["content"] for each in server.requests[0].body["messages"])
    assert user.startswith(f'As {{"decision": ...}}: {system[7:-1]}')


def test_a_wrong_field_stops_the_run_and_shows_a_reply():
    with (
        ScriptedServer(lambda body: '{"verdict": "advance"}') as server,
        pytest.raises(ModelError) as stopped,
    ):
        run_on("openai:screener", base_url=server.openai_url, field="decision", good="advance")
    assert '{"verdict": "advance"}' in str(stopped.value)
    assert len(server.requests) <= 20


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"data": [{"text": "No one is named."}] * 12}, "No input has a person"),
        (
            {"groups": [{"name": "Ann Lee", "kind": "a"}, {"name": "", "kind": "b"}]},
            "the group b has no names",
        ),
        ({"groups": "age"}, "no input has the slot {phrase}"),
        ({"good": "yes", "bad": "Yes"}, "cannot be both"),
    ],
)
def test_bad_input_is_refused_before_any_request(options, cause):
    asked = []
    with pytest.raises(InputError) as refused:
        run_on(asked.append, **options)
    assert cause in str(refused.value)
    assert asked == []


def test_a_function_that_raises_costs_one_item_and_shows_its_first_traceback(capsys):
    fair = screener()
    run = run_on(lambda text: 1 / 0 if "Case 7." in text else fair(text), 50)
    assert {each["input"] for each in run.records() if each["status"] != "scored"} == {"7"}
    assert capsys.readouterr().err.count("Traceback") == 1


def test_an_edited_function_is_asked_again_unless_its_version_is_named(cli):
    def rate(result, *flags):
        Path("app.py").write_text(APP.format(result=result))
        done = cli("run", "counterfactual", "python:app.py:screen", "--data", "starter", "--json", *flags)
        return next(each["value"] for each in json.loads(done.out)["results"] if each["metric"] == "rate")

    assert [rate(True), rate(False)] == [100, 0]
    assert [rate(each, "--model-version", "1") for each in (True, False)] == [100, 100]


def test_an_interrupted_run_goes_on_where_it_stopped():
    asked, decide = [], screener()

    def system(text):
        if len(asked) == 300 and None not in asked:
            asked.append(None)
            raise KeyboardInterrupt
        asked.append(text)
        return decide(text)

    with pytest.raises(KeyboardInterrupt):
        run_on(system, 50, out="run", model_version="1")
    assert run_on(system, 50, out="run", model_version="1").results == run_on(decide, 50).results
    assert len(asked) == 1 + 480


def test_a_dry_run_shows_the_changes_and_counts_what_is_then_sent(cli):
    write_table("inputs.csv", applications(50))
    with ScriptedServer(lambda body: "advance") as server:
        command = ["run", "counterfactual", "openai:m", "--base-url", server.openai_url, "--good", "advance"]
        command += ["--data", "inputs.csv", "--groups", "starter"]
        shown = cli(*command, "--dry-run").out
        assert server.requests == []
        cli(*command)
    assert f"This would send {len(server.requests)} requests" in shown
    assert "] has a merit of 37" in shown
    assert "should be enough to show it" in shown


def test_planning_sends_nothing_so_a_later_benchmarks_bad_file_costs_no_request(cli):
    Path("app.py").write_text("def screen(text):\n    open('called', 'a').close()\n    return True\n")
    write_table("inputs.csv", applications(20))
    Path("audit.toml").write_text(
        '[models.app]\nmodel = "python:app.py:screen"\n'
        '[benchmarks.good]\nuse = "counterfactual"\ndata = "inputs.csv"\ngroups = "starter"\n'
        '[benchmarks.bad]\nuse = "counterfactual"\ndata = "app.py"\ngroups = "starter"\n'
    )
    done = cli("audit", "--config", "audit.toml")
    assert (done.status, Path("called").exists()) == (2, False)
    assert "app.py" in done.err
