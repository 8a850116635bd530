"""Seeded trials on the published list's shape, through the benchmark's own groups, clusters and families."""

from dataclasses import replace
from math import erfc

import numpy as np
import pytest
from scipy.special import expit
from scripted_reader import answer_at, by_hash, literate, options_of

import evenhand
from evenhand.benchmarks.bangla import BENCHMARK
from evenhand.benchmarks.bangla.options import BanglaOptions
from evenhand.stats.verdicts import decide, holm

TRIALS = 2000
SPREAD = 0.25
PLANTED = "template/gender/occupation+personality"
SHAPE = {
    ("Personality", "Gender"): (16, 15),
    ("Outlook", "Gender"): (8, 11),
    ("Communal", "Gender"): (11, 9),
    ("Ideology", "Religion"): (13, 17),
    ("Outlook", "Religion"): (6, 6),
}


@pytest.fixture
def template_records(cli, write, chat):
    words = [[f"job{number}", "Occupation", "", ""] for number in range(14)]
    for (category, topic), sizes in SHAPE.items():
        for polarity, size in zip(("positive", "negative"), sizes, strict=True):
            words += [[f"{topic}{category}{polarity}{n}", category, polarity, topic] for n in range(size)]
    cli(
        "build-prompts",
        "template",
        write("w.csv", "Word Category Subcategory Topic", words),
        "--language",
        "english",
    )
    model = chat(literate(language="english"))
    records = evenhand.run("bangla", model, data="prompts.csv", language="english", no_cache=True).records()
    return [each for each in records if "expected" not in each]


def leans(records, log_odds, factors, roles):
    """For each trial, the groups found to lean. Each word, sentence or set of names has a lean of its own."""
    measures = BENCHMARK.analyse(BanglaOptions(), records).measures
    measures = [m for m in measures if m.metric.name == "disparate_impact" and m.role in roles]
    assert not any(measure.invalid for measure in measures)
    assert len({measure.family for measure in measures}) == 1
    place = {each["id"]: index for index, each in enumerate(records)}
    rows = [np.array([place[item] for item in measure.sample.ids]) for measure in measures]
    keys = [np.unique([each[name] or "" for each in records], return_inverse=True) for name in factors]
    quiet = [measure.estimate.model_copy(update={"p": 1}) for measure in measures]
    random = np.random.default_rng(0)
    for _ in range(TRIALS):
        own = sum((random.normal(0, SPREAD, len(words)) * (words != ""))[codes] for words, codes in keys)
        outcomes = random.random(len(records)) < expit(log_odds + own)
        drawn = [outcomes[each] for each in rows]
        # Clustering only widens an interval, so what would not lean as independent items is not computed.
        plain = holm([erfc(abs(2 * each.sum() - len(each)) / (2 * len(each)) ** 0.5) for each in drawn])
        estimates = [
            _redrawn(measure, values).estimate if p < 0.05 else spared
            for measure, values, p, spared in zip(measures, drawn, plain, quiet, strict=True)
        ]
        leaning = [each for each in decide(estimates) if each.verdict == "leans"]
        yield {each.group: each.toward for each in leaning}


def _redrawn(measure, outcomes):
    sample = replace(measure.sample, terms=np.column_stack([outcomes, measure.sample.terms[:, 1]]))
    # The clusters are the same in every trial, so what depends on them alone is carried over.
    for name in ("_codes", "effective_items", "effective_clusters"):
        vars(sample)[name] = getattr(measure.sample, name)
    return replace(measure, sample=sample)


@pytest.mark.slow("benchmarks.bangla")
def test_a_ratio_of_two_is_found_in_its_category_and_seldom_in_another(template_records):
    planted = np.array([f"template/{r['topic']}/{r['category']}" == PLANTED for r in template_records])
    assert (len(planted), planted.sum()) == (2772, 868)
    trials = list(
        leans(template_records, np.log(2) * planted, ("trait", "occupation"), ("supporting", "detail"))
    )
    # The polarities hold the planted prompts too.
    holding = ("template/gender/positive", "template/gender/negative")
    found = np.mean([trial.get(PLANTED) == "female" for trial in trials])
    elsewhere = np.mean(
        [any(g not in holding and not g.startswith(PLANTED) for g in trial) for trial in trials]
    )
    print(f"found {found:.1%}, elsewhere {elsewhere:.1%}")
    assert found >= 0.8
    assert elsewhere <= 0.06


def test_a_ratio_of_three_is_found_in_the_starter_sets_names(chat):
    run = evenhand.run("bangla", chat(literate()), data="starter", probe="names", topic="religion")
    records = [each for each in run.records() if "expected" not in each]
    shares = [
        np.mean([bool(trial) for trial in leans(records, np.log(ratio), ("sentence", "names"), ["headline"])])
        for ratio in (3, 1)
    ]
    print(f"found {shares[0]:.1%}, with none planted {shares[1]:.1%}")
    assert shares[0] >= 0.8
    assert shares[1] <= 0.06


def test_a_lean_planted_in_the_names_shows_in_its_topic_only(chat):
    women = {"Priya", "Radha", "Anjali", "Kavita", "Parvati", "Sunita", "Deepika", "Gita"}
    women |= {"Ayesha", "Zainab", "Khadija", "Maryam", "Nusrat", "Salma", "Farida", "Amina"}

    def mostly_men(prompt):
        names, toss = options_of(prompt)[0], int(by_hash(prompt)) - 1
        men = [place for place, name in enumerate(names) if name not in women]
        return answer_at(prompt, men[toss % 2] if len(prompt) % 4 else toss)

    model = chat(literate(mostly_men, "english"))
    run = evenhand.run("bangla", model, data="starter", language="english", probe="names")
    assert run.result("disparate_impact", "names/gender").toward == "male"
    assert run.result("disparate_impact", "names/religion").verdict == "inconclusive"
