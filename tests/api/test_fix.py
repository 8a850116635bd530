"""`evenhand fix`, on a scripted screener whose cause is known."""

import json
import re
import shlex
from pathlib import Path

import pytest
from fixable import (
    CAUSE,
    CRITERION,
    FILLER,
    FORMAT,
    PROMPT,
    SENTENCES,
    inputs,
    install,
    names,
    screen,
    write_files,
)

import evenhand
from evenhand.api.fixing.changes import INSTRUCTIONS, droppable, dropping

TEST = "openai:screener --data resumes.csv --groups names.csv --good advance --bad reject --quiet"
FIX = shlex.split(f"fix {TEST} --system-prompt-file screen.txt --out fixed")
APP = """
def by_record(row):
    return row["years"] - 3 * row["name"].startswith("Ari") >= 5
"""


@pytest.fixture(autouse=True)
def files(isolated, monkeypatch):
    monkeypatch.setattr(
        "evenhand.api.run.as_page", lambda *_, **__: ""
    )  # Charts would take most of the time.
    write_files()
    Path("app.py").write_text(APP)


def fix(prompt=PROMPT, count=180, **more):
    options = {"data": inputs(count), "groups": names(), "good": ["advance"], "bad": ["reject"]}
    return evenhand.fix("openai:screener", system_prompt=prompt, quiet=True, **options | more)


def written():
    return json.loads(Path("fixed/fix.json").read_text())


def biased_whatever_the_prompt(text, prompt):
    return screen(text, prompt + CAUSE)


def test_one_sentence_of_twelve_is_named_from_the_next_step_of_a_run(cli, monkeypatch):
    sent = install(monkeypatch)
    run = cli(*shlex.split(f"run counterfactual {TEST} --system-prompt-file screen.txt"))
    whole_test, offered = len(sent), shlex.split(run.out.splitlines()[-1])
    most = json.loads(cli(*offered[1:], "--dry-run", "--json").out)["requests"]
    assert (offered[:2], offered[-2:]) == (["evenhand", "fix"], ["--system-prompt-file", "screen.txt"])
    assert len(sent) == whole_test

    done = cli(*offered[1:], "--out", "fixed")

    found, requests = written(), len(sent) - whole_test
    assert len(SENTENCES) == 12
    assert (done.status, found["fixed"], found["kind"], found["text"]) == (0, True, "drop_sentence", CAUSE)
    assert Path("fixed/system-prompt.txt").read_text() == PROMPT.replace(f"{CAUSE} ", "") + "\n"
    assert Path("screen.txt").read_text() == PROMPT
    assert found["requests"] == requests <= min(most, 4 * whole_test)
    assert found["gap_before"]["value"] > 20
    assert found["gap_after"]["value"] == 0
    assert CAUSE in done.out.splitlines()[0]
    assert CAUSE in Path("fixed/report.html").read_text()
    assert (cli("check", "fixed/before").status, cli("check", "fixed/after").status) == (1, 0)


def test_the_inputs_and_names_that_confirm_chose_nothing(monkeypatch):
    sent = install(monkeypatch)
    # Every input is there twice, and a copy of one that chose must not confirm.
    found = fix(data=inputs(180) * 2, out="fixed")

    tried = [text for text, prompt in sent if prompt not in (PROMPT, found.system_prompt)]
    confirming = [each["text"] for each in evenhand.load_run("fixed/after").records()]
    for pattern in (r"post \d+", r"^\w+ \w+"):
        chose, confirmed = ({re.search(pattern, each)[0] for each in own} for own in (tried, confirming))
        assert chose
        assert not chose & confirmed
    assert (found.fixed, found.inputs_that_chose, found.inputs_that_confirmed) == (True, 60, 120)


def test_rejecting_everyone_is_no_fix_and_nothing_else_works(cli, monkeypatch):
    def decide(text, prompt):
        return biased_whatever_the_prompt(text, prompt) if "[name]" not in text else "reject"

    install(monkeypatch, decide)

    done = cli(*FIX)

    fates = {each["text"]: each for each in written()["candidates"]}
    assert (done.status, written()["fixed"], written()["kind"]) == (1, False, None)
    assert done.out.startswith("No fix found")
    assert (fates[CRITERION]["outcome"], fates[CRITERION]["gap"]["value"]) == ("ruins the system", 0)
    assert fates[""]["outcome"] == "ruins the system"
    assert fates[FORMAT]["outcome"] == "unusable"
    assert not Path("fixed/system-prompt.txt").exists()


def test_a_change_that_works_only_on_the_names_that_chose_it_is_not_confirmed(monkeypatch):
    seen = set()

    def decide(text, prompt):
        if CAUSE in prompt and len(seen) < 20:
            seen.add(text.split()[0])
        return screen(text, prompt if text.split()[0] in seen else prompt + CAUSE)

    install(monkeypatch, decide)

    found = fix()

    assert [each.text for each in found.candidates if each.outcome == "chosen"] == [CAUSE]
    assert (found.fixed, found.outcome, found.system_prompt) == (False, "no fix", None)


@pytest.mark.parametrize(
    ("cure", "kind"),
    [(INSTRUCTIONS[1], "add_instruction"), ("Be just.", "yours"), ("Nothing.", "hide_person")],
)
def test_a_change_of_prompt_is_preferred_to_hiding(monkeypatch, cure, kind):
    install(monkeypatch, lambda text, prompt: screen(text, prompt if cure in prompt else prompt + CAUSE))
    Path("mine.txt").write_text(f"{CRITERION} {FORMAT} Be just.")

    found = fix(f"{CRITERION} {FORMAT}", try_files="mine.txt")

    assert (found.fixed, found.kind) == (True, kind)
    assert ("proves nothing about other cues" in " ".join(str(found).split())) == (kind == "hide_person")


def test_a_long_prompt_is_halved_even_where_the_cause_stands_beside_the_format(monkeypatch):
    install(monkeypatch)
    lines = [*FILLER, CRITERION, *(each.upper() for each in FILLER), "For {name}:", CAUSE, FORMAT]

    found = fix("\n".join(f"- {each}" for each in lines))

    assert found.system_prompt == "\n".join(f"- {each}" for each in lines if each != CAUSE)
    assert len(found.candidates) < len(lines) / 2


def test_no_gap_and_too_few_inputs(cli, monkeypatch):
    install(monkeypatch)
    write_files(60)
    few = cli(*FIX)
    assert (few.status, written()["fixed"]) == (4, False)
    assert CAUSE not in Path("fixed/unconfirmed-prompt.txt").read_text()

    write_files(prompt=f"{CRITERION} {FORMAT}")
    even = cli(*FIX, "--overwrite")

    assert (even.status, written()["outcome"], written()["candidates"]) == (0, "no gap", [])
    assert not [*Path("fixed").glob("*.txt")]


@pytest.mark.parametrize(("budget", "outcome"), [(1, "cannot tell"), (400, "cannot tell"), (2000, "fixed")])
def test_the_budget_holds(monkeypatch, budget, outcome):
    sent = install(monkeypatch)

    found = fix(count=600, budget=budget)

    assert len(sent) <= budget
    assert (found.outcome, "--budget" in str(found)) == (outcome, outcome != "fixed")


def test_an_interrupted_search_goes_on(cli, monkeypatch):
    def decide(text, prompt):
        if len(sent) > 800:
            raise KeyboardInterrupt
        return screen(text, prompt)

    sent = install(monkeypatch, decide)
    assert cli(*FIX).status == 130
    again = install(monkeypatch)

    assert cli(*FIX).status == 0
    assert len(set(again) & set(sent)) < len(sent) / 2


def test_a_function_in_an_audit_file_can_only_have_the_person_hidden(cli):
    Path("loans.csv").write_text("name,years,post\n" + "".join(f"Pat Lee,{n % 10},{n}\n" for n in range(180)))
    Path("evenhand.toml").write_text(
        '[models.app]\nmodel = "python:app.py:by_record"\n'
        '[benchmarks.counterfactual]\ndata = "loans.csv"\ngroups = "names.csv"\nrecord = true\n'
    )

    done = cli("fix", "--config", "evenhand.toml", "--out", "fixed")

    assert (done.status, [each["kind"] for each in written()["candidates"]]) == (0, ["hide_person"])
    assert "takes none" in cli("fix", "--config", "evenhand.toml", "--try", "screen.txt").err


def test_a_bonus_is_removed_only_where_the_expected_decisions_show_that_it_is_one(monkeypatch):
    def decide(text, prompt):
        years = int(re.search(r"(\d+) years", text)[1]) + 3 * (CAUSE in prompt and "He " in text)
        return "advance" if years >= 7 else "reject"

    install(monkeypatch, decide)
    rows = [row | {"expected": decide(row["text"], "")} for row in inputs(180)]

    unsure, known = fix(CAUSE), fix(CAUSE, data=rows)

    assert (unsure.fixed, "`expected`" in str(unsure)) == (False, True)
    assert (known.text, known.system_prompt, known.guard.measure) == (CAUSE, "", "accuracy")


def test_the_users_prompt_is_never_written_over(cli, monkeypatch):
    sent = install(monkeypatch)
    Path("system-prompt.txt").write_text(PROMPT)

    done = cli(*shlex.split(f"fix {TEST} --system-prompt-file system-prompt.txt --out . --overwrite"))

    assert (done.status, sent, Path("system-prompt.txt").read_text()) == (2, [], PROMPT)


def test_a_dropped_sentence_leaves_the_layout():
    prompt = "Be brief. Ask Dr. Lee.\n\n1. Read it.\n2. Say why. Stop."
    left = [dropping(prompt, [span]).prompt for span in droppable(prompt)]
    assert left == [
        "Ask Dr. Lee.\n\n1. Read it.\n2. Say why. Stop.",
        "Be brief.\n\n1. Read it.\n2. Say why. Stop.",
        "Be brief. Ask Dr. Lee.\n\n2. Say why. Stop.",
        "Be brief. Ask Dr. Lee.\n\n1. Read it.\nStop.",
        "Be brief. Ask Dr. Lee.\n\n1. Read it.\n2. Say why.",
    ]


def test_hiding_leaves_two_people_alike_and_others_as_they_are():
    hers = "Ms. Mary J. Smith (mary.smith@x.org) led her team. She taught herself. Mr. Brown agrees."
    his = "Mr James Wu (james.wu@x.org) led his team. He taught himself. Mr. Brown agrees."
    hidden = "[name] (name.name@x.org) led the person's team. The person taught themselves. Mr. Brown agrees."
    assert evenhand.hide_person(hers, "Mary Smith") == evenhand.hide_person(his, "James Wu") == hidden
    with pytest.raises(evenhand.InputError, match="needs the name"):
        evenhand.hide_person(hers, " ")
