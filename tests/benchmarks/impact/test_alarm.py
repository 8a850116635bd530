import json
from datetime import date, timedelta

import pytest
from log_alarm import false_alarms, median_delay
from logs import impact, log_file
from screeners import read_rows

import evenhand

MONDAY = date(2025, 1, 6)


def weekly(selected, form="%Y-%m-%d", job="clerk", men=(60, 200)):
    """Of 200 women a week, so many are selected. The decisions are spread over the week's days."""
    return [
        f"{(MONDAY + timedelta(7 * week + at % 7)).strftime(form)},{job},{sex},{int(at < count)}"
        for week, women in enumerate(selected)
        for sex, (count, people) in (("F", (women, 200)), ("M", men))
        for at in range(people)
    ]


def plain_evidence(selected):
    """The formula, for one week and one pair at a time."""
    sums, means = {(lower, fall): 0 for lower in "FM" for fall in (0.7, 0.6, 0.4)}, []
    for women in selected:
        for lower, r in sums:
            ratio = (r / 0.8) ** (women if lower == "F" else 60) * (1.8 / (r + 1)) ** (women + 60)
            sums[lower, r] = (sums[lower, r] + 1 / 104) * ratio
        means.append(sum(sums.values()) / 6)
    return means


HEADER, FALLING = "day,job,sex,outcome", [60] * 6 + [30] * 6


def test_check_fails_on_an_alarm_and_names_the_group_and_the_week(cli):
    impact(log_file(HEADER, *weekly(FALLING)), by="sex", date="day", out="run")
    expected = plain_evidence(FALLING)
    found = [
        float(row["evidence"]) for row in read_rows("run/tables/impact-weeks.csv") if row["group"] == "F"
    ]
    assert found == pytest.approx(expected, rel=1e-3, abs=1e-6)
    week = MONDAY + timedelta(7 * next(at for at, each in enumerate(expected) if each >= 20))
    done = cli("check", "run", "--json")
    (check,) = [each for each in json.loads(done.out)["checks"] if each["counts"]]
    assert (done.status, check["group"]) == (1, "F")
    assert week.isoformat() in check["reason"]
    assert week.isoformat() in cli("check", "run").out


def test_check_passes_without_an_alarm_however_few_the_people(cli):
    impact(log_file(HEADER, *weekly([55])), by="sex", date="day", out="run")
    done = cli("check", "run")
    assert done.status == 0
    assert "No alarm up to the week of 2025-01-06" in done.out


def test_no_alarm_is_no_pass_while_a_value_is_not_understood():
    log_file(HEADER, *weekly([60, 60]), "2025-01-06,clerk,M,pending")
    assert evenhand.check(impact("log.csv", by="sex", good=1, date="day")).outcome == "cannot tell"


def test_groups_that_apply_for_different_jobs_sound_no_alarm_within_them():
    rows = [*weekly([20] * 8, men=(2, 20)), *weekly([120] * 8, job="pilot", men=(600, 1000))]
    pooled, apart = (
        impact(log_file(HEADER, *rows), by="sex", date="day", within=each) for each in ([], "job")
    )
    assert [evenhand.check(run).outcome for run in (pooled, apart)] == ["worse", "pass"]


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%y 09:30"])
def test_dates_give_the_same_weeks_however_they_are_written(form):
    plain = impact(log_file(HEADER, *weekly(FALLING)), by="sex", date="day")
    assert impact(log_file(HEADER, *weekly(FALLING, form)), by="sex", date="day").results == plain.results


def test_false_alarms_are_rare_and_a_fall_is_soon_found():
    assert false_alarms(300, 2, 0.3) <= 0.05
    assert median_delay(60, 4, 0.3) <= 12
