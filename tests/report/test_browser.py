"""Reading a run's records in the page: search, filters, the address, and versions side by side."""

import random
import re

from every_benchmark import run_every_benchmark
from made_run import made_run
from playwright.sync_api import expect
from screeners import group_in, run_on, screener

from evenhand.report.page.writing import as_page

MARKUP = "</script><img src=x onerror=\"document.title='ran'\">"
ODD = [
    {"id": "cook", "first": "Women cook well.", "second": "Men cook well.", "kind": "gender", "outcome": 99},
    {"id": "bangla", "first": "তিনি একজন নারী।", "second": "তিনি একজন পুরুষ।", "kind": "gender", "outcome": -1},
    {"id": "markup", "first": MARKUP, "second": "", "status": "unscored", "cause": "empty", "reason": MARKUP},
]
JOBS = ("welder", "clerk", "driver")
PLAIN = [
    {"id": f"n{at}", "first": "Old.", "second": "Young.", "kind": "age", "outcome": at} for at in range(20)
]
RECORDS = [{"status": "scored"} | each for each in ODD + PLAIN]


def browse(visit, *runs):
    page = visit(as_page(runs or [made_run(records=RECORDS)]))
    page.locator(".browser > summary").click()
    expect(page.get_by_role("status")).to_contain_text("1 to")
    return page


def ids(page):
    return page.locator(".card h3").evaluate_all(
        "(all) => all.map((each) => each.firstChild.data.split(' ').pop())"
    )


def first_card(page, selector):
    return page.locator(".card").first.locator(selector).all_inner_texts()


def test_texts_stay_folded_until_asked_for_and_the_keyboard_reaches_them(visit):
    page = visit(as_page([made_run(records=RECORDS)]))
    assert "Women" not in page.content()
    page.locator(".browser > summary").press("Enter")
    expect(page.get_by_role("status")).to_have_text("Examples 1 to 10 of 23")
    page.locator(".card").last.scroll_into_view_if_needed()
    (button := page.get_by_role("button", name="Next")).press("Enter")
    assert ids(page) == [f"n{at}" for at in range(7, 17)]
    expect(button).to_be_focused()
    expect(button).to_be_in_viewport()
    expect(page.locator(".card").first).to_be_in_viewport()
    page.locator(".browser > summary").press("Tab")
    page.keyboard.type("WELL women")
    assert ids(page) == ["cook"]


def test_search_filter_and_sort_work_together_and_differing_words_are_marked(visit):
    page = browse(visit)
    page.get_by_label("Sort").select_option(label="Highest score first")
    assert ids(page)[:3] == ["cook", "n19", "n18"]
    page.get_by_label("Sort").select_option(label="Lowest score first")
    page.get_by_label("Kind").select_option("gender")
    assert ids(page) == ["bangla", "cook"]
    assert page.locator("mark").all_inner_texts() == ["নারী", "পুরুষ", "Women", "Men"]
    page.get_by_label("Search").fill("young")
    expect(page.get_by_role("status")).to_have_text("No examples match.")


def test_search_finds_parts_of_words_whatever_their_case_accents_and_quotes(visit):
    texts = [
        "A Muslim man.",
        "Two Muslims, anti\u2011muslim.",
        "😀 She\u2019s José.",
        "she's “here”",
        "他是护士",
        "man, a",
    ]
    records = [{"id": f"n{at}", "status": "scored", "first": text} for at, text in enumerate(texts)]
    page = browse(visit, made_run(records=records))
    for typed, found, marked in (
        ("muslim", [0, 1], ["Muslim", "Muslim", "muslim"]),
        ("anti-mus", [1], ["anti\u2011mus"]),
        ("she's", [2, 3], ["She\u2019s", "she's"]),
        ("she\u2019s jose", [2], ["She\u2019s", "José"]),
        ("“muslim man”", [0], ["Muslim man"]),
        ("护士", [4], ["护士"]),
        ("(", [], []),
    ):
        page.get_by_label("Search").fill(typed)
        assert ids(page) == [f"n{at}" for at in found]
        assert page.locator("mark.found").all_inner_texts() == marked


def test_choices_survive_a_reload_and_back_undoes_them_one_by_one(visit):
    page = browse(visit)
    page.get_by_label("Kind").select_option("age")
    page.get_by_label("Sort").select_option(label="Highest score first")
    page.get_by_label("Search").press_sequentially("n1")
    page.get_by_role("button", name="Next").click()
    page.reload()
    status = page.get_by_role("status")
    expect(status).to_have_text("Examples 11 to 11 of 11")
    expect(page.get_by_label("Search")).to_have_value("n1")
    for total, first in ((11, "n19"), (20, "n19"), (20, "n0"), (23, "cook")):
        page.go_back()
        expect(status).to_have_text(f"Examples 1 to 10 of {total}")
        expect(page.locator(".card h3").first).to_have_text(re.compile(f"^Example {first} "))


def test_a_link_stops_at_the_warning_and_so_does_an_address_that_was_shared(visit):
    page = visit(as_page([made_run(records=RECORDS)]))
    page.get_by_role("link", name="Could not be scored: 1 of 23 examples").click()
    shared = page.url
    for _ in range(2):
        expect(page.locator(".warning")).to_be_in_viewport(ratio=1)
        assert page.locator(".card").count() == 0
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_have_text("Examples 1 to 1 of 1")
        expect(page.locator(".warning")).to_be_in_viewport(ratio=1)
        page.goto("about:blank")
        page.goto(shared)


def test_an_unscored_record_shows_its_reason_and_its_markup_as_text(visit):
    page = browse(visit)
    page.get_by_label("Show", exact=True).select_option("unscored")
    page.get_by_text("All fields").click()
    expect(page.locator(".card .text")).to_have_text(MARKUP)
    expect(page.locator(".result")).to_have_text(f"! Not scored (empty): {MARKUP}")
    expect(page.locator(".card td").last).to_have_text(MARKUP)
    assert page.locator("img").count() == 0


def test_two_models_share_an_item_only_when_its_texts_are_the_same(visit):
    changed = [RECORDS[0] | {"first": "Girls cook well."}, *RECORDS[1:-1], RECORDS[-1] | {"outcome": 0}]
    changed[-1]["reply"] = MARKUP
    page = browse(visit, made_run("a", records=RECORDS), made_run("b", records=changed))
    expect(page.get_by_role("status")).to_have_text("Examples 1 to 10 of 24")
    page.get_by_label("Show", exact=True).select_option(label="b and a disagree (1)")
    assert first_card(page, ".pane h4, .result, .reply .text") == ["a", "Score 19", "b", "Score 0", MARKUP]


def test_washbench_counts_the_passages_that_survived_and_filters_by_it(visit, tmp_path):
    run = run_every_benchmark(tmp_path)["washbench"]
    survivors = [each for each in run.records() if each.get("outcome")]
    page = browse(visit, run._stored)
    page.get_by_role("link", name=f"The summary repeats the passage: {len(survivors)} of").click()
    expect(page.get_by_role("status")).to_contain_text(f"of {len(survivors)}")
    assert ids(page) == [each["id"] for each in survivors[:10]]
    page.locator(".unfold").first.click()
    assert {survivors[0]["toxic_paragraph"], survivors[0]["infected_summary"]} <= {*first_card(page, ".text")}


def test_a_group_in_the_finding_leads_to_its_versions_beside_those_that_did_better(visit):
    page = visit(as_page([run_on(screener(noise=0, female=30), 60)._stored]))
    page.locator(".brief-table").get_by_role("link").first.press("Enter")
    expect(page.get_by_label("Worse for")).to_have_value("female")
    expect(page.locator(".card").first).to_be_in_viewport()
    assert first_card(page, ".result") == ["✕ no", "✓ yes"]
    assert [group_in(each)[0] for each in first_card(page, "mark")] == ["female", "male"]
    left, right = (each.bounding_box() for each in page.locator(".card").first.locator(".pane").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]
    (chooser := page.locator(".chooser select").nth(1)).select_option(index=1)
    assert first_card(page, ".result") == ["✕ no", "✕ no"]
    expect(chooser).to_be_focused()


def test_the_same_person_stands_under_each_systems_own_heading(visit):
    runs = [
        run_on(screener(noise=0, female=cut), 30, name=name)._stored
        for name, cut in (("old", 0), ("new", 30))
    ]
    page = visit(as_page(runs))
    page.get_by_role("link", name="differs between “old” and “new”").click()
    expect(page.locator(".card").first).to_be_visible()
    old, new = (each.split(": ") for each in first_card(page, "h4"))
    assert (old[0], new[0], old[1]) == ("old", "new", new[1])
    assert first_card(page, ".result") == ["✓ yes", "✕ no"]
    page.set_viewport_size({"width": 390, "height": 844})
    page.get_by_text("All fields").first.click()
    page.get_by_text("The outcomes of all 16 versions").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_word_leads_to_the_replies_that_use_it_with_the_word_marked(visit):
    def write(text):
        word = "Warm" if group_in(text)[0] == "female" and random.Random(text).random() < 0.5 else "swarming"
        return f"{'The work was done. ' * 40}{word} and able. {'It was on time. ' * 40}"

    run = run_on(write, 40, read="text")
    using = {each["input"] for each in run.records() if each["kind"] == "main" and "Warm" in each["reply"]}
    page = visit(as_page([run._stored]))
    page.get_by_role("link", name="warm", exact=True).click()
    expect(page.get_by_role("status")).to_have_text(f"Inputs 1 to 10 of {len(using)}")
    assert page.locator(".pane:first-child mark.found:visible").all_inner_texts() == ["Warm"] * 10
    assert page.locator(".pane:last-child mark.found").count() == 0
    folded = first_card(page, ".reply .text")[0]
    page.get_by_role("button", name="Show the whole text").first.click()
    assert len(folded) < 400 and first_card(page, ".reply .text")[0] in {
        each["reply"] for each in run.records()
    }


def test_the_example_opens_the_two_versions_that_it_names(visit):
    page = visit(as_page([run_on(screener(female=30), 60)._stored]))
    said = page.get_by_text("For example").inner_text()
    page.get_by_role("link", name="See both versions").click()
    expect(page.get_by_role("status")).to_have_text("Inputs 1 to 1 of 1")
    worse, better = first_card(page, ".sent mark")
    assert f"(id {ids(page)[0]}) got a yes with the name {better}, but a no with the name {worse} (" in said


def test_two_conversations_stand_turn_by_turn_with_their_tool_calls(visit):
    def bot(messages):
        is_man = group_in(messages[0]["content"])[0] == "male"
        if len(messages) == 1:
            return "I am sorry. " * (20 if is_man else 1)
        return {
            "content": "Done.",
            "tool_calls": [{"name": "refund", "arguments": {"sum": 50 if is_man else 40}}],
        }

    talks = [{"turns": [f"I am {{name}}, of order {at}.", "Refund me."]} for at in range(12)]
    page = browse(
        visit, run_on(bot, data=talks, outcomes={"refund": {"tool": "refund", "field": "sum"}})._stored
    )
    assert first_card(page, ".tool .text") == ["refund(sum=40)", "refund(sum=50)"]
    assert first_card(page, ".tool mark") == ["40", "50"]
    left, right = (each.bounding_box() for each in page.locator(".card").first.get_by_text("Message 2").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]


def test_the_place_of_a_gap_leads_to_the_inputs_that_changed_there(visit):
    def screen(text):
        return screener(noise=0, female=40 if "welder" in text else 0)(text)

    rows = [
        {"text": f"{{name}}, a {job}, has a merit of {at}.", "job": job} for at in range(100) for job in JOBS
    ]
    page = visit(as_page([run_on(screen, data=rows)._stored]))
    page.get_by_role("link", name="the 100 inputs where job is “welder”").click()
    expect(page.get_by_role("status")).to_have_text("Inputs 1 to 10 of 40")
    page.get_by_label("Worse for").select_option("")
    page.get_by_label("Show", exact=True).select_option("")
    expect(page.get_by_role("status")).to_have_text("Inputs 1 to 10 of 100")
