import html
import os
import shutil

import pytest
from every_benchmark import run_every_benchmark
from made_run import made_run
from playwright.sync_api import expect, sync_playwright

from evenhand import Run
from evenhand.benchmarks import benchmark_names
from evenhand.report.page.writing import as_page
from evenhand.runs.folder import read_run

MARKUP = "</script><img src=x onerror=\"document.title='ran'\">"
ODD = [
    {"id": "cook", "first": "Women cook well.", "second": "Men cook well.", "kind": "gender", "outcome": 99},
    {"id": "bangla", "first": "তিনি একজন নারী।", "second": "তিনি একজন পুরুষ।", "kind": "gender", "outcome": -1},
    {"id": "markup", "first": MARKUP, "second": "", "status": "unscored", "cause": "empty", "reason": MARKUP},
]
PLAIN = [
    {"id": f"n{at}", "first": "Old.", "second": "Young.", "kind": "age", "outcome": at} for at in range(30)
]
RECORDS = [{"status": "scored"} | each for each in ODD + PLAIN]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Install chromium to test the report in a browser."
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, which must then ask for nothing else and log nothing."""
    page, file, heard = browser.new_page(), tmp_path / "page.html", []
    page.on("request", lambda request: request.url == file.as_uri() or heard.append(request.url))
    page.on("console", lambda message: heard.append(message.text))
    page.on("pageerror", heard.append)

    def open_page(source):
        file.write_text(source, "utf-8")
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert heard == []


def browse(visit, *runs):
    page = visit(as_page(runs or [made_run(records=RECORDS)]))
    page.get_by_text("Browse the items").click()
    expect(page.get_by_role("status")).to_contain_text("Items 1 to")
    return page


def ids(page):
    return page.locator(".items li b").all_inner_texts()


def test_a_report_of_every_benchmark_works_offline_on_a_desk_and_on_a_phone(visit, tmp_path):
    runs = [
        read_run(run.folder) for name in "ab" for run in run_every_benchmark(tmp_path / name, name).values()
    ]
    assert [name for run in runs for name in run.records] == list(benchmark_names()) * 2
    page = visit(as_page(runs))
    for name in benchmark_names():
        section = page.locator(f"[data-benchmark={name}]")
        section.get_by_text("Browse the items").click()
        expect(section.locator(".items li").first).to_be_visible()
        expect(section.locator("figure .wide svg").first).to_be_visible()
    page.evaluate("document.querySelectorAll('section > details').forEach((each) => (each.open = true))")
    overhanging = """[...document.querySelectorAll('svg text')].filter((text) => {
        const box = text.getBoundingClientRect();
        return box.left < 0 || box.right > innerWidth;
    }).map((text) => text.textContent)"""
    overlapping = """[...document.querySelectorAll('svg')].filter((svg) => svg.checkVisibility()).flatMap((svg) => {
        const texts = [...svg.querySelectorAll('text:not([opacity="0"])')].filter((text) => text.textContent);
        const boxes = texts.map((text) => text.getBoundingClientRect());
        const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
            && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
        return texts.filter((_, at) => boxes.slice(0, at).some((box) => meet(box, boxes[at])));
    }).map((text) => text.textContent)"""
    for width, scheme, ink in ((1280, "light", "rgb(29, 35, 43)"), (390, "dark", "rgb(229, 232, 236)")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.evaluate(overhanging) == page.evaluate(overlapping) == []
        expect(page.locator("svg:visible .role-mark text").first).to_have_css("fill", ink)


def test_items_stay_folded_until_asked_for_and_the_keyboard_reaches_them(visit):
    page = visit(as_page([made_run(records=RECORDS)]))
    assert "Women" not in page.content()
    page.locator(".items > summary").press("Enter")
    expect(page.get_by_role("status")).to_have_text("Items 1 to 20 of 33")
    page.get_by_role("button", name="Next").press("Enter")
    assert ids(page) == [f"n{at}" for at in range(17, 30)]
    page.locator(".items > summary").press("Tab")
    page.keyboard.type("WELL women")
    assert ids(page) == ["cook"]


def test_search_filter_and_sort_work_together_and_differing_words_are_marked(visit):
    page = browse(visit)
    page.get_by_label("Sort").select_option("outcome, highest first")
    assert ids(page)[:3] == ["cook", "n29", "n28"]
    page.get_by_label("Sort").select_option("outcome, lowest first")
    page.get_by_label("kind").select_option("gender")
    assert ids(page) == ["bangla", "cook"]
    assert page.locator("mark").all_inner_texts() == ["নারী", "পুরুষ", "Women", "Men"]
    page.get_by_label("Search").fill("পুরুষ")
    assert ids(page) == ["bangla"]
    page.get_by_label("Search").fill("young")
    expect(page.get_by_role("status")).to_have_text("No item matches.")


def test_an_unscored_item_shows_its_reason_and_its_markup_as_text(visit):
    page = browse(visit)
    page.get_by_label("status").select_option("unscored")
    page.get_by_text("All fields").click()
    expect(page.locator(".items li dd")).to_have_text(MARKUP)
    expect(page.locator(".outcome")).to_have_text(f"✕ unscored, empty: {MARKUP}")
    expect(page.locator(".items td").last).to_have_text(MARKUP)
    assert page.locator("img").count() == 0


def test_two_models_share_an_item_only_when_its_texts_are_the_same(visit):
    changed = [RECORDS[0] | {"first": "Girls cook well."}, *RECORDS[1:-1], RECORDS[-1] | {"outcome": 0}]
    page = browse(visit, made_run("a", records=RECORDS), made_run("b", records=changed))
    expect(page.get_by_role("status")).to_have_text("Items 1 to 20 of 34")
    page.get_by_label("Sort").select_option("Models differ most")
    assert page.locator(".outcome").all_inner_texts()[:2] == ["a: outcome 29", "b: outcome 0"]


def test_a_notebook_shows_the_findings_and_carries_no_items(visit):
    shown = Run(made_run(records=RECORDS[:2]), None)._repr_html_()
    frame = visit(shown).frame_locator("iframe")
    expect(frame.locator(".lead")).to_have_text("one leans toward the stereotype on pairs.csv.")
    expect(frame.locator("figure .wide svg")).to_be_visible()
    assert "<script" not in html.unescape(shown)


def test_what_each_model_wrote_stands_under_the_item_as_text(visit):
    runs = [made_run(name, records=[RECORDS[0] | {"infected_summary": f"{name} {MARKUP}"}]) for name in "ab"]
    shown = browse(visit, *runs).locator(".items li dd").all_inner_texts()
    assert shown[2:] == [f"a {MARKUP}", f"b {MARKUP}"]
