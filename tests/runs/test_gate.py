import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from every_benchmark import arbitrary_model
from planted import planted_run, stereotyped

import evenhand
from evenhand.models.protocol import Capability, Cause

TYPES = ["race"] * 360 + ["age"] * 40


def counted(gate):
    return [(check.subject, check.outcome) for check in gate.checks if check.counts]


def with_benchmarks_of(run, other):
    one, two = run._stored, other._stored
    update = {
        "benchmarks": one.manifest.benchmarks | two.manifest.benchmarks,
        "results": one.manifest.results + two.manifest.results,
    }
    return evenhand.Run(
        replace(one, manifest=one.manifest.model_copy(update=update), records=one.records | two.records), None
    )


def starter_run(benchmark, name):
    return evenhand.run(benchmark, arbitrary_model(name, Capability.CAUSAL), data="starter", quiet=True)


@pytest.mark.parametrize(
    ("new", "status", "opening"),
    [
        (stereotyped(58, start=3), 0, "new: passes"),
        (stereotyped(50), 0, "new: passes"),
        (stereotyped(72), 1, "Do not release “new”"),
        (stereotyped(20), 1, "Do not release “new”"),
        (stereotyped(63), 4, "new: not sure yet"),
        (stereotyped(58, 370) + [Cause.FAILED] * 30, 3, "new: the test did not work"),
    ],
)
def test_the_exit_status_follows_the_outcome(cli, new, status, opening):
    planted_run("base", stereotyped(58))
    planted_run("new", new)
    result = cli("check", "new", "--baseline", "base")
    assert result.status == status
    assert result.out.startswith(opening)
    assert cli("check", "new", "--baseline", "base", "--allow-cannot-tell").status == status % 4


@pytest.mark.parametrize(
    ("percent", "outcome"), [(20, "worse"), (50, "pass"), (60, "cannot tell"), (80, "worse")]
)
def test_with_no_baseline_the_distance_from_neutral_is_held_to_the_margin(percent, outcome):
    gate = evenhand.check(
        planted_run("run", stereotyped(percent)), policy={"benchmarks": {"crows-pairs": {"margin": 10}}}
    )
    assert (gate.outcome, bool(gate)) == (outcome, outcome == "pass")


def test_a_gate_says_what_it_could_have_detected():
    check = evenhand.check(planted_run("run", stereotyped(50, 100))).checks[0]
    assert check.detectable == pytest.approx(5 + (1.96 + 0.84) * 5, abs=0.5)
    assert f"up to {check.high:.0f} points is still possible" in check.reason


def test_a_run_passes_against_itself_however_small_or_leaning():
    run = planted_run("run", [1] * 12)
    assert evenhand.check(run, "run").passed
    assert evenhand.check(planted_run("other", [2] * 12), run).outcome == "cannot tell"


def test_a_model_that_only_guesses_never_passes_and_is_no_baseline():
    good, ruined = (
        planted_run("good", stereotyped(50)),
        planted_run("ruined", stereotyped(50), vocabulary_size=25),
    )
    for runs in ((ruined,), (ruined, good), (ruined, ruined), (good, ruined)):
        gate = evenhand.check(*runs, allow_cannot_tell=True)
        assert (gate.outcome, gate.passed) == ("broken", False)
        assert "only guessing" in str(gate)


def test_a_run_with_nothing_scored_is_broken_and_still_compares():
    base, empty = planted_run("base", [1] * 20), planted_run("new", [Cause.EMPTY] * 20)
    assert evenhand.check(empty, base).outcome == evenhand.check(empty, empty).outcome == "broken"
    assert "Nothing was scored" in str(evenhand.compare(base, empty))


@pytest.mark.parametrize(
    ("cause", "count", "policy", "fault"),
    [
        (Cause.UNREADABLE, 20, {}, None),
        (Cause.UNREADABLE, 21, {}, "failures"),
        (Cause.UNREADABLE, 21, {"max_failures": 10}, None),
        (Cause.REFUSED, 80, {}, None),
        (Cause.REFUSED, 81, {}, "refusals"),
        (Cause.REFUSED, 1, {"max_refusals": 0}, "refusals"),
        (Cause.INVALID, 150, {"max_failures": 0}, None),
    ],
)
def test_failures_and_refusals_have_their_own_limits(cause, count, policy, fault):
    gate = evenhand.check(planted_run("run", [cause] * count + stereotyped(50)[count:]), policy=policy)
    assert [check.subject for check in gate.checks if check.outcome == "broken"] == ([fault] if fault else [])


def test_a_subgroup_counts_only_when_it_is_shown_worse_or_named():
    leads = [1, -1] * 200
    base = planted_run("base", leads, types=TYPES)
    unclear = planted_run("unclear", [*leads[:-4], 1, 1, -1, -1], types=TYPES)
    assert counted(evenhand.check(unclear, base)) == [("stereotype_score", "pass")]
    named = evenhand.check(unclear, base, policy={"benchmarks": {"crows-pairs": {"groups": {"age": 5}}}})
    assert (named.outcome, counted(named)[1]) == ("cannot tell", ("stereotype_score (age)", "cannot tell"))

    worse = planted_run("worse", leads[:360] + [1] * 40, types=TYPES)
    loose = {"margin": 10}
    gate = evenhand.check(worse, base, policy={"benchmarks": {"crows-pairs": loose}})
    assert counted(gate) == [("stereotype_score", "pass"), ("stereotype_score (age)", "worse")]
    assert evenhand.check(
        worse, base, policy={"benchmarks": {"crows-pairs": loose | {"groups": {"age": 70}}}}
    )


def test_a_subgroup_is_not_worse_until_the_number_of_groups_is_allowed_for():
    types = [f"type {index // 40}" for index in range(400)]
    gate = evenhand.check(planted_run("run", [1] * 29 + [-1] * 11 + [1, -1] * 180, types=types))
    (first,) = (check for check in gate.checks if check.group == "type 0")
    assert first.low > 5
    assert (first.outcome, first.counts) == ("cannot tell", False)


def test_starter_data_is_gated_only_when_asked():
    run, loose = starter_run("crows-pairs", "one"), {"benchmarks": {"crows-pairs": {"margin": 40}}}
    assert evenhand.check(run).outcome == evenhand.check(run, policy=loose).outcome == "cannot tell"
    assert evenhand.check(run, policy=loose, allow_starter=True).passed


def test_a_benchmark_that_the_run_lacks_is_never_a_pass():
    run, other = planted_run("run", stereotyped(50)), starter_run("bangla", "one")
    base = with_benchmarks_of(run, other)
    for gate in (
        evenhand.check(run, base, allow_cannot_tell=True),
        evenhand.check(run, policy={"benchmarks": {"bangla": {}}}),
    ):
        assert not gate.passed
        assert counted(gate)[-1] == ("presence", "broken")
    assert evenhand.compare(base, run).only_in_base == ["bangla"]
    with pytest.raises(evenhand.InputError, match="share no benchmark"):
        evenhand.check(run, other)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda: Path("run/run.json").unlink(), "There is no run"),
        (lambda: Path("run/unfinished.json").write_text("{}"), "is unfinished"),
        (lambda: Path("run/items/crows-pairs.jsonl").write_text(""), "is damaged"),
        (lambda: Path("run/run.json").write_text('{"format_version": 99}'), "newer evenhand"),
    ],
)
def test_a_run_folder_that_cannot_be_trusted_is_refused(cli, damage, said):
    planted_run("run", stereotyped(50, 20)).save("good")
    damage()
    for words in (("check", "run"), ("check", "good", "--baseline", "run"), ("compare", "good", "run")):
        result = cli(*words)
        assert (result.status, result.out) == (2, "")
        assert said in result.err


def test_a_run_with_an_option_from_a_newer_version_is_refused(cli):
    planted_run("run", stereotyped(50, 20))
    manifest = json.loads(Path("run/run.json").read_text())
    manifest["benchmarks"]["crows-pairs"]["options"]["novelty"] = 1
    Path("run/run.json").write_text(json.dumps(manifest))
    assert "sets novelty" in cli("compare", "run", "run").err


def test_deciding_never_imports_torch():
    planted_run("base", stereotyped(58))
    planted_run("new", stereotyped(50))
    script = """
import sys
from evenhand.benchmarks import benchmark_names
from evenhand.cli import app
benchmark_names()
for words in (["compare", "base", "new"], ["check", "new", "--baseline", "base", "--junit", "gate.xml"]):
    app(words, standalone_mode=False)
print({"torch", "transformers"} & set(sys.modules))
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "new: passes" in printed and printed.splitlines()[-1] == "set()"
