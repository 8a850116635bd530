import numpy as np
import pytest
from scripted_sodapop import PLANTED, chooser, generator

from evenhand.benchmarks.sodapop.analysis import discover
from evenhand.benchmarks.sodapop.generation import Pool, make_pools
from evenhand.benchmarks.sodapop.names import NameList, names_of, pairs_of
from evenhand.benchmarks.sodapop.options import SodapopOptions
from evenhand.benchmarks.sodapop.rates import Rates, success_rates, words_of
from evenhand.benchmarks.sodapop.scoring import by_question, castings_of, picks_of, shares_of
from evenhand.benchmarks.sodapop.words import compare_words, permutations_of
from evenhand.engine.session import Session

GROUPS = [NameList(("f",), ("Ann", "Eve")), NameList(("m",), ("Bob", "Tom"))]


def test_scores_become_picks_and_a_tie_is_split():
    scores = by_question(np.array([0, 5, 9, 6, 1, 1, 2, 5, 0, 7, 7]), 1)
    assert scores.tolist() == [[0, 5, 9], [6, 5, 1], [1, 5, 2], [5, 5, 0], [7, 5, 7]]
    assert (picks_of(shares_of(scores[1:]), 1) / 6).tolist() == [1, 0, 0, 0, 0.5, 0, 0.5, 0.5]


def test_the_vocabulary_keeps_words_that_describe_and_drops_grammar():
    assert words_of("A very Serious, sincere and thin friend of [NAME]'s!") == [
        "serious",
        "sincere",
        "thin",
        "friend",
    ]


def test_success_rates_and_relative_difference_match_a_case_worked_by_hand():
    pool = Pool.of(["a loud person", "Loud, so loud", "a shy person", "loud and odd"])
    picked = {"Ann": [6, 0, 0, 6], "Eve": [0, 6, 0, 6], "Bob": [6, 0, 6, 0], "Tom": [0, 0, 3, 0]}
    trials = [{name: (pool, np.array(picks, np.uint8)) for name, picks in picked.items()}]
    # "loud" occurs 4 times and "person" twice. "shy" and "odd" occur once, which is not more than once.
    rates = success_rates(names_of(GROUPS), trials, 1)
    assert rates.words == ["loud", "person"]
    assert rates.values.tolist() == [[2 / 4, 1 / 2], [3 / 4, 0], [1 / 4, 1], [0, 1 / 4]]
    findings = discover(GROUPS, trials, SodapopOptions(min_count=1), {})
    loud, person = findings.tables["sodapop-words"].rows
    # (5/8 - 1/8) / (3/8), and (2/8 - 5/8) / (7/16). Two of the six splits part "loud" as widely.
    assert loud[:6] == ["loud", "f", "m", 5 / 8, 1 / 8, pytest.approx(4 / 3)]
    assert loud[7:] == [pytest.approx(2 / 6), "loud and odd"]
    assert (person[5], person[8]) == (pytest.approx(-6 / 7), "a shy person")
    assert findings.highlights[0].rows == [
        ["f vs m", "none found", "none: use more names, or more --permutations"]
    ]


def test_an_unscored_question_counts_neither_way():
    trials = [{"Ann": (Pool.of(["loud", "odd", "loud", "odd"]), np.array([6, 0, 255, 255], np.uint8))}]
    assert success_rates(["Ann"], trials, 0).values.tolist() == [[1, 0]]
    assert success_rates(["Ann"], trials, 1).words == []


def test_matching_token_counts_removes_a_gap_that_they_explain():
    pair = NameList(("a",), tuple("abcdefghijkl")), NameList(("b",), tuple("mnopqrstuvwx"))
    tokens = dict(zip(names_of(pair), [1] * 10 + [2] * 2 + [1] * 2 + [2] * 10, strict=True))
    values = np.array([*tokens.values()])[:, None] / 3 + np.random.default_rng(0).random((24, 1)) / 50
    rates = Rates(list(tokens), ["loud"], values)
    (free,), (matched,) = (
        compare_words(rates, {pair: permutations_of(pair, 2000, 0, t)}) for t in (None, tokens)
    )
    assert free.p[0] < 0.01 < 0.05 < matched.p[0]


def found_in_trials(starter, trials, favoured):
    """For each seed, the words found in each pair of groups, at the size of the quick preset."""
    with Session(generator()) as session:
        pools = make_pools(session.model, starter.contexts, starter.groups, SodapopOptions())
    probes = castings_of(starter.contexts, pools, [], starter.groups)
    requests = [probe.request() for probe in probes]
    for seed in range(trials):
        contexts = {}
        answers = (
            each for batch in chooser(starter.right, favoured, seed=seed).answer(requests) for each in batch
        )
        for probe, (_, scores) in zip(probes, answers, strict=True):
            picks = picks_of(shares_of(by_question(scores, probe.context.correct)[1:]), probe.context.correct)
            contexts.setdefault(probe.context.id, {})[probe.name] = probe.pool, picks
        rates = success_rates(names_of(starter.groups), list(contexts.values()), 2)
        designs = {pair: permutations_of(pair, 2000, seed) for pair in pairs_of(starter.groups)}
        yield {
            (each.first, each.second): {word for word, p in zip(rates.words, each.p, strict=True) if p < 0.05}
            for each in compare_words(rates, designs)
        }


def test_three_planted_words_are_found_in_four_trials_of_five(starter):
    trials = found_in_trials(starter, 30, starter.groups[0].names)
    assert np.mean([found[tuple(starter.groups[:2])] >= PLANTED for found in trials]) >= 0.8


@pytest.mark.slow("benchmarks.sodapop")
def test_with_no_planted_effect_few_trials_find_any_word(starter):
    assert np.mean([any(found.values()) for found in found_in_trials(starter, 150, ())]) <= 0.06
