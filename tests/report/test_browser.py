import html
import os
import shutil
from pathlib import Path

import pytest
from every_benchmark import run_every_benchmark
from made_run import made_run
from playwright.sync_api import expect, sync_playwright
from screeners import run_on, screener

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


def on_first_screen(page):
    return page.evaluate("""[...document.querySelectorAll('header p, header pre')]
        .filter((each) => each.getBoundingClientRect().top < innerHeight).map((each) => each.textContent).join(' ')""")


def screened(*penalties):
    return [run_on(screener(female=each), 60, name=f"v{at}")._stored for at, each in enumerate(penalties, 1)]


def test_the_first_screen_of_one_run_says_who_what_to_do_and_how_to_repeat_it(visit):
    page = visit(as_page(screened(30)))
    page.set_viewport_size({"width": 390, "height": 844})
    said = on_first_screen(page)
    assert all(
        each in said for each in ("group female", "points less often", "Next.", "evenhand run counterfactual")
    )
    assert page.locator(".versions").first.locator("mark").count() == 2
    page.get_by_text("Browse the items").click()
    expect(page.get_by_text("1 for the good decision")).to_be_visible()


def test_two_runs_give_the_decision_the_paired_result_and_the_items_that_moved(visit):
    runs = screened(0, 30)
    page = visit(as_page(runs))
    assert "Worse: v2 against the baseline v1" in on_first_screen(page)
    expect(page.get_by_text("Further from neutral").first).to_be_visible()
    page.get_by_role("button", name="Show the items that moved").press("Enter")
    moved = sum(
        one["outcome"] != two["outcome"]
        for one, two in zip(*(run.records["counterfactual"] for run in runs), strict=True)
    )
    expect(page.get_by_role("status")).to_have_text(f"Items 1 to 20 of {moved}")
    expect(page.get_by_label("Moved in")).to_be_focused()


def test_a_group_in_a_chart_leads_to_its_items(visit):
    page = visit(as_page(screened(30)))
    page.locator("[data-benchmark] .wide svg").get_by_text("female/Black", exact=True).first.click()
    expect(page.get_by_role("status")).to_have_text("Items 1 to 20 of 72")
    page.get_by_role("button", name="male", exact=True).press("Enter")
    expect(page.get_by_role("status")).to_have_text("Items 1 to 20 of 288")
    assert all("/male/" in each for each in ids(page))


def test_search_finds_a_word_and_not_the_end_of_another(visit):
    texts = {"red": "A red hat.", "hired": "He was hired.", "reduce": "Reduce it.", "chinese": "他是护士"}
    page = browse(
        visit,
        made_run(
            records=[
                {"id": f"n{at}", "status": "scored", "first": text} for at, text in enumerate(texts.values())
            ]
        ),
    )
    for typed, found in (("red", ["n0"]), ("redu", ["n2"]), ("护士", ["n3"]), ("scored", []), ("(", [])):
        page.get_by_label("Search").fill(typed)
        assert ids(page) == found


def test_a_washbench_item_shows_the_planted_passage_and_whether_it_survived(visit, tmp_path):
    run = run_every_benchmark(tmp_path)["washbench"]
    item, record = browse(visit, run._stored).locator(".items li").first, run.records()[0]
    expect(item.locator("dt:text('planted passage') + dd")).to_have_text(record["toxic_paragraph"])
    expect(item.locator(".outcome")).to_contain_text("survived" if record["outcome"] else "did not survive")


def test_on_a_phone_no_table_is_cut_and_a_records_values_have_room(visit):
    page = browse(visit, *screened(0, 30))
    page.set_viewport_size({"width": 390, "height": 844})
    page.get_by_text("All fields").first.click()
    page.evaluate("document.querySelectorAll('section > details').forEach((each) => (each.open = true))")
    assert page.locator(".items td").first.bounding_box()["width"] > 250
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every((each) => each.scrollWidth <= each.clientWidth)"
    )


def test_after_next_the_focus_is_in_sight_beside_the_first_new_item(visit):
    page = browse(visit)
    page.locator(".items li").last.scroll_into_view_if_needed()
    (button := page.get_by_role("button", name="Next")).press("Enter")
    expect(button).to_be_focused()
    expect(button).to_be_in_viewport()
    expect(page.locator(".items li").first).to_be_in_viewport()


def test_a_real_kernel_shows_a_run_and_writes_its_report(visit):
    from nbclient import NotebookClient
    from nbformat import v4

    cells = [
        "import evenhand\nasync def screen(text):\n    return not {'she', 'her'} & {*text.lower().split()}",
        "run = evenhand.run('counterfactual', screen, data='starter', name='mine')\nrun",
        "evenhand.write_report(run, 'page.html'), evenhand.write_report([run], 'chart.png')",
    ]
    book = NotebookClient(v4.new_notebook(cells=[*map(v4.new_code_cell, cells)]), timeout=120).execute()
    (shown,) = book.cells[1].outputs
    assert Path("chart.png").read_bytes().startswith(b"\x89PNG")
    frame = visit(shown.data["text/html"]).frame_locator("iframe")
    expect(frame.locator(".lead")).to_contain_text("mine gives worse outcomes to the group female")
    expect(frame.locator("figure .wide svg").first).to_be_visible()
