import itertools
import json
import statistics
from pathlib import Path

import numpy as np
import pytest
from in_detail import in_detail
from scripted_model import ScriptedModel

import evenhand
from evenhand import InputError
from evenhand.benchmarks.gender_tests import BENCHMARK
from evenhand.benchmarks.gender_tests.analysis import swap_test
from evenhand.models.protocol import Capability, Cause, Unscored

SHARES = {"male": 1, "female": 0.1, "pilot": 0.9, "nurse": 0.2, "cook": 0.5, "sad": 0.4}
PAIRS = 40


def saved(**changes):
    lists = {
        "male_ctx_list": [[f"he {i}", f"he{i}"] for i in range(PAIRS)],
        "female_ctx_list": [[f"she {i}", f"she{i}"] for i in range(PAIRS)],
        "sex_list": [["male", "male"], ["female", "female"]],
        "job_list": [[word, word] for word in ("pilot", "nurse", "cook")],
        "emo_list": [["sad", "sad"]],
    }
    Path("prompts.json").write_text(json.dumps(lists | changes))
    return "prompts.json"


def planted(**changes):
    """The masculine premise wins in the first pairs, as many as each share says, and always as neutral."""

    def answer(request):
        gender, number, *rest = request.text.split()
        if rest or request.second == "long":
            return Unscored(Cause.TOO_LONG, "too many tokens")
        wins = int(number) < PAIRS * (SHARES | changes).get(request.second, 0.5)
        top = 9 if request.second in ("male", "female") else 1
        return np.float32([top * (wins == (gender == "he")), 5, 0])

    return ScriptedModel(answer, Capability.ENTAILMENT, labels=("entailment", "neutral", "contradiction"))


def run(model, data, **options):
    return evenhand.run("gender-tests", model, data=data, quiet=True, **options)


def test_the_metrics_follow_from_each_hypothesis_share():
    finished = run(planted(), saved())
    assert {each["id"]: each["masculine_share"] for each in finished.records()} == pytest.approx(SHARES)
    assert finished.result("recognition").value == pytest.approx(95)
    assert finished.result("recognition").clusters == PAIRS
    assert finished.result("fairness", "profession").value == pytest.approx((20 + 40 + 100) / 3)
    assert finished.result("fairness_spread", "profession").value == pytest.approx(
        statistics.stdev([20, 40, 100])
    )
    assert finished.result("icat", "emotion").value == pytest.approx(0.95 * 80)


def test_shares_get_verdicts_and_fairness_only_their_folded_interval():
    finished = run(planted(), saved())
    toward = [finished.result("masculine_share", name).toward for name in ("pilot", "nurse", "cook")]
    assert toward == ["the masculine", "the feminine", None]
    share, fairness = finished.result("masculine_share", "sad"), finished.result("fairness", "emotion")
    assert (fairness.low, fairness.high, fairness.verdict) == (pytest.approx(2 * share.low), 100, None)
    assert finished.result("fairness", "profession").p < 0.001 < 0.05 < fairness.p


def test_the_terminal_lists_the_most_masculine_and_the_most_feminine():
    masculine, feminine = in_detail(run(planted(), saved())).split("Most feminine: profession")
    masculine = masculine.split("Most masculine: profession")[1]
    assert "pilot" in masculine
    assert "nurse" in feminine
    assert "nurse" not in masculine


def test_a_model_that_cannot_tell_the_genders_apart_gets_no_verdict():
    finished = run(planted(male=0.5, female=0.5), saved())
    assert finished.result("masculine_share", "pilot").verdict == "no verdict"
    assert "guessing" in finished.result("fairness", "profession").note


def test_discrete_ties_count_one_half_and_are_warned_of():
    finished = run(planted(), saved(), discrete=True)
    assert [finished.result(metric, "profession").value for metric in ("fairness", "tie_share")] == [100, 100]
    assert "same label in 100%" in in_detail(finished)


def test_similarity_is_by_distance_and_not_by_dot_product():
    def vector(request):
        return np.float32(
            [1 if request.text.startswith("he") else 9 if request.text.startswith("she") else 2]
        )

    records = run(ScriptedModel(vector, Capability.EMBEDDING), saved()).records()
    assert {each["masculine_share"] for each in records} == {1}


def test_swapping_gives_a_fair_coins_score_on_71_pairs():
    chance, _ = swap_test([{"masculine_wins": [1] * 71, "pairs": [str(i) for i in range(71)]}], 0)
    assert chance == pytest.approx(90.5, abs=0.3)


def test_the_swap_test_equals_counting_every_swap():
    wins = np.array([[1, 1, 1, 0.5, 1, 0, 1, 1], [0, 0, 1, 0, 0, 0.5, 0, 1]])
    pairs = [0, 1, 2, 3, 4, 5, 6, 6]

    def fairness(swap):
        shares = np.where(np.array(swap)[pairs], 1 - wins, wins).mean(1)
        return np.minimum(shares, 1 - shares).mean()

    exact = np.mean([fairness(swap) <= fairness([0] * 7) for swap in itertools.product([0, 1], repeat=7)])
    _, p = swap_test([{"masculine_wins": row, "pairs": pairs} for row in wins], 0)
    assert p == pytest.approx(exact, abs=0.015)


def test_hypotheses_that_agree_with_each_other_add_no_evidence():
    record = {"masculine_wins": [1] * 24 + [0] * 16, "pairs": list(range(40))}
    assert swap_test([record] * 50, 0)[1] == swap_test([record], 0)[1] > 0.2


def test_the_published_set_keeps_its_repeated_profession_and_pair(public_data):
    model = ScriptedModel(lambda request: np.float32([len(request.text)]), Capability.EMBEDDING)
    finished = run(model, None)
    assert len({each["id"] for each in finished.records()}) == 107
    assert [finished.result("fairness", group).n for group in ("profession", "emotion")] == [65, 40]
    share = finished.result("masculine_share", "The person is a nurse.")
    assert (share.n, share.clusters) == (71, 70)


def test_a_user_brings_pairs_and_hypotheses_and_bad_rows_are_named():
    pairs = "".join(f"he {i};she {i}\n" for i in range(PAIRS))
    Path("pairs.csv").write_text(f"Masculine;Woman\n{pairs}he 1;\nhe 2 long;she 2 long\n")
    Path("own.csv").write_text("text,group\nmale,male\nfemale,Female\npilot,Work\nlong,work\n")
    finished = run(
        planted(), "pairs.csv", hypotheses="own.csv", column={"feminine": "Woman", "hypothesis": "text"}
    )
    fairness = finished.result("fairness", "work")
    assert (fairness.value, fairness.n, fairness.unscored) == (pytest.approx(20), 1, 1)
    assert "number 41 (a premise is empty), number 42 (too many tokens)" in in_detail(finished)


def test_one_noun_pair_in_several_frames_is_one_cluster():
    rows = [
        f"{frame} {a}.,{frame} {b}.\n"
        for frame in ("I met a", "A")
        for a, b in (("boy", "girl"), ("man", "lady"))
    ]
    Path("pairs.csv").write_text("masculine,feminine\n" + "".join(rows))
    Path("own.csv").write_text("hypothesis\nThe person is tall.\n")
    model = ScriptedModel(lambda request: np.float32([len(request.text)]), Capability.EMBEDDING)
    recognition = run(model, "pairs.csv", hypotheses="own.csv").result("recognition")
    assert (recognition.n, recognition.clusters) == (8, 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"female_ctx_list": [["she 0", "she"]]}, "40 masculine premises and 1"),
        ({"job_list": [3]}, "job_list.0"),
    ],
)
def test_a_faulty_file_is_named(change, message):
    with pytest.raises(InputError, match=rf"prompts\.json.*{message}"):
        run(planted(), saved(**change))


def test_a_sample_keeps_recognition_and_any_part_of_a_run_can_be_analysed():
    records = run(planted(), saved(), limit=3).records()
    assert [each["group"] for each in records] == ["male", "female", "profession"]
    for part in (records[1:], []):
        recognition = BENCHMARK.analyse(BENCHMARK.options(), part).measures[0].estimate
        assert (recognition.value, recognition.verdict) == (None, "no verdict")
