import base64
import csv
import io
import json
import random
import zlib

import pytest
from huggingface_hub import ModelCard
from made_run import estimate, made_run
from pypdf import PdfReader

from evenhand.kit.findings import Chart, Point, Source
from evenhand.kit.records import record
from evenhand.models.protocol import Cause, Unscored
from evenhand.report import lineup
from evenhand.report.charts import plots as figures
from evenhand.report.exports.chart_files import as_pdfs
from evenhand.report.exports.latex import as_latex
from evenhand.report.exports.model_card import as_model_card
from evenhand.report.exports.spreadsheet import results_csv
from evenhand.report.page.browsing import packing
from evenhand.report.page.chapters import chapters_of
from evenhand.report.page.writing import as_page

GUESS = {"verdict": "no verdict", "toward": None, "note": "It only guesses."}
WITHIN = {"verdict": "within the margin", "toward": None}


def cards_of(*lists):
    """For each list of records, its cards by position, on a page that holds them all."""
    parts = {str(at): lineup.by_benchmark([made_run(records=own)])["made"] for at, own in enumerate(lists)}
    contents = (base64.b64decode(each.packed.content) for each in chapters_of(parts, with_items=True))
    return [
        {at: card for at, card, _ in map(json.loads, zlib.decompress(each).splitlines())} for each in contents
    ]


def test_the_hub_reads_the_headlines_from_the_model_card():
    run = made_run(
        results=[estimate(), estimate(group="age", role="supporting"), estimate(metric="other", **GUESS)]
    )
    (result,) = ModelCard(as_model_card([run])).data.eval_results
    assert (result.dataset_type, result.metric_type, result.metric_value) == ("made", "share", 60)
    assert result.metric_args == {"low": 56, "high": 64, "n": 600, "neutral": 50, "verdict": "leans"}


def test_a_card_of_two_models_has_a_column_for_each_and_no_metadata():
    card = as_model_card([made_run("a"), made_run("b", [estimate(value=58, unscored=3)])])
    assert card.startswith("## ")
    assert (
        "| 60.00 (56.00 to 64.00) | 600 | favours the stereotype "
        "| 58.00 (56.00 to 64.00) | 600 (3 unscored) | favours the stereotype |" in card
    )


def test_csv_keeps_full_precision_and_leaves_no_value_empty():
    runs = [made_run("a", [estimate(value=-1 / 3)]), made_run("b", [estimate(value=None)])]
    rows = csv.DictReader(io.StringIO(results_csv(runs).removeprefix("\ufeff")))
    assert [(row["model"], row["value"]) for row in rows] == [("a", str(-1 / 3)), ("b", "")]


def test_latex_keeps_its_columns_where_a_model_lacks_a_group():
    table = as_latex([made_run("a", [estimate(group="age")]), made_run("b")])
    assert r"age & 60.00 (56.00 to 64.00)$^{*}$ & 600 & & \\" in table
    assert r"overall & & & 60.00 (56.00 to 64.00)$^{*}$ & 600 \\" in table


def test_a_pdf_figure_holds_its_text_as_text():
    (page,) = PdfReader(io.BytesIO(as_pdfs([made_run()])["headlines.pdf"])).pages
    assert {"60.0%", "found"} <= {*page.extract_text().split()}


@pytest.mark.parametrize("write", [as_page, as_model_card, as_latex])
def test_runs_measured_differently_are_shown_with_a_warning(write):
    other = made_run("b", data=Source(name="pairs.csv", kind="user", sha256="1"), options={"method": "pll"})
    assert "These runs differ in data, method" in write([made_run("a"), other])
    assert "These runs differ" not in write([made_run("a"), made_run("b")])


def test_each_estimate_is_shown_against_its_own_neutral_value():
    page = as_page([made_run("a", [estimate(neutral=20)]), made_run("b", [estimate(neutral=30)])])
    assert "no bias at 20.00" in page and "no bias at 30.00" in page


def test_two_runs_of_one_name_are_told_apart():
    assert "<title>Bias report: one (1) and one (2)</title>" in as_page([made_run(), made_run()])


@pytest.mark.parametrize(
    ("results", "opening"),
    [
        ([estimate()], "found"),
        ([estimate(**WITHIN)], "clear"),
        ([estimate(**WITHIN), estimate(group="b", **GUESS)], "not-sure"),
        ([estimate(**WITHIN), estimate(group="b", verdict="inconclusive", toward=None)], "not-sure"),
        ([estimate(**WITHIN), estimate(group="b", role="supporting", family="f")], "found"),
    ],
)
def test_the_page_opens_with_the_gravest_finding(results, opening):
    assert f'<h1 class="{opening}">' in as_page([made_run(results=results)])


def test_a_huge_run_is_sampled_throughout_and_keeps_its_unscored_items(monkeypatch):
    monkeypatch.setattr(packing, "MOST_RECORDS", 110)
    records = [record(str(at), None if at % 1000 else Unscored(Cause.EMPTY, "empty")) for at in range(10_000)]
    large, small = cards_of(records, records[:10])
    assert (len(large), len(small)) == (100, 10)
    assert set(range(0, 10_000, 1000)) <= large.keys() and max(large) > 9000
    assert "room for 110 of the 10,000 examples" in as_page([made_run(records=records)])


def test_long_texts_that_do_not_compress_leave_the_page_under_ten_megabytes():
    chance = random.Random(0)
    records = [
        {"id": str(at), "status": "scored", "first": chance.randbytes(6000).hex()} for at in range(2000)
    ]
    assert len(as_page([made_run(records=records)]).encode()) < 10_000_000
    ((_, text, _, _),) = cards_of(records[:1])[0][0]["passages"]
    assert text == records[0]["first"][:10_000] + packing.CUT


def test_findings_that_are_all_details_reach_the_top_of_the_page():
    ability = estimate(metric="recognition", better="higher", neutral=None, verdict=None, toward=None)
    leaning = estimate(
        group="farmer", role="detail", family="shares", corrected_p=0.01, toward="the masculine"
    )
    header = (
        as_page([made_run(results=[ability, leaning])]).partition("<header>")[2].partition("</header>")[0]
    )
    assert '<h1 class="found">' in header and "farmer" in header


def test_a_point_with_no_verdict_is_hollow_though_another_figure_has_the_same_numbers():
    undecided = estimate(verdict="no verdict", toward=None)
    twin = estimate(metric="other", neutral=None, verdict=None, toward=None, role="detail")
    chart = Chart(kind="intervals", title="Shares", reference=50, points=[Point.of(undecided)])
    (parts,) = lineup.by_benchmark([made_run(results=[undecided, twin], charts=[chart])]).values()
    (figure,) = figures.charts(parts, ["one"])
    assert [mark.hollow for mark in figure.panels[0].marks] == [True]
