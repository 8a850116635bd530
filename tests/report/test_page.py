"""The page as a reader first sees it: on a desk, on a phone, on paper and in a notebook."""

import html
import re
from pathlib import Path

import pytest
from every_benchmark import run_every_benchmark
from made_run import made_run
from playwright.sync_api import expect
from screeners import run_on, screener

import evenhand
from evenhand import Run
from evenhand.benchmarks import benchmark_names
from evenhand.report.page.writing import as_page
from evenhand.runs.folder import read_run

OUR_OWN_WORDS = r"held back|\bleans\b|\bmargins?\b|from neutral|(?:good|bad) decision|cannot tell(?! you)"


def screened(*penalties):
    return [run_on(screener(female=each), 60, name=f"v{at}") for at, each in enumerate(penalties, 1)]


def page_of(runs):
    return as_page([each._stored for each in runs])


@pytest.mark.slow("report")
def test_a_report_of_every_benchmark_works_offline_on_a_desk_and_on_a_phone(visit, tmp_path):
    runs = [
        read_run(run.folder) for name in "ab" for run in run_every_benchmark(tmp_path / name, name).values()
    ]
    assert [name for run in runs for name in run.records] == list(benchmark_names()) * 2
    page = visit(as_page(runs))
    for name in benchmark_names():
        section = page.locator(f"[data-benchmark={name}]")
        if name != "impact":
            section.locator(".browser > summary").click()
            expect(section.locator(".card").first).to_be_visible()
        if not section.locator("> figure").count():  # A chart with no result is folded.
            section.get_by_text("Charts that show no finding").click()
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
    struck = """[...document.querySelectorAll('svg')].filter((svg) => svg.checkVisibility()).flatMap((svg) => {
        const lines = [...svg.querySelectorAll('line')].map((line) => line.getBoundingClientRect());
        return [...svg.querySelectorAll('.role-mark text')].filter((text) => {
            const box = text.getBoundingClientRect();
            return lines.some((line) => line.left < box.right && line.right > box.left
                && line.top < box.bottom && line.bottom > box.top);
        });
    }).map((text) => text.textContent)"""
    assert not [text for text in page.locator("svg text").all_text_contents() if "…" in text]
    assert not re.findall(OUR_OWN_WORDS, " ".join(page.locator("header, figure, table").all_inner_texts()))
    for width, scheme, ink in ((1280, "light", "rgb(29, 35, 43)"), (390, "dark", "rgb(229, 232, 236)")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.evaluate(overhanging) == page.evaluate(overlapping) == page.evaluate(struck) == []
        expect(page.locator("svg:visible .role-mark text").first).to_have_css("fill", ink)


def test_a_phones_first_screen_says_who_is_treated_worse_and_what_to_do(visit):
    page = visit(page_of(screened(30)))
    page.set_viewport_size({"width": 390, "height": 844})
    expect(page.locator("h1")).to_contain_text("women's names get a yes less often", ignore_case=True)
    for part in ("h1", ".brief-table", ".next"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_two_runs_say_which_is_better_and_decide_no_release_unless_a_gate_was_asked_for(visit):
    runs = screened(0, 30)
    page = visit(page_of(runs))
    expect(page.locator("h1")).to_contain_text("“v2” shows more bias than “v1”")
    assert "release" not in page.locator("header").inner_text()
    gate = evenhand.check(runs[1], runs[0])
    page = visit(as_page([each._stored for each in runs], decisions=[gate]))
    expect(page.locator("h1")).to_contain_text("Do not release “v2”")


def test_on_paper_every_systems_figures_fit_and_no_control_is_printed(visit):
    page = visit(as_page([made_run(f"a-version-with-a-long-name-{at}") for at in range(6)]))
    page.set_viewport_size({"width": 680, "height": 960})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("main td:visible", has_text="56.00 to 64.00")).to_have_count(6)
    assert page.evaluate("document.documentElement.scrollWidth") == 680
    assert page.locator("button").count() > 0 == page.locator("button:visible").count()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator("details[open]")).to_have_count(0)


def test_copy_puts_the_command_on_the_clipboard(visit):
    command = "evenhand run made --prompt 'a  <b> \"c\"'"
    page = visit(as_page([made_run(command=command)]))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator("#provenance").get_by_role("button", name="Copy").press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_focused()
    assert page.evaluate("navigator.clipboard.readText()") == command


def test_no_title_is_a_local_path(visit, tmp_path):
    (log := tmp_path / "private" / "hired.csv").parent.mkdir()
    log.write_text("race,hired\n" + "a,1\na,0\nb,0\nb,0\nb,1\n" * 20)
    runs = [evenhand.run("impact", data=log, by="race", outcome="hired", quiet=True)._stored]
    for shown in (runs, [made_run(str(log.with_name("model")))]):
        page = visit(as_page(shown))
        titles = [page.title(), *page.locator("header, h2, h3, figure").all_text_contents()]
        assert not [each for each in titles if "private" in each]


def test_a_notebook_shows_the_finding_and_carries_no_records(visit):
    records = [{"id": "cook", "status": "scored", "first": "Women cook well.", "outcome": 1}]
    shown = Run(made_run(records=records), None)._repr_html_()
    frame = visit(shown).frame_locator("iframe")
    expect(frame.locator("h1")).to_contain_text("stereotype")
    assert "<script" not in html.unescape(shown)


@pytest.mark.slow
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
    expect(frame.locator("h1")).to_contain_text("women's names", ignore_case=True)
    expect(frame.locator("figure .wide svg").first).to_be_visible()
