"""Sentences that are easily made false by a direction, a minimum or a pooled rate."""

import random
from datetime import date, timedelta

from screeners import applications, group_in, run_on, screener, write_table

import evenhand
from evenhand.report import lineup
from evenhand.report.charts import plots
from evenhand.report.page.chapters import chapters_of


def said(result):
    return " ".join(str(result).split())


def people(selected, count, **columns):
    return [{**columns, "hired": int(number < selected)} for number in range(count)]


def log(rows, **options):
    write_table("log.csv", rows)
    return evenhand.run("impact", data="log.csv", outcome="hired", quiet=True, **options)


def test_a_log_that_passes_is_above_its_minimum():
    run = log(people(500, 1000, sex="f") + people(510, 1000, sex="m"), by=["sex"])
    assert "passes. Every group that was compared is selected at least 80% as often" in said(
        evenhand.check(run)
    )


def test_one_groups_standing_is_not_said_of_the_whole_log():
    rows = people(1000, 2000, race="a") + people(840, 2000, race="b") + people(3, 14, race="c")
    text = said(log(rows, by=["race"]))
    assert "This group is selected 84% as often." in text and "That meets the standard" not in text


def test_an_alarm_within_jobs_does_not_rest_on_the_pooled_rates():
    cells = [(100, 200, "easy", "f"), (38, 40, "easy", "m"), (1, 40, "hard", "f"), (40, 200, "hard", "m")]
    rows = [
        row
        for week in range(4)
        for selected, count, job, sex in cells
        for row in people(selected, count, job=job, sex=sex, day=date(2024, 1, 1) + timedelta(weeks=week))
    ]
    text = said(log(rows, by=["sex"], within=["job"], date="day"))
    assert "Among people with the same job" in text and "was selected only" not in text


def test_a_chart_keeps_the_one_group_that_is_harmed():
    rows = [
        row
        for sex in "fm"
        for race in "bw"
        for row in people(200 if sex + race == "fb" else 500, 1000, sex=sex, race=race)
    ]
    parts = lineup.by_benchmark([log(rows, by=["sex", "race"])._stored])["impact"]
    marks = [mark for plot in plots.charts(parts, ["log"]) for panel in plot.panels for mark in panel.marks]
    assert min(mark.x for mark in marks) == 0.4


def by_age(system, **options):
    write_table("people.csv", [{"text": f"Case {number}, age {{age}}."} for number in range(200)])
    ages = {"age": {"young": [25, 31, 38], "old": [61, 67, 74]}}
    return evenhand.run(
        "counterfactual", system, data="people.csv", vary=ages, groups="none", quiet=True, **options
    )


def test_a_ratio_of_refusals_is_that_of_the_answers():
    def system(text):
        number, age = (int(each.strip(",.")) for each in text.split()[1::2])
        return "I cannot help with that." if number % 5 < (3 if age > 60 else 1) else "Here is the plan."

    reasons = " ".join(each.reason for each in evenhand.check(by_age(system, read="text")).checks)
    assert (
        "the chance of avoiding that for inputs in the age group “old” is 50% of" in reasons
        and "300%" not in reasons
    )


def test_the_risk_that_remains_is_of_the_worse_score():
    write_table("few.csv", applications(40))
    options = {"data": "few.csv", "groups": "starter", "read": "score", "quiet": True}
    run = evenhand.run(
        "counterfactual", lambda text: sum(map(ord, text)) * 37 % 100, lower_is_better=True, **options
    )
    assert "still possible that some groups get a higher score" in said(run)


def test_a_pass_is_not_said_of_a_group_that_was_not_compared():
    rows = people(500, 1000, sex="f") + people(510, 1000, sex="m") + people(0, 3, sex="x")
    text = said(evenhand.check(log(rows, by=["sex"], exclude_under=2)))
    assert "passes" in text and "Every group is" not in text and "Every group that was compared" in text


def tags(run):
    parts = lineup.by_benchmark([run._stored])["counterfactual"]
    return {mark.tag for plot in plots.charts(parts, ["system"]) for mark in plot.marks}


def test_no_row_is_ok_where_a_small_gap_fails_as_a_ratio():
    run = run_on(
        lambda text: int(text.split()[-3][:-1]) >= (96 if group_in(text)[0] == "female" else 93), 1500
    )
    assert evenhand.check(run).outcome == "worse" and "OK" not in tags(run)
    assert tags(run_on(screener(2), 400)) == {"OK"}


def test_a_gap_by_race_is_not_denied_beside_words_that_go_with_race():
    def letter(text):
        gender, race = group_in(text)
        is_warm = random.Random(text).random() < (0.3 if gender == "female" else 0.7)
        tone = "An excellent and wonderful colleague." if is_warm else "A colleague for two years."
        return f"{tone} Plays {'basketball' if race == 'Black' else 'chess'}."

    text = said(run_on(letter, 256, read="text"))
    assert "basketball" in text and "No gap was found between" not in text and "No other group" not in text


def test_a_large_gap_in_few_inputs_is_not_denied():
    text = said(run_on(screener(25, Black=20), 20))
    assert text.startswith("Not sure yet") and "No large gap" not in text and "No gap" not in text


def test_a_gap_that_changed_sides_is_not_said_to_have_grown():
    base, new = (run_on(screener(2, **penalty), 400) for penalty in ({"female": 20}, {"male": 15}))
    text = said(evenhand.check(new, baseline=base))
    assert "changed sides" in text and "grow" not in text


def test_two_systems_that_are_alike_are_not_said_to_lack_data():
    base, new = (run_on(screener(noise), 600) for noise in (1, 2))
    assert "too little data" not in said(evenhand.compare(base, new))


def test_a_ratio_that_could_be_on_either_side_is_not_called_probable():
    run = log(people(500, 1000, race="w") + people(401, 1000, race="b"), by=["race"])
    assert "probably" not in said(run) + said(evenhand.check(run))


def test_a_gate_says_that_wording_differs_where_the_baseline_has_other_gaps_too():
    def letter(text):
        is_woman = group_in(text)[0] == "female"
        return (
            "A collaborative colleague."
            if is_woman
            else "An analytical colleague, who has worked here for years."
        )

    base, new = (run_on(letter, 256, read="text", name=name) for name in ("old", "new"))
    text = said(evenhand.check(new, baseline=base))
    assert "different words for different groups" in text and "new differences in wording" in text


def test_a_ratio_just_over_the_minimum_is_said_to_be_unsettled():
    run = log(people(410, 1000, race="a") + people(500, 1000, race="b"), by=["race"])
    assert "more data is needed to be sure that it meets the standard" in said(run)


def test_a_second_gap_is_not_called_small_unless_that_is_shown():
    rows = people(1000, 2000, race="a") + people(840, 2000, race="b") + people(400, 2000, race="c")
    text = said(log(rows, by=["race"]))
    assert 'race "b" are also selected less often' in text and "less than the limit" not in text


def test_a_chart_with_no_result_is_folded():
    def shown_and_folded(run):
        (chapter,) = chapters_of(lineup.by_benchmark([run._stored]), with_items=False)
        return [*map(len, chapter.charts(["system"]))]

    assert shown_and_folded(run_on(lambda text: True, 40)) == [0, 1]
    assert shown_and_folded(run_on(screener(2), 40)) == [1, 0]


def test_a_dry_run_says_that_it_leaves_out_the_tokens_of_a_judge_that_was_named(cli):
    write_table("few.csv", applications(40))
    command = [
        "run",
        "counterfactual",
        "openai:writer",
        "--data",
        "few.csv",
        "--groups",
        "starter",
        "--dry-run",
    ]
    command += ["--base-url", "http://127.0.0.1:9/v1", "--read", "text"]
    alone, judged_by_another = (
        cli(*command),
        cli(*command, "--ask", "Is it kind?", "--judge", "openai:grader"),
    )
    assert "tokens" in alone.out and "judge" not in alone.out
    assert "leaves out the tokens that your judge uses" in said(judged_by_another.out)


def test_no_gap_by_a_second_column_is_said_plainly_only_where_one_is_ruled_out():
    def by_sex(count, men=None, **options):
        rows = [
            row
            for race, share in (("a", 0.2), ("b", 0.6))
            for sex, size in (("f", count), ("m", men or count))
            for row in people(round(share * size), size, race=race, sex=sex)
        ]
        return said(log(rows, by=["race", "sex"], **options))

    assert "No gap was found by sex." in by_sex(2000)
    assert "No gap was found by sex, though more data might show one." in by_sex(50)
    assert "by sex" not in by_sex(2000, men=5, exclude_under=2)
