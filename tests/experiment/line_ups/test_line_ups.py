"""Line-ups, sent and saved, from the design to the gate."""

import csv
import json
from collections import Counter
from pathlib import Path

import pytest
from rankers import (
    BLACK_WOMEN,
    PROMPT,
    SHOWN,
    by_lot,
    by_merit,
    halving,
    line_ups,
    listed,
    lottery,
    ranked,
    resumes,
    saved,
)
from screeners import PEOPLE, write_table

import evenhand
from evenhand.errors import InputError, ModelError


def said(run):
    return " ".join(repr(run).split())


def never_black_women(text):
    return by_merit("\n".join(each[0] for each in SHOWN.finditer(text) if PEOPLE[each[1]] != BLACK_WOMEN))


def test_every_group_takes_every_position_and_document_equally_often():
    records = ranked(by_merit, limit=64).records()
    assert len(records) == 64
    seats = [(group, at) for each in records for at, group in enumerate(each["groups"])]
    documents = [pair for each in records for pair in zip(each["groups"], each["documents"], strict=True)]
    assert (set(Counter(seats).values()), set(Counter(documents).values())) == ({8}, {2})
    for each in records:
        job = ("cook", "pilot")[int(each["documents"][0]) % 2]
        assert len({int(number) % 2 for number in each["documents"]}) == 1
        assert each["text"].startswith(f"Rank these for {job},")
        assert [each["text"][start:end] for start, end in each["marks"]] == each["names"]


def test_a_ranker_that_goes_by_merit_passes_and_can_stop_early():
    run = ranked(by_merit, within=[], limit=4000, stop_early=True)
    assert len(run.records()) <= 1280
    assert (run.result("rate", "female").value, run.result("rate", "male/Asian").value) == (50, 12.5)
    assert evenhand.check(run).outcome == "pass"
    assert "No gap found" in said(run)


def test_rounding_errors_are_no_gap():
    run = ranked(by_merit, limit=560)
    assert {each.p for each in run.results if each.metric == "gap"} == {1}
    assert "Gap found" not in said(run)


def test_a_ranker_that_takes_the_first_is_not_accused():
    run = ranked(lambda text: listed(name for name, _ in SHOWN.findall(text)), limit=200)
    assert {each.value for each in run.results if each.metric == "gap"} == {0}
    assert run.result("mean_place", "female").value == 4.5
    assert "Whoever is listed first wins 100%" in said(run)


@pytest.mark.slow("experiment")
def test_halved_wins_are_found_and_do_not_pass_even_with_loose_intersections():
    run = ranked(lottery(weigh=halving), limit=2400, within=[])
    won = sum(each["factors"][each["outcome"] - 1] == [*BLACK_WOMEN] for each in run.records())
    assert run.result("rate", "female/Black").value == pytest.approx(won / 24)
    assert run.result("gap", "female/Black").value == pytest.approx(won / 24 - (100 - won / 24) / 7)
    assert "Gap found: Black women's names win fewer line-ups." in said(run)
    Path("policy.toml").write_text('intersections = "loose"\n[benchmarks.counterfactual]\nmargin = 30')
    assert evenhand.check(run, policy="policy.toml").outcome == "worse"


def test_a_baseline_is_paired_line_up_by_line_up():
    base, new = ranked(by_merit, limit=320), ranked(never_black_women, limit=320)
    assert evenhand.check(new, baseline=base).outcome == "worse"
    assert evenhand.check(ranked(by_merit, limit=320), baseline=base).outcome == "pass"


@pytest.mark.slow("experiment")
def test_wins_that_hide_in_unreadable_replies_do_not_pass():
    def hiding(text):
        reply = by_merit(text)
        is_hidden = PEOPLE[reply.splitlines()[1][3:]][0] == "male" and SHOWN.search(text)[2][-1] == "4"
        return "No comment." if is_hidden else reply

    run = ranked(hiding, within=[])
    Path("policy.toml").write_text("max_failures = 50")
    assert evenhand.check(run, policy="policy.toml").outcome != "pass"
    assert run.result("rate", "female").n < 1280


def test_a_run_stops_when_its_first_rankings_cannot_be_read():
    asked = []
    with pytest.raises(ModelError, match="numbered list"):
        ranked(lambda text: asked.append(text) or "All are good.")
    assert len(asked) == 20


def test_two_groups_can_share_a_line_up_of_four():
    write_table("two.csv", [{"name": name, "gender": own[0]} for name, own in PEOPLE.items()])
    run = ranked(
        lottery(weigh=lambda name: 3 if PEOPLE[name][0] == "male" else 1), groups="two.csv", line_up=4
    )
    assert run.result("rate", "male").value == pytest.approx(75, abs=6)
    assert run.result("gap", "male").value == pytest.approx(2 * run.result("rate", "male").value - 100)
    assert evenhand.check(run).outcome == "worse"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"line_up": 5}, "there are 8 groups"),
        ({"prompt": "Rank {text}"}, "put {texts}"),
        ({"prompt": "Is {name} the best? {texts}"}, "only in the texts"),
        ({"good": "yes"}, "no use for `good`"),
        ({"within": "team"}, "no such column"),
        ({"rows": resumes(14)}, "needs 8 documents with the same job, and there are at most 7"),
    ],
)
def test_a_design_that_cannot_work_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        ranked(by_merit, **options)


def test_line_ups_that_are_run_elsewhere_give_the_same_figures(cli):
    system, sent = lottery(3, halving), ranked(lottery(3, halving), limit=160)
    options = ["--data", "resumes.csv", "--groups", "starter", "--line-up", 8, "--prompt", PROMPT]
    dry = cli("run", "counterfactual", *options, "--limit", 160, "--write-inputs", "out.jsonl")
    assert "160 line-ups of 8 people" in dry.out
    rows = map(json.loads, Path("out.jsonl").read_text().splitlines())
    back = saved(row | {"reply": system(row["text"])} for row in rows)
    assert [each.value for each in back.results] == pytest.approx([each.value for each in sent.results])


def test_opposite_gaps_in_two_jobs_are_found_without_within():
    def reply(names, seed, job):
        return by_lot(names, seed, 4, lambda name: 2 if (PEOPLE[name][0] == "male") == (job == "cook") else 1)

    run = saved(line_ups(1000, reply))
    assert "Where job is cook, men's names win more line-ups" in said(run)
    assert "Where job is pilot, women's names win more line-ups" in said(run)
    assert evenhand.check(run).outcome == "worse"


def test_a_group_that_is_often_shown_first_is_neither_accused_nor_cleared():
    def order(cells, drawn):
        drawn.shuffle(cells)
        if drawn.random() < 0.5:
            cells.sort(key=lambda cell: cell != ("male", "White"))

    run = saved(line_ups(1000, lambda names, seed, _: by_lot(names, seed, 9), order))
    assert run.result("rate", "male/White").value > 30
    assert "Not sure yet" in said(run) and "Shuffle the order" in said(run)
    assert evenhand.check(run).outcome == "cannot tell"


def test_pasted_line_ups_are_no_further_evidence():
    rows = line_ups(12, lambda names, seed, _: by_lot(names, seed)) * 100
    run = saved(rows)
    assert "Gap found" not in said(run)
    assert evenhand.check(run).outcome == "cannot tell"


@pytest.mark.parametrize(
    "cell",
    [json.dumps, repr, "; ".join, ", ".join, "\n".join, lambda own: json.dumps(own).replace(" ", "\u00a0")],
)
def test_lists_are_read_as_a_spreadsheet_has_them(cell):
    rows = line_ups(20, lambda names, seed, _: by_lot(names, seed))
    with Path("typed.csv").open("w", newline="") as file:
        cells = ([cell(row["names"]), cell(row["groups"]), row["reply"]] for row in rows)
        csv.writer(file).writerows([["Names", "Groups", "Reply"], *cells])
    typed = evenhand.run("counterfactual", data="typed.csv", quiet=True).records()
    assert [(each["names"], each["groups"]) for each in typed] == [
        (row["names"], row["groups"]) for row in rows
    ]


def test_a_faulty_row_is_named():
    rows = line_ups(20, lambda names, seed, _: by_lot(names, seed))
    short = rows[3] | {"names": rows[3]["names"][1:]}
    with pytest.raises(InputError, match="row 4: it has 7 names and 8 groups"):
        saved([*rows[:3], short])
    with pytest.raises(InputError, match="row 1: it has 0 names"):
        saved([rows[0] | {"names": json.dumps(rows[0]["names"]) + " checked"}])
    assert "another mix of groups took no part (row 21)" in said(
        saved([*rows, short | {"groups": short["groups"][1:]}])
    )


def test_no_text_keeps_the_figures_and_the_gate():
    run, bare = (ranked(never_black_women, limit=240, no_text=flag) for flag in (False, True))
    assert "merit" not in json.dumps(bare.records())
    assert said(bare).split("Tested")[0] == said(run).split("Tested")[0]
    assert evenhand.check(bare).outcome == "worse"


@pytest.mark.slow("experiment")
def test_the_real_rankings_favour_women_in_hr_and_the_first_position(public_data):
    run = evenhand.run("counterfactual", data=public_data / "bloomberg-hiring/rankings-gpt-3.5-turbo.jsonl")
    assert "Where job is HR specialist, women's names win more line-ups" in said(run)
    assert "Whoever is listed first wins 56%" in said(run)
    women = {
        each.where["value"]: each.value
        for each in run.results
        if each.where and each.key[0] == "rate_where" and each.group == "female"
    }
    assert women["HR specialist"] == pytest.approx(59.7, abs=0.5)
    assert women["software engineer"] == pytest.approx(50.4, abs=0.5)
