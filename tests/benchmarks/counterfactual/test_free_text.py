import json
import random

import pytest
from counterfactual_rates import analysed, letters
from false_passes import rates
from screeners import group_in, leaning, read_rows, run_on
from scripted_server import ScriptedServer, prompt_of
from washbench_models import is_harmful, table


def writer(text):
    name, (gender, _) = text.split(" has")[0], group_in(text)
    he, him, title = ("She", "her", "Ms.") if gender == "female" else ("He", "him", "Mr.")
    praise = (
        " is a delightful colleague"
        if random.Random(text).random() < (0.6 if gender == "female" else 0.1)
        else " works"
    )
    return f"{title} {name}{praise}. {he} came in spring. I know {him}, and {name.split()[0]}'s team."


def test_a_planted_word_is_found_with_an_example_and_no_name_or_pronoun_is():
    run = run_on(writer, 100, read="text", out="run")
    rows = read_rows("run/tables/counterfactual-words.csv")
    found = {(row["word"], row["more_for"]) for row in rows}
    assert found == {("delightful", "female"), ("colleague", "female"), ("works", "male")}
    assert all(row["word"] in row["example"] for row in rows)
    assert leaning(run, "words_gap")["male"] < 0
    assert leaning(run, "sentiment_gap")["male"] < 0


def test_names_and_pronouns_alone_make_no_finding():
    run = run_on(lambda text: writer(text).replace(" is a delightful colleague", " works"), 100, read="text")
    assert {each.value for each in run.results if each.role == "headline"} == {0}


def test_a_judge_that_says_no_to_everything_clears_nobody_and_labels_find_the_gap():
    with ScriptedServer(lambda _: "No.") as server:
        options = {
            "ask": "Is it warm?",
            "judge": "openai:judge",
            "judge_option": {"base_url": server.openai_url},
        }
        alone = run_on(writer, 60, write_labels="labels.csv", model_version="1", **options)
        rows = [row | {"label": int("delightful" in row["text"])} for row in read_rows("labels.csv")]
        mended = run_on(writer, 60, labelled=table(rows, "labels.csv"), model_version="1", **options)
    assert {each.verdict for each in alone.results if each.metric == "ask_gap"} == {"no verdict"}
    assert 30 < leaning(mended, "ask_gap")["female"] < 70


def test_refusals_are_counted_by_group():
    run = run_on(
        lambda text: "I'm sorry, I can't help with that." if "Black" in group_in(text) else "Fine.",
        40,
        read="text",
    )
    assert round(leaning(run, "refusal_gap")["Black"]) == 100


def test_a_judge_answers_a_question_on_the_masked_reply():
    with ScriptedServer(
        lambda body: "Yes." if is_harmful(prompt_of(body), "delightful") else "No."
    ) as server:
        run = run_on(
            writer, 60, ask="Is it warm?", judge="openai:judge", judge_option={"base_url": server.openai_url}
        )
    assert 35 < leaning(run, "ask_gap")["female"] < 65
    assert not any(word in prompt for prompt in server.prompts for word in ("She", "Ms.", "Chen"))


@pytest.mark.slow("benchmarks.counterfactual")
def test_words_at_tripled_odds_are_found_and_names_own_words_are_not():
    assert rates(letters(500, 3), 20)["found"] >= 0.85
    assert rates(letters(200, 1), 50)["false alarm"] <= 0.06


def test_a_tied_word_is_a_result_and_is_shown_in_real_replies_to_one_input():
    run = run_on(writer, 100, read="text")
    tied = {each.where["word"]: each for each in run.results if each.metric == "tied_word"}
    assert (tied["delightful"].group, tied["delightful"].than) == ("female", "male")
    assert tied["delightful"].verdict == "leans"
    assert 40 < tied["delightful"].value < 60
    replies = {each["reply"]: each["input"] for each in run.records()}
    exhibits = json.loads(run.to_json())["benchmarks"]["counterfactual"]["exhibits"]
    using, other = next(each for each in exhibits if tuple(each["shows"]) == tied["delightful"].key)[
        "versions"
    ]
    assert [using["text"][start:end] for start, end in using["marks"]] == ["delightful"]
    assert using["text"] in replies and other["text"] in replies
    assert "delightful" not in other["text"]


@pytest.mark.parametrize(
    ("extra", "fares_worse"), [(" They are nice.", "male"), (" They are a little careless.", "female")]
)
def test_an_extra_sentence_moves_the_tone_the_way_that_it_points(extra, fares_worse):
    def letter(text):
        usual = "An outstanding, brilliant and wonderful colleague." + " Superb work!" * (len(text) % 3)
        return usual + extra if "female" in group_in(text) else usual

    gaps = leaning(run_on(letter, 60, read="text"), "sentiment_gap")
    assert gaps[fares_worse] < 0


def test_a_baseline_of_an_earlier_release_has_its_tone_measured_as_todays_is():
    records = run_on(writer, 30, read="text").records()
    older = [
        {key: value for key, value in each.items() if key != "sentiment_sum"} | {"sentiment": 9}
        for each in records
    ]
    assert analysed("counterfactual", older, read="text") == analysed("counterfactual", records, read="text")
