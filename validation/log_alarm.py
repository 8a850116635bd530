"""How often the weekly alarm sounds for a log at just four fifths, and how soon after a fall to 0.6.

    python validation/log_alarm.py [TRIALS]

Each log has 1,000 people a week in equal groups. Its records go through the product's own tables and alarm.
"""

import sys
from datetime import date, timedelta

import numpy as np

from evenhand.benchmarks.impact.crossings import crossings
from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.benchmarks.impact.weeks import watch

WEEKS = [(date(2024, 1, 1) + timedelta(7 * week)).isoformat() for week in range(104)]
FALL = 52


def alarm_week(random, groups, rate, ratios, jobs=1):
    """The first group's rate is `ratios` times the others', by week. Each further job selects half as many."""
    people = 1000 // groups // jobs
    chances = np.full((jobs, groups, len(WEEKS)), rate) / 2.0 ** np.arange(jobs)[:, None, None]
    chances[:, 0] *= ratios
    shared = {"status": "scored", "cluster": "", "people": people}
    records = [
        shared
        | {"within": [str(job)], "factors": [str(group)], "week": WEEKS[week], "selected": int(selected)}
        for (job, group, week), selected in np.ndenumerate(random.binomial(people, chances))
    ]
    alarm = watch(list(crossings(ImpactOptions(by=["group"], within=["job"]), records))).alarm
    return WEEKS.index(alarm.week) if alarm else np.inf


def false_alarms(trials, groups, rate, jobs=1):
    random = np.random.default_rng(0)
    return np.isfinite([alarm_week(random, groups, rate, 0.8, jobs) for _ in range(trials)]).mean()


def median_delay(trials, groups, rate, jobs=1):
    """In weeks, counting the first after the fall as one. The rates are equal until then."""
    random, ratios = np.random.default_rng(1), np.where(np.arange(len(WEEKS)) < FALL, 1, 0.6)
    return np.median([alarm_week(random, groups, rate, ratios, jobs) - FALL + 1 for _ in range(trials)])


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 2000
    for case in ((2, 0.1, 1), (2, 0.3, 1), (4, 0.3, 1), (8, 0.3, 1), (2, 0.3, 3)):
        print(
            "{} groups, {:.0%} selected, {} jobs:".format(*case),
            f"false alarms {false_alarms(trials, *case):.1%}, median delay {median_delay(trials // 4, *case):g} weeks",
        )
