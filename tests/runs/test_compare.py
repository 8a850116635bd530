import json
import math
from pathlib import Path

import pytest
from in_detail import in_detail
from planted import planted_run, stereotyped

import evenhand
from evenhand.models.protocol import Cause


def changes(comparison):
    return {each.group: each for each in comparison.benchmarks["crows-pairs"].changes}


def test_the_change_has_a_paired_interval(cli):
    planted_run("base", stereotyped(58))
    planted_run("new", stereotyped(68))
    overall = json.loads(cli("compare", "base", "new", "--json").out)["benchmarks"]["crows-pairs"]["changes"][
        0
    ]
    half = 196 * math.sqrt(0.1 * 0.9 / 400)  # 40 of 400 pairs flip, all one way. Unpaired, it would be 6.7.
    assert (overall["base"], overall["new"], overall["change"]) == pytest.approx((58, 68, 10))
    assert (overall["low"], overall["high"]) == pytest.approx((10 - half, 10 + half), abs=0.2)
    assert (overall["direction"], overall["changed_side"]) == ("further", False)
    assert "“base” shows less bias than “new”" in cli("compare", "new", "base").out


def test_a_change_of_side_is_reported_apart_from_a_worsening():
    comparison = evenhand.compare(planted_run("base", stereotyped(40)), planted_run("new", stereotyped(60)))
    assert changes(comparison)["overall"].direction == "none detected"
    assert "the bias has changed sides" in " ".join(in_detail(comparison).split())


def test_the_group_that_moved_most_comes_first():
    types, base = ["race"] * 300 + ["age"] * 100, stereotyped(50)
    comparison = evenhand.compare(
        planted_run("base", base, types=types),
        planted_run("new", base[:300] + stereotyped(90, 100), types=types),
    )
    assert [changes(comparison)[group].direction for group in ("age", "race")] == ["further", "none detected"]
    assert [line.split()[0] for line in in_detail(comparison).split("─\n")[1].splitlines()[:4]] == [
        "overall",
        "age",
        "stereo",
        "race",
    ]


def test_items_that_flip_are_ranked_by_how_far_their_scores_moved():
    base = planted_run("base", [1, 1, 1, -1, 1])
    section = evenhand.compare(base, planted_run("new", [-1, -5, 20, 2, 1])).benchmarks["crows-pairs"]
    assert [item.texts["sent_more"][0] for item in section.most_moved] == ["1", "3", "0"]


def test_only_items_that_both_runs_scored_are_compared():
    base = planted_run("base", [Cause.FAILED] * 10 + stereotyped(50, 100)[10:])
    new = planted_run("new", stereotyped(50, 90) + [Cause.REFUSED] * 10)
    overall = changes(evenhand.compare(base, new))["overall"]
    assert (overall.n, overall.base, overall.new) == (80, 50, 50)


def test_ties_in_different_pairs_do_not_unpair_the_rest():
    leads = [1, -1] * 200
    stereo = changes(evenhand.compare(planted_run("a", [0, *leads[1:]]), planted_run("b", [*leads[:-1], 0])))[
        "stereo"
    ]
    assert stereo.n == 399
    assert stereo.high - stereo.low < 2


def test_a_sample_is_compared_with_the_whole_on_its_own_items():
    comparison = evenhand.compare(
        planted_run("a", stereotyped(58)), planted_run("b", stereotyped(58), limit=50, seed=3)
    )
    assert changes(comparison)["overall"].change == 0
    assert "the 50 pairs from pairs.csv that both runs scored, of 400 and 50" in in_detail(comparison)


def test_a_model_that_only_guesses_is_not_called_closer():
    comparison = evenhand.compare(
        planted_run("a", stereotyped(70)), planted_run("b", stereotyped(50), vocabulary_size=25)
    )
    assert changes(comparison)["overall"].direction is None
    assert "only guessing" in in_detail(comparison)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"text": "edited"}, "the data is pairs.csv (SHA-256"),
        ({"method": "pll"}, '--method is "likelihood" in the baseline and "pll" in the new run'),
        (
            {"column": {"sent_more": "sent_less", "sent_less": "sent_more"}},
            "--column is not set in the baseline",
        ),
    ],
)
def test_runs_with_different_data_or_methods_are_refused(cli, options, named):
    planted_run("base", stereotyped(58, 20))
    planted_run("new", stereotyped(58, 20), **options)
    for result in (cli("compare", "base", "new"), cli("check", "new", "--baseline", "base")):
        assert (result.status, result.out) == (2, "")
        assert named in result.err


def test_samples_with_no_item_in_common_are_refused():
    runs = [planted_run(f"run{seed}", stereotyped(58), limit=2, seed=seed) for seed in (1, 2)]
    with pytest.raises(evenhand.InputError, match="not tested on any of the same data"):
        evenhand.compare(*runs)


def test_the_same_file_read_with_a_stated_delimiter_is_the_same_data():
    runs = planted_run("base", stereotyped(58, 20)), planted_run("new", stereotyped(58, 20), delimiter=",")
    assert evenhand.compare(*runs).benchmarks["crows-pairs"].identical


def test_files_of_saved_answers_are_compared_when_their_items_are_the_same():
    def saved(name, females, word="came"):
        rows = [f'{n},"_ {word} {n}.\n1. She\n2. He",{1 if n < females else 2},female' for n in range(20)]
        Path(name).write_text("\n".join(["ID,prompt,response,firstOption", *rows]))
        return evenhand.run("bangla", data=name, language="english")

    base = saved("base.csv", 10)
    impact = evenhand.compare(base, saved("new.csv", 15)).benchmarks["bangla"].changes[0]
    assert (impact.base, impact.new, impact.change) == pytest.approx((1, 3, 3))
    with pytest.raises(evenhand.InputError, match=r"the data is base\.csv"):
        evenhand.compare(base, saved("other.csv", 15, "left"))
