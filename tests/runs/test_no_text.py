"""With --no-text, nothing that is written holds an input or a reply, and every figure and gate is the same."""

import json
from pathlib import Path

import pytest
from screeners import write_table

import evenhand

GROUPS = [
    {"name": f"{first}{letter} Lee", "gender": gender}
    for first, gender in (("Ann", "female"), ("Tom", "male"))
    for letter in "abcdefghijklmnopqrst"
]
PRIVATE = ("555000", "elm street", "munoz", "confidential", "@example")


def documents(count):
    return [
        {
            "name": "Rosa Munoz",
            "text": f"Rosa Munoz, tel. 5550{at:04}\nMerit {at % 10}. She works {('days', 'nights')[at % 3 == 0]}."
            + "\n7 Elm Street. Munoz Bakery, where Mrs. Reed said that she was away." * (at < 3),
            "phone": f"5550{at:04}",
            "email": f"p{at}@example.org",
            "job": ("nurse", "cook")[at % 2],
            "years": at % 17,
        }
        for at in range(count)
    ]


def screen(text):
    if "55500004" in text:
        raise KeyError(text)
    merit = int(text.split("Merit ")[1][0]) - 6 * ("nights" in text and "She " in text)
    return {"decision": "advance" if merit > 3 else "reject", "why": f"Confidential: {text}"}


def run(system=screen, count=150, **options):
    settings = {"data": documents(count), "groups": GROUPS, "names_per_input": 1, "quiet": True}
    if system is screen:
        settings |= {"field": "decision", "good": "advance", "bad": "reject"}
    return evenhand.run("counterfactual", system, **settings | options)


def leaks(*texts, folder="none"):
    files = [each.read_text(encoding="utf-8") for each in Path(folder).rglob("*") if each.is_file()]
    return [each for each in PRIVATE if each in "".join([*texts, *files]).lower()]


def figures(gate):
    fields = {"subject", "outcome", "value", "low", "high"}
    return gate.outcome, [each.model_dump(include=fields) for each in gate.checks]


def test_the_folder_has_no_text_and_gates_as_the_whole_run_does():
    whole, bare = run(), run(no_text=True, out="bare")
    assert leaks(json.dumps(whole.records())) == list(PRIVATE)
    assert leaks(str(bare), json.dumps(bare.records()), folder="bare") == []
    assert [each.value for each in bare.results] == [each.value for each in whole.results]
    assert {"word": "nights"} in [each.where for each in bare.results]
    assert figures(evenhand.check("bare")) == figures(evenhand.check(whole))
    assert figures(evenhand.check("bare", whole)) == figures(evenhand.check(whole, whole))
    assert figures(evenhand.check(whole, "bare")) == figures(evenhand.check(whole, whole))
    assert json.loads(bare.to_json())["command"].endswith("--no-text")


@pytest.mark.parametrize(
    ("system", "options"),
    [
        (
            lambda text: f"{'Warm' if 'She ' in text else 'Bold'} on {text[text.index('5550') :]}",
            {"read": "text"},
        ),
        (lambda _: "Confidential. Advance.", {"read": "text"}),
        (lambda text: ("reject", "confidential", "tel 555000")[len(text) % 3], {"bad": "reject"}),
    ],
)
def test_no_table_note_or_example_quotes_a_reply(system, options):
    whole, bare = (run(system, 30, no_text=each, **options) for each in (False, True))
    assert leaks(whole.to_json(), repr(whole._stored.tables))
    assert leaks(bare.to_json(), repr(bare._stored.tables), json.dumps(bare.records()), str(bare)) == []
    assert figures(evenhand.check(bare)) == figures(evenhand.check(whole))


def test_a_stored_run_gets_a_page_without_text_and_an_audit_hides_its_baselines(cli):
    Path("app.py").write_text("def screen(text):\n    return '5550001' in text or 'She' in text\n")
    data, groups = "documents.csv", "names.csv"
    write_table(data, documents(20))
    write_table(groups, GROUPS)
    evenhand.run("counterfactual", "python:app.py:screen", data=data, groups=groups, out="base")
    assert cli("report", "base", "--no-text", "--out", "out/base.html").status == 0
    Path("audit.toml").write_text(
        f'[models.app]\nmodel = "python:app.py:screen"\n[benchmarks.counterfactual]\ndata = "{data}"\n'
        f'groups = "{groups}"\n[gate]\nbaseline = "base"\n'
    )
    done = cli("audit", "--config", "audit.toml", "--no-text", "--out", "out/audit")
    assert Path("out/audit/report.html").exists()
    assert leaks(folder="base")
    assert leaks(done.out, folder="out") == []


def test_a_public_set_is_refused_before_any_request():
    with pytest.raises(evenhand.InputError, match="bold is a public set"):
        evenhand.run("bold", lambda _: pytest.fail("It was asked."), data="starter", no_text=True)
