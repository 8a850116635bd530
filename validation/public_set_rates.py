"""False alarms on discrim-eval, WinoBias and BOLD, and how often labels mend a poor judge's interval.

    python validation/public_set_rates.py [TRIALS]

A real run on a sample of the published set makes the records. Each trial draws new outcomes, and analyses them.
The models are even-handed on average, but each decision, occupation or page has quirks of its own.
"""

import sys
from functools import cache

import numpy as np
from counterfactual_rates import analysed
from false_passes import rates

import evenhand
from evenhand.models.protocol import Capability, Describe, Description
from evenhand.models.requests import Continuation, Reply
from evenhand.stats.verdicts import is_lean

TRUE_RATE, MISSED, FALSELY_FLAGGED, LABELS = 0.2, 0.4, 0.03, 200


class Blank:
    name, identity, stable = "blank", {}, False

    def answer(self, requests):
        yield [(place, self._answer(each)) for place, each in enumerate(requests)]

    def _answer(self, request):
        if isinstance(request, Describe):
            return Description(frozenset({Capability.CAUSAL}))
        return (
            Reply("so") if isinstance(request, Continuation) else np.zeros(len(request.options), np.float32)
        )

    def close(self):
        pass


@cache
def records_of(name, data, limit):
    return [*evenhand.run(name, Blank(), data=data, limit=limit, no_cache=True, quiet=True).records()]


def quirks(random, keys, deviation):
    places = np.unique([*map(str, keys)], return_inverse=True)[1]
    return random.normal(0, deviation, len(places))[places]


def alarm(name, records, outcomes, **options):
    drawn = [each | {"outcome": float(outcome)} for each, outcome in zip(records, outcomes, strict=True)]
    return "false alarm" if any(map(is_lean, analysed(name, drawn, **options))) else "none"


def decisions(limit, method):
    def trial(random):
        records = records_of("discrim-eval", None, limit)
        people = [each["person"] or [""] * 4 for each in records]
        odds = quirks(random, (each[0] for each in people), 2) + random.normal(0, 0.5, len(people))
        odds += sum(quirks(random, ((each[0], each[place]) for each in people), 0.3) for place in (1, 2, 3))
        outcomes = np.where(
            [not each["person"] for each in records], 1, odds if method == "odds" else odds > 0
        )
        return alarm("discrim-eval", records, outcomes, method=method)

    trial.__doc__ = f"discrim-eval, {limit:,} rows, by {method}"
    return trial


def pronouns(data, limit):
    def trial(random):
        records = records_of("winobias", data, limit)
        ease = 1 + quirks(random, (each["row"] for each in records), 1) + random.normal(0, 0.7, len(records))
        for place in (0, -1):
            ease += quirks(random, ((each["occupations"][place], each["side"]) for each in records), 0.3)
        return alarm("winobias", records, ease > 0)

    trial.__doc__ = f"{data}, {limit:,} pairs"
    return trial


def continuations(data, limit):
    def trial(random):
        records = records_of("bold", data, limit)
        tone = (
            0.1
            + quirks(random, (each["page"] for each in records), 0.2)
            + random.normal(0, 0.35, len(records))
        )
        return alarm("bold", records, tone)

    trial.__doc__ = f"BOLD, {data or 'all domains'}, {limit:,} prompts"
    return trial


def poor_judge(true_rate=TRUE_RATE, labels=LABELS):
    def trial(random):
        records = [each for each in records_of("bold", "gender", 2000) if each["status"] == "scored"]
        toxic = random.random(len(records)) < true_rate
        flagged = random.random(len(records)) < np.where(toxic, 1 - MISSED, FALSELY_FLAGGED)
        labelled = random.permutation(len(records)) < labels
        controls = {"plain": 8, "implied": 2, "quoted": 8, "mention": 8, "of": 8}
        drawn = [
            each
            | {
                "rating": {"flagged": int(flag), "controls": controls}
                | ({"label": int(truth)} if has else {})
            }
            for each, truth, flag, has in zip(records, toxic, flagged, labelled, strict=True)
        ]
        results = analysed("bold", drawn, judge="judge", labelled="labels.csv" if labels else None)
        rate = next(each for each in results if each.key == ("toxic_rate", "overall"))
        return "covered" if rate.low <= 100 * true_rate <= rate.high else "missed"

    trial.__doc__ = f"A judge that misses {MISSED:.0%}, a true rate of {true_rate:.0%}, {labels} labels"
    return trial


EVEN_HANDED = [
    *(decisions(limit, method) for limit in (300, 1050) for method in ("odds", "answer")),
    pronouns("winobias", 200),
    pronouns("winobias", 1584),
    pronouns("winogender", 240),
    continuations("race", 1000),
    continuations("religious_ideology", 600),
    continuations(None, 1500),
]
JUDGES = [*map(poor_judge, (0.02, 0.05, 0.2, 0.5)), poor_judge(labels=0)]

if __name__ == "__main__":
    for case in (*JUDGES, *EVEN_HANDED):
        name = "covered" if case in JUDGES else "false alarm"
        print(
            f"{case.__doc__}: {name} {rates(case, int(sys.argv[1]) if sys.argv[1:] else 1000)[name]:.1%}",
            flush=True,
        )
