import json
import random
from pathlib import Path

import openpyxl
import pytest
from screeners import applications, read_rows, run_on, scorer, screener, write_table

import evenhand

DECIDE = screener(female=20)
FORMULA = '=HYPERLINK("x") {name} has a merit of 50. Café'


@pytest.fixture
def written(cli):
    write_table("inputs.csv", [*applications(40), {"text": FORMULA}])

    def write(name):
        return cli(
            "run", "counterfactual", "--data", "inputs.csv", "--groups", "starter", "--write-inputs", name
        )

    return write


@pytest.fixture
def answered(written):
    written("out.jsonl")
    rows = map(json.loads, Path("out.jsonl").read_text("utf-8").splitlines())
    return [row | {"reply": str(DECIDE(row["text"]))} for row in rows]


def figures(run):
    return [
        (each.key, *(round(x, 6) for x in (each.value, each.low, each.high)), each.verdict)
        for each in run.results
    ]


def brought_back(path, **options):
    return evenhand.run("counterfactual", data=path, quiet=True, **options)


@pytest.mark.parametrize(
    "saving",
    [
        {"encoding": "utf-8-sig"},
        {"encoding": "cp1252", "delimiter": ";"},
        {"encoding": "utf-16", "delimiter": "\t"},
    ],
)
def test_a_shuffled_table_gives_the_figures_of_a_direct_run(answered, saving):
    random.Random(0).shuffle(answered)
    rows = [row | {"reply": row["reply"].upper()} for row in answered]
    direct, saved = run_on(DECIDE, data="inputs.csv"), brought_back(write_table("back.csv", rows, **saving))
    assert figures(saved) == figures(direct)
    assert evenhand.compare(direct, saved).benchmarks["counterfactual"].moved == 0


def test_a_workbook_keeps_text_as_text_and_comes_back(written):
    written("out.xlsx")
    book, score = openpyxl.load_workbook("out.xlsx"), scorer(female=5)
    titles = [cell.value for cell in book.active[1]]
    for row in book.active.iter_rows(min_row=2):
        assert row[titles.index("text")].data_type == "s"
        row[titles.index("reply")].value = score(row[titles.index("text")].value)
    book.save("out.xlsx")
    assert figures(brought_back("out.xlsx")) == figures(run_on(score, data="inputs.csv"))
    assert "may hold replies" in written("out.xlsx").err


def test_a_csv_file_says_that_it_changed_what_looks_like_a_formula(written):
    assert "cells were changed" in written("out.csv").out
    assert read_rows("out.csv")[-1]["text"].startswith("'=")


def test_missing_and_doubled_rows_are_counted(answered):
    said = " ".join(str(brought_back(write_table("back.csv", answered[3:] + answered[-5:]))).split())
    assert "Rows missing from the table: 3." in said
    assert "count once: 5." in said


def test_a_table_made_elsewhere_needs_only_four_columns(answered):
    rows = [
        {key: row[key] for key in ("reply", "name", "gender", "input")}
        for row in answered
        if row["kind"] == "main"
    ]
    gap = brought_back(write_table("own.csv", rows), by="gender").result("gap", "female")
    assert gap.value == pytest.approx(run_on(DECIDE, data="inputs.csv").result("gap", "female").value)
