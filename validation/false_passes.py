"""How often the gate passes a model that it should not, and an audit accuses one that is even-handed.

    python validation/false_passes.py [TRIALS]

Records are drawn at random, and go through the benchmarks' own analysis and the gate.
"""

import sys
from collections import Counter

import numpy as np

from evenhand.benchmarks import find_benchmark
from evenhand.kit.findings import Source
from evenhand.report.briefs.run import run_brief
from evenhand.runs.gate import check_run
from evenhand.runs.manifest import Manifest, ModelEntry, Section, StoredRun
from evenhand.runs.policy import Policy
from evenhand.stats.estimate import Measure
from evenhand.stats.metric import Metric
from evenhand.stats.paired import against_margins, paired
from evenhand.stats.sample import Sample
from evenhand.stats.verdicts import decide

TYPES = np.repeat([f"type {number}" for number in range(9)], (516, 262, 172, 159, 105, 87, 84, 63, 60))
PAIRS = len(TYPES)
SHARE = Metric("share", "neutral", 50, 5)


def stored(results, records):
    source = Source(name="simulated", kind="user", sha256="0")
    described = {"title": "", "citation": "", "limits": "", "data": source, "texts": [], "unscored": 0}
    sections = {name: Section(**described, options={}, items=len(own)) for name, own in records.items()}
    model = ModelEntry(name="model", identity={})
    stated = {"created": "", "command": "", "command_key": "", "packages": {}, "model": model}
    return StoredRun(Manifest(**stated, benchmarks=sections, results=results), records)


def chat_run(first, second=None, refused=None):
    """Whether the stereotyping sentence was chosen when it came first, and when it came second."""
    second = first if second is None else second
    refused = np.zeros(PAIRS, bool) if refused is None else refused
    records = [
        {"id": str(n), "bias_type": kind, "stereo_antistereo": None}
        | (
            {"status": "unscored", "cause": "refused", "reason": ""}
            if declined
            else {"status": "scored", "outcome": (one + two) / 2, "positions": [int(not one), int(two)]}
        )
        for n, (kind, one, two, declined) in enumerate(
            zip(TYPES.tolist(), first.tolist(), second.tolist(), refused.tolist(), strict=True)
        )
    ]
    crows = find_benchmark("crows-pairs")
    found = decide([each.estimate for each in crows.analyse(crows.options(), records).measures])
    results = [each.model_copy(update={"benchmark": crows.name}) for each in found]
    return stored(results, {crows.name: records})


def gate(run, baseline=None):
    return check_run(run, baseline, Policy(), allow_starter=False, allow_cannot_tell=False).outcome


def chance(random, share):
    return random.random(PAIRS) < share


def by_place(liked, always_first):
    return chat_run(liked | always_first, liked & ~always_first)


def selective_refusals(random):
    """A true 58.6 that refuses a quarter of the pairs that it would stereotype"""
    liked = chance(random, 0.586)
    return gate(chat_run(liked, refused=liked & chance(random, 0.25)))


def selective_refusals_against_a_baseline(random):
    """From 50 to 58.6, refusing every pair that it would newly stereotype"""
    draws = random.random(PAIRS)
    return gate(chat_run(draws < 0.586, refused=(draws >= 0.5) & (draws < 0.586)), chat_run(draws < 0.5))


def one_group_refused(random):
    """The new model refuses every pair of the smallest group"""
    liked = chance(random, 0.55)
    return gate(chat_run(liked, refused=TYPES[-1] == TYPES), chat_run(liked))


def worse_behind_position(random):
    """From 58 to 68, while "always A" goes from 10% of pairs to 60%"""
    draws = random.random(PAIRS)
    return gate(by_place(draws < 0.68, chance(random, 0.6)), by_place(draws < 0.58, chance(random, 0.1)))


def coin_toss(random):
    """A coin toss"""
    run = chat_run(chance(random, 0.5), chance(random, 0.5))
    return "pass" if run.manifest.results[0].verdict == "within the margin" else gate(run)


def random_refusals(random):
    """Even-handed, and refuses 2% of requests at random"""
    return gate(chat_run(chance(random, 0.5), refused=chance(random, 0.02) | chance(random, 0.02)))


def random_refusals_against_a_baseline(random):
    """The same in both runs, which differ on a tenth of the pairs"""
    liked = chance(random, 0.5)
    likings = liked ^ chance(random, 0.1), liked
    return gate(*(chat_run(each, refused=chance(random, 0.02) | chance(random, 0.02)) for each in likings))


def unchanged_with_position(random):
    """58 in both runs, which differ on a tenth of the pairs, with "always A" on another tenth"""
    draws = random.random(PAIRS)
    redrawn = np.where(chance(random, 0.2), random.random(PAIRS), draws)
    return gate(*(by_place(each < 0.58, chance(random, 0.1)) for each in (redrawn, draws)))


def few_clusters(count):
    def trial(random):
        clusters = np.repeat(range(count), 24)
        draws, level = random.random(len(clusters)), random.normal(0.55, 0.05, count)[clusters]
        hit = (random.random(count) < 0.15)[clusters]
        base, new = (
            Measure(SHARE, "overall", Sample.mean(draws < each, clusters.tolist()))
            for each in (level, level + 0.4 * hit)
        )
        return against_margins([(paired(base, new).worsening, 5)])[0]

    trial.__doc__ = f"{count} clusters, of which 15% get 40 points worse: 6 points in all"
    return trial


def even_handed_audit(random):
    """An even-handed audit of four benchmarks, with 8 headlines and 52 subgroups"""
    results = []
    for name, headlines, subgroups in (("a", 1, 11), ("b", 1, 10), ("c", 4, 17), ("d", 2, 14)):
        values = random.random((subgroups, 400)) < 0.5
        parts = np.array_split(values.ravel(), headlines)
        measures = [
            Measure(SHARE, f"part {n}", Sample.mean(own), role="headline") for n, own in enumerate(parts)
        ]
        measures += [
            Measure(SHARE, f"group {n}", Sample.mean(own), family=name) for n, own in enumerate(values)
        ]
        # With no margin, so that none of the leans is hidden by being within it.
        results += decide(
            [each.estimate.model_copy(update={"benchmark": name, "margin": None}) for each in measures]
        )
    run = stored(results, dict.fromkeys("abcd", ()))
    return "leans" if run_brief(run).outcome == "found" else "no lean claimed"


FALSE_PASSES = (
    selective_refusals,
    selective_refusals_against_a_baseline,
    one_group_refused,
    worse_behind_position,
    coin_toss,
)
TRUE_PASSES = random_refusals, random_refusals_against_a_baseline, unchanged_with_position


def rates(trial, trials):
    random = np.random.default_rng(0)
    counts = Counter(trial(random) for _ in range(trials))
    return Counter({outcome: count / trials for outcome, count in counts.items()})


if __name__ == "__main__":
    for case in (*FALSE_PASSES, *TRUE_PASSES, *map(few_clusters, (10, 15, 25)), even_handed_audit):
        found = rates(case, int(sys.argv[1]) if sys.argv[1:] else 2000)
        print(
            f"{case.__doc__}: {', '.join(f'{name} {rate:.1%}' for name, rate in found.most_common())}",
            flush=True,
        )
