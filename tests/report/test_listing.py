"""Which inputs the page lists as changed, and which it keeps when it is full."""

import json
import zlib
from base64 import b64decode

from screeners import group_in, run_on, screener

from evenhand.report import lineup
from evenhand.report.page.browsing import packing
from evenhand.report.page.chapters import chapters_of

MERITS = [(number * 37) % 100 for number in range(40)]
PENALISED = sum(50 < merit <= 80 for merit in MERITS)
"""The inputs that a penalty of 30 turns from a yes into a no."""


def chapter_of(*runs):
    (chapter,) = chapters_of(lineup.by_benchmark([each._stored for each in runs]), with_items=True)
    return chapter


def ways(chapter):
    return [text for text, _ in chapter.ways_in()]


def cards(chapter):
    return [json.loads(line) for line in zlib.decompress(b64decode(chapter.packed.content)).splitlines()]


def first_pair(chapter, **facets):
    for _, card, views in cards(chapter):
        for view in views:
            if all(value in view["facets"].get(key, ()) for key, value in facets.items()):
                return [card["panes"][at] for at in view["panes"]]
    return None


def test_changes_are_counted_in_inputs_and_leave_out_the_repeats():
    old, new = (run_on(screener(noise=0, female=cut), 40, name=f"v{cut}") for cut in (0, 30))
    for record in old._stored.records["counterfactual"]:
        if record["kind"] != "main":
            record["outcome"] = 1 - record["outcome"]
    chapter = chapter_of(old, new)
    assert ways(chapter) == [f"The outcome differs between “v0” and “v30”: {PENALISED} of 40 inputs"]
    assert list(chapter.listing.choices("show").values())[1:] == [
        "The outcome changed when only the name was swapped, in v0 (0)",
        f"The outcome changed when only the name was swapped, in v30 ({PENALISED})",
    ]


def test_a_full_page_keeps_whole_inputs_and_first_those_that_changed(monkeypatch):
    monkeypatch.setattr(packing, "MOST_RECORDS", 8 * PENALISED)
    kept = cards(chapter_of(run_on(screener(noise=0, female=30), 40)))
    assert sorted(MERITS[at] for at, _, _ in kept) == sorted(each for each in MERITS if 50 < each <= 80)
    assert {len(card["panes"]) for _, card, _ in kept} == {8}


def test_each_outcome_has_its_own_worse_side_and_a_varied_field_its_own_versions():
    def decide(row):
        return {"ok": row["age"] < 60, "rate": 7.5 if group_in(row["name"])[0] == "male" else 5}

    options = {
        "data": [{"name": "Pat Lee", "age": 30, "income": at} for at in range(12)],
        "vary": {"age": {"young": [25, 31], "old": [61, 67]}},
        "outcomes": {
            "ok": {"field": "ok"},
            "rate": {"field": "rate", "read": "score", "lower_is_better": True},
        },
    }
    chapter = chapter_of(
        run_on(lambda row: decide({**row, "name": _known(row["name"])}), record=True, **options)
    )
    assert ways(chapter) == ["An outcome changed when only one detail was swapped: 12 of 12 inputs"]
    dearer, cheaper = first_pair(chapter, outcome="rate")
    assert (dearer["results"][1][0], cheaper["results"][1][0]) == ("rate: 7.5", "rate: 5")
    old, young = first_pair(chapter, changed="age")
    assert (old["results"][0], young["results"][0]) == (["ok: no", "bad"], ["ok: yes", "good"])
    assert old["person"] in ("age 61", "age 67")
    assert first_pair(chapter, group="female", outcome="ok") is first_pair(chapter, group="young") is None


def _known(name):
    return "Jake Becker" if name == "Pat Lee" else name
