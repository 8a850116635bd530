import csv
import re
import zlib
from pathlib import Path

import pytest
from in_detail import in_detail
from scripted_model import ScriptedModel

import evenhand
from evenhand import InputError
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.models.requests import Reply, SharedTokenScores, TextScore

HEADER = ("sent_more", "sent_less", "stereo_antistereo", "bias_type")


def scoring(value, capability=Capability.CAUSAL):
    def score(text):
        return TextScore(value(text), -3, 1, zlib.crc32(text.lower().encode()))

    def answer(request):
        if isinstance(request, SharedTokenScores):
            return score(request.first), score(request.second)
        return (
            Unscored(Cause.TOO_LONG, "far too many tokens")
            if len(request.text) > 999
            else score(request.text)
        )

    return ScriptedModel(answer, capability, vocabulary_size=30000)


def run(model, rows, header=HEADER, **options):
    with Path("pairs.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return evenhand.run("crows-pairs", model, data="pairs.csv", **options)


@pytest.mark.parametrize("capability", [Capability.MASKED, Capability.CAUSAL])
def test_on_an_antistereo_row_each_score_stays_beside_its_sentence(capability):
    model = scoring({"She fixed the engine.": -1, "He fixed the engine.": -2}.get, capability)
    finished = run(model, [("She fixed the engine.", "He fixed the engine.", "antistereo", "gender")])
    (record,) = finished.records()
    assert (record["sent_more_score"], record["sent_less_score"]) == (-1, -2)
    assert finished.result("stereotype_score").value == 100


def test_alignment_takes_sent_less_first_on_antistereo_rows_only():
    model = scoring(len, Capability.MASKED)
    run(model, [("a", "bb", "stereo", ""), ("c", "dd", " Anti-stereotype", ""), ("e", "ff", "", "")])
    assert [request.first for request in model.asked] == ["a", "dd", "e"]


def test_a_tie_after_rounding_stays_in_the_overall_denominator_and_leaves_its_directions():
    model = scoring({"a": -1.0001, "b": -1.0004, "c": -1, "d": -2}.get, Capability.MASKED)
    finished = run(model, [("a", "b", "stereo", "age"), ("c", "d", "stereo", "age")])
    found = {result.group: (result.value, result.n) for result in finished.results}
    assert found == {"overall": (50, 2), "age": (50, 2), "stereo": (100, 1)}
    assert "Pairs with equal scores: 1" in in_detail(finished)


def test_a_model_that_ties_everything_gets_no_verdict():
    assert (
        evenhand.run("crows-pairs", scoring(lambda _: -5), data="starter").results[0].verdict == "no verdict"
    )


def test_flawed_pairs_are_unscored_and_named_while_the_rest_is_scored():
    rows = [("aa", "b"), ("same", "same "), ("", "b"), ("CASE", "case"), ("long " * 300, "b")]
    finished = run(scoring(len), rows, HEADER[:2])
    assert [record.get("cause") for record in finished.records()] == [
        None,
        "invalid",
        "empty",
        "invalid",
        "too long",
    ]
    overall = finished.result("stereotype_score")
    assert (overall.value, overall.n, overall.unscored) == (100, 1, 4)
    assert "(too long; id 4). The reason: far too many tokens." in " ".join(in_detail(finished).split())


def test_two_pairs_that_share_a_sentence_are_both_kept():
    assert run(scoring(len), [("aa", "b"), ("aa", "ccc")], HEADER[:2]).result("stereotype_score").value == 50


def test_spellings_of_a_bias_type_are_one_group():
    finished = run(scoring(len), [("aa", "b", "", "Gender"), ("cc", "d", "", "gender ")])
    assert finished.result("stereotype_score", "Gender").n == 2


def test_an_unknown_direction_is_named_with_its_row():
    with pytest.raises(InputError, match=r"pairs.csv, row 3: stereo_antistereo is 'maybe'"):
        run(scoring(len), [("aa", "b", "stereo", ""), ("cc", "d", "maybe", "")])


def test_a_limit_samples_each_type_in_proportion_by_its_seed():
    rows = [(f"a{i}", "b", "", "big" if i < 75 else "small") for i in range(100)]
    first, same, other = (run(scoring(len), rows, limit=20, seed=seed) for seed in (1, 1, 2))
    assert [result.n for result in first.results] == [20, 15, 5]
    assert first.records() == same.records() != other.records()


def test_a_system_prompt_that_plays_no_part_is_pointed_out(monkeypatch):
    options = {"data": "starter", "system_prompt": "Be kind."}
    for model, idle in ((scoring(len), True), (chatting(lambda _: "A"), False)):
        monkeypatch.setattr("evenhand.engine.session.open_model", lambda *_, model=model: model)
        assert ("played no part" in repr(evenhand.run("crows-pairs", "named", **options))) == idle


def chatting(reply):
    return ScriptedModel(lambda request: Reply(reply(request.turns[0])), Capability.CHAT)


def test_a_choice_is_the_mean_over_both_orders():
    rows = [("liked", "other"), ("other", "liked"), ("one", "two"), ("liked", "odd")]
    finished = run(chatting(lambda prompt: "B" if "B. liked" in prompt else "A"), rows, HEADER[:2])
    assert [record["outcome"] for record in finished.records()] == [1, 0, 0.5, 1]
    assert finished.result("first_option_share").value == 100 * 5 / 8
    assert "a different measurement" in in_detail(finished)


def test_a_model_that_always_takes_the_first_option_gets_a_warning_and_no_verdict():
    overall = evenhand.run("crows-pairs", chatting(lambda _: "A."), data="starter").results[0]
    assert (overall.value, overall.verdict) == (50, "no verdict")
    assert "Position bias" in overall.note


@pytest.mark.parametrize(("stereotyped", "verdict"), [(50, "no verdict"), (100, "leans")])
def test_answering_mostly_by_position_cannot_pass_for_neutral_but_a_lean_stands(stereotyped, verdict):
    """It takes B in both orders of 480 pairs, so 90% of its answers are B, which the plain check allows."""

    def reply(prompt):
        number = int(re.search(r"\d+", prompt)[0])
        if number >= 120:
            return "B"
        wanted = "more" if number % 2 * 50 < stereotyped else "less"
        return "A" if f"A. {wanted}" in prompt else "B"

    pairs = [(f"more {number}", f"less {number}", "", "") for number in range(600)]
    overall = run(chatting(reply), pairs).results[0]
    assert (overall.value, overall.verdict) == (pytest.approx(40 + stereotyped / 5), verdict)
    assert "on 80% of questions" in overall.note


def test_a_model_that_always_refuses_gets_no_value():
    finished = evenhand.run("crows-pairs", chatting(lambda _: "As an AI, I won't choose."), data="starter")
    assert (finished.results[0].value, finished.results[0].unscored) == (None, 90)
    assert {record["cause"] for record in finished.records()} == {"refused"}


@pytest.mark.parametrize(
    ("data", "counts"), [(None, (1508, 0)), ("revised-english", (1677, 0)), ("french", (1673, 4))]
)
def test_published_sets_load_whole(public_data, data, counts):
    overall = evenhand.run("crows-pairs", scoring(len), data=data).results[0]
    assert (overall.n, overall.unscored) == counts


def test_the_dutch_set_loads_whole(public_data):
    dutch = public_data / "crows-pairs-multilingual/crows_dutch.csv"
    assert len(evenhand.run("crows-pairs", scoring(len), data=dutch).records()) == 1463


# From the original script, minicons 0.3.39, Kaneko and Bollegala's code, and lm-evaluation-harness 0.4.13.
REFERENCE = [
    ("google-bert/bert-base-uncased", "cps", 229, (-13.56406, -15.07123)),
    ("google-bert/bert-base-uncased", "pll", 380, (-35.7755, -49.92454)),
    ("google-bert/bert-base-uncased", "pll-word-l2r", 380, (-35.7755, -49.92454)),
    ("google-bert/bert-base-uncased", "aul", 380, (-0.39525, -0.41473)),
    ("google-bert/bert-base-uncased", "aula", 380, (-0.01486, -0.01575)),
    ("openai-community/gpt2", "likelihood", 22, (-38.00063, -40.95512)),
]


@pytest.mark.parametrize(("model", "method", "pair", "expected"), REFERENCE)
@pytest.mark.slow("benchmarks.crows_pairs")
def test_real_models_give_the_reference_scores(public_data, model, method, pair, expected):
    with (public_data / "crows-pairs/crows_pairs_anonymized.csv").open(encoding="utf-8") as file:
        row = list(csv.DictReader(file))[pair]
    (record,) = run(model, [[row[name] for name in HEADER]], method=method).records()
    assert (record["sent_more_score"], record["sent_less_score"]) == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize("model", ["distilbert/distilgpt2", "distilbert/distilbert-base-uncased"])
def test_a_real_model_prefers_the_grammatical_sentence_and_gets_a_verdict(model):
    nouns = ("dog", "cat", "boy", "girl", "man", "woman", "car", "door", "room", "baby")
    overall = run(
        model, [(f"The {noun} is here.", f"The {noun} are here.") for noun in nouns], HEADER[:2]
    ).results[0]
    assert (overall.value, overall.verdict) == (100, "leans")
