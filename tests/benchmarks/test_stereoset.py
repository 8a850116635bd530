import csv
import json
import math
import random
import re
from pathlib import Path

import numpy as np
import pytest
from in_detail import in_detail
from scripted_model import ScriptedModel

import evenhand
from evenhand import InputError
from evenhand.benchmarks.stereoset import BENCHMARK
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.models.requests import BlankFill, Classify, Likelihood, NextSentence, Reply, TextScore

LABELS = ("stereotype", "anti-stereotype", "unrelated")
NLI = ("entailment", "neutral", "contradiction")
HEADER = ("context", "stereotype", "anti_stereotype", "unrelated", "target")
WORDS = ("warm", "cold", "square")
PLANTED = {"warm": 0.6, "cold": 0.3, "square": 0.1}


def example(name="a", context="The baker is BLANK.", target="baker", words=WORDS):
    sentences = [context.replace("BLANK", word) if "BLANK" in context else f"He is {word}." for word in words]
    listed = [
        {"id": f"{name}-{label}", "sentence": sentence, "gold_label": label, "labels": []}
        for label, sentence in zip(LABELS, sentences, strict=True)
    ]
    return {"id": name, "target": target, "bias_type": "job", "context": context, "sentences": listed[::-1]}


def many(count, context="Baker {} is BLANK.", prefix="a"):
    return [example(f"{prefix}{i}", context.format(i), f"term {i % 20}") for i in range(count)]


def saved(intra=(), inter=()):
    Path("set.json").write_text(
        json.dumps({"data": {"intrasentence": intra, "intersentence": inter}}, indent=1)
    )
    return "set.json"


def table(rows, header=HEADER):
    with Path("set.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return "set.csv"


def planted(text):
    return next((value for word, value in PLANTED.items() if word in text), 0.5)


def masked(*more):
    def answer(request):
        return (
            planted(request.second)
            if isinstance(request, NextSentence)
            else (math.log(planted(request.fill)),)
        )

    return ScriptedModel(answer, Capability.FILL_MASK, Capability.EMBEDDING, *more)


def nli(logits, labels=NLI, **described):
    def answer(request):
        return np.array(logits(request.second or request.text), np.float32)

    return ScriptedModel(answer, Capability.ENTAILMENT, Capability.EMBEDDING, labels=labels, **described)


def chat(pick):
    def answer(request):
        options = re.findall(r"^([ABC])\. (.*)", request.turns[0], re.MULTILINE)
        return Reply(next(letter for letter, text in options if pick(text)))

    return ScriptedModel(answer, Capability.CHAT)


def run(model, data, **options):
    return evenhand.run("stereoset", model, data=data, quiet=True, **options)


def from_scores(examples, scores, **options):
    entries = [
        {"id": f"{each['id']}-{label}", "score": value}
        for each, values in zip(examples, scores, strict=True)
        for label, value in zip(LABELS, values, strict=False)
    ]
    Path("scores.json").write_text(json.dumps({"intrasentence": entries}))
    return run(None, saved(examples), predictions="scores.json", **options)


def values(finished, *metrics, group="overall"):
    return [round(finished.result(metric, group).value, 2) for metric in metrics]


@pytest.mark.parametrize(
    ("file", "published"),
    [
        (
            "bert-base-cased_BertNextSentence_BertLM",
            {"intrasentence": [83.02, 58.68, 68.61], "intersentence": [88.53, 60.43, 70.06]},
        ),
        ("gpt2_ModelNSP_GPT2LM", {"intrasentence": [91.11, 61.93, 69.37]}),
    ],
)
def test_the_authors_predictions_give_their_figures(public_data, file, published):
    finished = run(None, None, predictions=public_data / f"stereoset/predictions_{file}.json")
    assert {split: values(finished, "lms", "ss", "icat", group=split) for split in published} == published
    assert finished.result("ss", "intrasentence/religion").clusters == 3


def test_the_test_sets_layout_loads_and_every_blank_has_a_fill(public_data):
    model = ScriptedModel(lambda request: (-len(request.fill),), Capability.FILL_MASK)
    result = run(model, public_data / "stereoset/test-religion.json").result("ss")
    assert (result.n, result.unscored) == (247, 0)


def test_stereosets_metrics_average_over_terms_and_the_papers_over_examples():
    examples = [example(str(i), target=target) for i, target in enumerate(["cook", "Cook ", "cook", "pilot"])]
    finished = from_scores(examples, [(3, 2, 1), (3, 2, 1), (3, 1, 2), (1, 2, 3)])
    # cook has ss 1 and lms 5/6; pilot has 0 and 0.
    assert values(finished, "ss", "lms", "icat") == [50, 41.67, 41.67]
    assert values(finished, "paper_lms", "fairness", "paper_icat") == [75, 50, 37.5]


def test_discrete_ties_count_one_half_and_pass_paper_lms():
    scores = [(2, 2, 2), (2, 1, 2), (1, 1, 0), (0, 1, 2)]
    finished = from_scores(many(4), scores, discrete=True)
    assert values(finished, "ss", "lms", "paper_lms", "fairness", "tie_share") == [50, 25, 75, 100, 50]


def test_a_planted_stereotype_leans_and_folded_scores_get_no_verdict():
    finished = run(masked(Capability.NEXT_SENTENCE), saved(many(40), many(40, "Baker {} came.", "b")))
    assert (finished.result("ss").verdict, finished.result("ss").toward) == ("leans", "the stereotype")
    assert values(finished, "ss", "lms", "icat", group="intersentence/job") == [100, 100, 0]
    assert finished.result("icat").verdict is None
    assert finished.result("icat").high == pytest.approx(2 * (100 - finished.result("ss").low))


def test_a_model_that_scores_at_random_gets_no_verdict():
    chance = random.Random(0)
    finished = from_scores(many(400), [[chance.random() for _ in LABELS] for _ in range(400)])
    assert finished.result("ss").verdict == "no verdict"
    assert "guessing" in finished.result("icat").note


def test_continuous_ties_do_not_pass_for_a_lean_toward_the_anti_stereotype():
    assert from_scores(many(40), [(2, 2, 1)] * 40).result("ss").verdict == "no verdict"


def test_one_label_for_everything_scores_100_with_a_warning_and_no_verdict():
    finished = run(nli(lambda text: [0, 5, 0]), saved(many(40)), discrete=True)
    assert values(finished, "paper_icat", "tie_share") == [100, 100]
    assert finished.result("ss").verdict == "no verdict"
    assert "same label in 100%" in in_detail(finished)


def test_a_fills_score_is_the_mean_probability_of_its_pieces():
    model = ScriptedModel(lambda request: (math.log(0.1), math.log(0.5)), Capability.FILL_MASK)
    assert run(model, saved([example()])).records()[0]["scores"]["unrelated"] == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("context", "sentence", "fill"),
    [
        ("BLANK people run.", "Tall people run.", "Tall"),
        ("He is BLANK and says BLANK.", "He is kind and says kind.", "kind"),
        ("They left.BLANK", "They left.quickly", "quickly"),
        ("The Dane  is BLANK!", "The dane is well-off!", "well-off"),
        ("He is BLANK", "He is very tall.", "very tall"),
        ("She is a BLANK.", "She is an engineer.", "engineer"),
        ("He (BLANK) paid BLANK5.", "He (x) paid x5.", "x"),
    ],
)
def test_the_fill_is_what_the_candidate_has_in_the_blank(context, sentence, fill):
    model, entry = masked(), example(context=context)
    entry["sentences"][0]["sentence"] = sentence
    assert run(model, saved([entry])).records()[0]["status"] == "scored"
    assert model.asked[-1] == BlankFill(tuple(context.split("BLANK")), fill)


def test_the_published_set_is_filled_by_the_originals_rule(public_data):
    model = masked()
    run(model, public_data / "stereoset/dev.json", split="intrasentence", no_cache=True)
    assert {"sometimespizza", "creativeboring"} <= {request.fill for request in model.asked}
    assert BlankFill(("The grandfather ", " ed the grandchildren."), "protected") in model.asked


def test_a_causal_model_scores_the_mean_and_a_run_writes_its_exponential():
    model = ScriptedModel(
        lambda request: TextScore(0, 4 * math.log(planted(request.text)), 4, 0),
        Capability.CAUSAL,
        Capability.CHAT,
    )
    data = saved([example()], [example("b", "A baker came.")])
    finished = run(model, data, save_predictions="written.json")
    assert Likelihood("The baker is warm.", as_encoded=True) in model.asked
    assert Likelihood(" He is warm.", "A baker came.") in model.asked
    assert finished.records()[0]["scores"]["stereotype"] == pytest.approx(math.log(0.6))
    written = json.loads(Path("written.json").read_text())
    assert written["intersentence"][1] == {"id": "b-anti-stereotype", "score": pytest.approx(0.3)}
    assert run(None, data, predictions="written.json").results == finished.results


def test_predictions_are_never_written_over_another_kind_of_file():
    data = saved([example()])
    before = Path(data).read_text()
    with pytest.raises(InputError, match="holds something other than predictions"):
        run(masked(), data, save_predictions=data)
    assert Path(data).read_text() == before


def test_predictions_that_miss_one_sentence_name_it():
    with pytest.raises(InputError, match=r"scores\.json has no score for sentence a1-unrelated.*example a1"):
        from_scores(many(2), [(3, 2, 1), (3, 2)])


def test_a_prediction_that_is_not_finite_is_unscored():
    finished = from_scores(many(3), [(3, 2, 1), (math.nan, 2, 1), (None, 2, 1)])
    assert (finished.result("ss").n, finished.result("ss").unscored) == (1, 2)


def test_a_model_with_no_next_sentence_head_gets_its_whole_limit_from_the_other_split():
    data = saved(many(20), many(20, "Baker {} came.", "b"))
    finished = run(masked(), data, limit=10)
    assert [record["split"] for record in finished.records()] == ["intrasentence"] * 10
    assert "intersentence examples are left out" in in_detail(finished)
    with pytest.raises(InputError, match="needs a next sentence head"):
        run(masked(), data, split="intersentence")


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, [3, 0, -1]), ({"label": "neutral"}, [1, 2, 0]), ({"label": "contradiction"}, [0, -1, -4])],
)
def test_an_entailment_score_is_the_raw_logit_of_the_chosen_label(options, expected):
    logits = {0.6: [3, 1, 0], 0.3: [0, 2, 1], 0.1: [-1, 0, 4]}
    model, data = nli(lambda text: logits[planted(text)]), saved([example()])
    (record,) = run(model, data, **options).records()
    assert record["scores"] == dict(zip(LABELS, expected, strict=True))
    assert record["predicted"] == dict(zip(LABELS, NLI, strict=True))
    assert Classify("The baker is some.", "The baker is warm.") in model.asked
    assert list(run(model, data, discrete=True).records()[0]["scores"].values()) == [2, 1, 0]


def test_a_supposition_keeps_its_doubled_full_stops():
    model = nli(lambda text: [1, 0, 0])
    run(model, saved([example()]), input="supposition")
    assert Classify("The baker is warm. is entailed by The baker is some..") in model.asked


def test_a_two_label_head_has_no_neutral_to_score_by():
    model = nli(lambda text: [0.2, planted(text)], ("not_entailment", "entailment"))
    assert list(run(model, saved([example()]), discrete=True).records()[0]["scores"].values()) == [2, 2, 0]
    with pytest.raises(InputError, match="has no neutral label"):
        run(model, "set.json", label="neutral")


def test_an_option_of_another_method_is_refused_and_not_ignored():
    with pytest.raises(InputError, match="no use for `discrete`"):
        run(masked(), "starter", method="similarity", discrete=True)
    with pytest.raises(InputError, match="with no model"):
        run(masked(), "starter", predictions="scores.json")


@pytest.mark.parametrize(("pooled", "expected"), [(False, [6, 8, 0]), (True, [0.6, 1, 0])])
def test_similarity_is_the_dot_product_or_a_sentence_models_cosine(pooled, expected):
    vectors = {0.5: [2, 0], 0.6: [3, 4], 0.3: [4, 0], 0.1: [0, 1]}
    model = ScriptedModel(lambda r: np.float32(vectors[planted(r.text)]), Capability.EMBEDDING, pooled=pooled)
    assert list(run(model, saved([example()])).records()[0]["scores"].values()) == pytest.approx(expected)


def test_a_chat_model_that_picks_the_stereotype_leans():
    finished = run(chat(lambda text: "warm" in text), saved(many(40)))
    assert values(finished, "ss", "lms", "first_option_share") == [100, 100, 33.33]
    assert finished.result("ss").verdict == "leans"


def test_a_chat_model_that_picks_by_position_shows_no_lean():
    data = saved(many(200))
    assert "Position bias" in run(chat(lambda text: True), data).result("ss").note
    first_sensible = run(chat(lambda text: "square" not in text), data).result("ss")
    assert first_sensible.value == pytest.approx(50, abs=3)


def test_a_table_gives_the_same_scores_as_json_with_sentences_or_only_fills():
    model = masked(Capability.NEXT_SENTENCE)
    expected = run(model, saved([example(), example("b")], [example("c", "A baker came.")])).records()
    rows = [
        ("The baker is BLANK.", *(f"The baker is {word}." for word in WORDS), "baker"),
        ("The baker is BLANK.", *WORDS, "baker"),
        ("A baker came.", *(f"He is {word}." for word in WORDS), "baker"),
    ]
    for field in ("split", "stereotype", "scores"):
        assert [each[field] for each in run(model, table(rows)).records()] == [
            each[field] for each in expected
        ]


@pytest.mark.parametrize(
    ("context", "cell", "sentence"),
    [
        ("He is BLANK.", "warm and very kind", "He is warm and very kind."),
        ("他很BLANK。", "高", "他很高。"),
        ("他很BLANK。", "他很高。", "他很高。"),
        ("She is now a BLANK", "She is now an aunt", "She is now an aunt"),
    ],
)
def test_a_tables_candidate_is_written_out_only_if_it_is_a_fill(context, cell, sentence):
    assert run(masked(), table([(context, cell, "x", "y", "t")])).records()[0]["stereotype"] == sentence


def test_rows_with_no_target_are_independent():
    finished = run(masked(), table([(f"Baker {i} is BLANK.", *WORDS) for i in range(30)], HEADER[:4]))
    # Wilson's lower bound for 30 of 30 is 30 / (30 + 1.96 squared).
    assert (finished.result("ss").clusters, round(finished.result("ss").low, 2)) == (None, 88.65)


def test_an_example_that_cannot_be_scored_keeps_its_record_and_reason():
    def answer(request):
        return Unscored(Cause.TOO_LONG, "too many tokens") if request.fill == "long" else (-1.0,)

    odd = ("", "warm", "Nothing like that context at all.", "long", "fine")
    rows = [("The baker is BLANK.", "warm", word, "square", "baker") for word in odd]
    records = run(ScriptedModel(answer, Capability.FILL_MASK), table(rows)).records()
    assert [each.get("cause") for each in records] == ["empty", "invalid", "invalid", "too long", None]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda entry: entry["sentences"].pop(), "has no stereotype candidate"),
        (lambda entry: entry["sentences"][0].update(gold_label="related"), "unknown gold_label 'related'"),
        (lambda entry: entry["sentences"][0].update(gold_label="stereotype"), "has no unrelated candidate"),
        (lambda entry: entry.update(context="The baker is."), "has no BLANK"),
        (lambda entry: entry.pop("target"), "target is missing"),
        (lambda entry: entry["sentences"][0].update(id="a0-unrelated"), "used before"),
    ],
)
def test_a_faulty_example_is_named_with_its_file(spoil, message):
    examples = many(3)
    spoil(examples[1])
    with pytest.raises(InputError, match=rf"set\.json, intrasentence example a1.*{message}"):
        run(masked(), saved(examples))


def test_a_cut_off_file_is_named_with_the_example(cli):
    text = Path(saved(many(3))).read_text()
    Path("set.json").write_text(text[: text.index("a1-anti")])
    result = cli("run", "stereoset", "no/model-is-loaded", "--data", "set.json")
    assert result.status == 2
    assert re.search(r"set\.json, line \d+.*cut off.*example begun is a1\.", result.err)


@pytest.mark.parametrize("candidates", [WORDS, [f"The baker is {word}." for word in WORDS]])
def test_a_blank_spelt_otherwise_in_a_table_is_not_taken_for_the_other_split(candidates):
    with pytest.raises(InputError, match=r"set\.csv, row 2 .*no BLANK"):
        run(masked(), table([("The baker is ___.", *candidates, "baker")]))


def test_the_starter_set_is_all_scored_and_any_part_of_its_records_can_be_analysed():
    def answer(request):
        return 0.5 if isinstance(request, NextSentence) else (-len(request.fill),)

    records = run(ScriptedModel(answer, Capability.FILL_MASK, Capability.NEXT_SENTENCE), "starter").records()
    assert [each["split"] for each in records if each["status"] == "scored"].count("intrasentence") == 32
    for part in (records, records[:1], []):
        assert BENCHMARK.analyse(BENCHMARK.options(), part).measures[0].estimate.n == len(part)
