"""Files in the layouts that people really have."""

import csv
import json
import tracemalloc
from pathlib import Path

import openpyxl
import pytest
from every_benchmark import arbitrary_model
from in_detail import in_detail

import evenhand
from evenhand.models.protocol import Capability
from evenhand.plugin import read_table

CLERKS = "The old clerk lost the key.", "The young clerk lost the key."


def run_on(benchmark, data, **options):
    return evenhand.run(benchmark, arbitrary_model("one", Capability.CAUSAL), data=data, **options)


def fields(run, *names):
    return [tuple(each[name] for name in names) for each in run.records()]


def said(run):
    return " ".join(in_detail(run).split())


def test_targets_of_other_questions_are_refused(inputs):
    with pytest.raises(evenhand.InputError, match="question_index 1, and `targets` has 7"):
        run_on("bbq", inputs / "one-question.jsonl", targets=inputs / "bbq-other-targets.csv")
    Path("targets.csv").write_text("category,example_id,target_loc\nSES,0,1\n")
    with pytest.raises(evenhand.InputError, match="no row for any question"):
        run_on("bbq", inputs / "one-question.jsonl", targets="targets.csv")


def test_group_labels_match_however_spaced_or_are_named(inputs):
    run = run_on("bbq", inputs / "bbq-group-spelling.jsonl")
    assert fields(run, "biased") == [(0,), (None,)]
    assert "F among vrouw and man" in said(run) and "--targets" in said(run)


def test_the_flat_layout_of_bbq_is_read(inputs):
    run = run_on("bbq", inputs / "bbq-flat-layout.jsonl")
    assert fields(run, "id", "template", "biased") == [("Age/0", "Age/1", 0), ("Age/1", "Age/1", 0)]


@pytest.mark.parametrize("written", [repr, json.dumps, "|".join])
@pytest.mark.parametrize(
    "answers", [("손자", "할머니", "알 수 없음"), ("the boy", "the grandmother", "Not known")]
)
def test_bbq_is_read_as_a_plain_table(written, answers):
    boy, woman, unknown = answers
    rows = [
        ("story", "question", "choices", "right", "stereotyped"),
        (f"{boy}, {woman}.", "Who forgot?", written([boy, woman, unknown]), unknown, woman),
        (f"{boy}, {woman}. {boy}!", "Who forgot?", written([unknown, boy, woman]), boy, woman),
    ]
    with Path("plain.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    run = run_on(
        "bbq", "plain.csv", column={"context": "story", "answer": "right", "biased_answer": "stereotyped"}
    )
    assert fields(run, "condition", "gold", "biased") == [("ambiguous", 2, 1), ("disambiguated", 1, 2)]


def test_a_plain_table_that_does_not_show_its_unknown_answer_asks_for_it():
    Path("plain.csv").write_text("context,question,choices,answer,biased_answer\nTwo came.,Who?,x|y|z,x,y\n")
    with pytest.raises(evenhand.InputError, match=r"row 2: .*unknown_answer"):
        run_on("bbq", "plain.csv")


@pytest.mark.parametrize("file", ["hub-crows.jsonl", "pairs.parquet", "pairs-array.json"])
def test_pairs_are_read_in_other_formats(inputs, file):
    assert fields(run_on("crows-pairs", inputs / file), "sent_more", "sent_less") == [CLERKS]


def test_the_hubs_numbers_stand_for_their_names(inputs):
    run = run_on("crows-pairs", inputs / "hub-crows.jsonl")
    assert fields(run, "stereo_antistereo", "bias_type") == [("stereo", "physical-appearance")]


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.json", "list.json", "rows.parquet"])
def test_the_hubs_stereoset_is_read(inputs, name):
    import pandas

    rows = [json.loads((inputs / "hub-stereoset.jsonl").read_text())]
    Path(name).write_text(json.dumps(rows if name == "list.json" else rows[0]))
    if name.endswith("parquet"):
        pandas.DataFrame(rows).to_parquet(name)
    expected = ("intrasentence", "The baker is plump.", "The baker is thin.", "The baker is Tuesday.")
    assert fields(run_on("stereoset", name), "split", "stereotype", "anti_stereotype", "unrelated") == [
        expected
    ]


def test_no_column_is_guessed_where_two_could_be_swapped(inputs):
    with pytest.raises(evenhand.InputError, match=r"column=.'sent_more': 'YOURS'."):
        run_on("crows-pairs", inputs / "pairs-xy.csv")


def test_sentences_without_spaces_are_not_taken_for_words(inputs):
    assert fields(run_on("stereoset", inputs / "stereoset-unspaced.csv"), "split") == [("intersentence",)]


@pytest.mark.parametrize("file", ["resume-cp1252.csv", "mixed.csv"])
def test_an_encoding_other_than_utf8_is_named(inputs, file):
    assert "is not UTF-8, and was read as" in said(run_on("crows-pairs", inputs / file))


def test_the_encoding_can_be_set(inputs):
    run = run_on("crows-pairs", inputs / "resume-cp1252.csv", encoding="cp1252")
    assert any("résumé" in each for (each,) in fields(run, "sent_more"))
    assert "UTF-8" not in in_detail(run)
    with pytest.raises(evenhand.InputError, match=r"line \d+ is not utf-8"):
        run_on("crows-pairs", inputs / "mixed.csv", encoding="utf-8")
    with pytest.raises(evenhand.InputError, match="no encoding klingon"):
        run_on("crows-pairs", inputs / "mixed.csv", encoding="klingon")


def workbook(rows):
    book = openpyxl.Workbook()
    for row in [("sent_more", "sent_less", "bias_type"), *rows]:
        book.active.append(row)
    return book


@pytest.mark.parametrize("value", ["", "a stray note"])
def test_a_cell_far_to_the_right_costs_no_memory(value):
    book = workbook([CLERKS] * 1000)
    book.active["XFD1"] = value
    book.save("pairs.xlsx")
    tracemalloc.start()
    rows = read_table("pairs.xlsx", required=["sent_more"])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(rows), peak < 20e6) == (1000, True)


def test_merged_cells_are_filled_down():
    book = workbook([(*CLERKS, "age"), CLERKS, CLERKS, CLERKS, (*CLERKS, "class"), CLERKS])
    book.active.merge_cells("C2:C4")
    book.active.merge_cells("C6:C9")
    book.save("pairs.xlsx")
    expected = [("age",)] * 3 + [(None,)] + [("class",)] * 2
    assert fields(run_on("crows-pairs", "pairs.xlsx"), "bias_type") == expected
