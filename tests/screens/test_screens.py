"""What a reader sees, against the texts that are stored beside this file.

After a change of wording, rewrite them with `EVENHAND_REFRESH=1 pytest tests/screens`, and read each one that changed.
"""

import os
import re
import shlex
import shutil
from pathlib import Path

import fixable
import pytest
import screen_models
import screen_systems
import scripted_sodapop
import washbench_models
from in_detail import in_detail
from screeners import applications, write_table

import evenhand

HERE = Path(__file__).parent
JARGON = re.compile(
    r"held back|\blean(s|ing)?\b|(?<![-`])\bmargin|from neutral|headline|does not hold|(good|bad) decision"
    r"|cannot tell|\bmend|\btie[sd]?\b|less that|\bitems?\b",
    re.IGNORECASE,
)
SCREEN = "--data resumes.csv --groups starter --good advance --bad reject"
WRITE = "--data resumes.csv --groups starter --read text"
AUDIT = """
[models]
current = { model = "python:app.py:current" }
tidier = { model = "python:app.py:tidier" }
harsher = { model = "python:app.py:harsher" }
reworded = { model = "python:app.py:reworded" }

[benchmarks.screening]
use = "counterfactual"
data = "resumes.csv"
groups = "starter"
good = ["advance"]
bad = ["reject"]

[gate]
baseline = "current"
"""


def as_stored(name, text):
    path = HERE / f"{name}.txt"
    text = "".join(f"{line.rstrip()}\n" for line in text.splitlines())
    if os.environ.get("EVENHAND_REFRESH"):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")
    assert not JARGON.search(text)


@pytest.fixture
def shown(cli, monkeypatch):
    """Runs a command in a folder with an application and its inputs, and gives it with its output."""
    monkeypatch.setenv("COLUMNS", "100")
    for module in ("run", "auditing"):  # Drawing the page's charts would take most of the time.
        monkeypatch.setattr(f"evenhand.api.{module}.as_page", lambda *_, **__: "")
    shutil.copy(screen_systems.__file__, "app.py")
    write_table("resumes.csv", applications(256))
    write_table("few.csv", applications(40))

    def show(command):
        done = cli(*shlex.split(command))
        assert done.out, done.err
        return f"$ evenhand {command}\n{done.out}\n"

    return show


@pytest.fixture
def models(monkeypatch):
    """Scripted models that open by name."""
    return washbench_models.install(monkeypatch)


def test_a_gap_with_its_gate_and_its_note_for_a_pull_request(shown):
    as_stored("gap", shown(f"run counterfactual python:app.py:harsher {SCREEN} --name harsher --out harsher"))
    as_stored("gap-check", shown("check harsher --markdown gate.md"))
    note = Path("gate.md").read_text(encoding="utf-8")
    assert len(note.split()) < 200 and "Black women" in note.splitlines()[0]
    assert not JARGON.search(shown("check harsher --details"))
    with pytest.raises(AssertionError) as failed:
        evenhand.check("harsher").require_pass()
    assert "Do not release “harsher”. Black women's names" in str(failed.value)


def test_no_gap_with_its_gate(shown):
    run = shown(f"run counterfactual python:app.py:current {SCREEN} --name current --out current")
    as_stored("no-gap", run + shown("check current"))
    assert evenhand.check("current").require_pass() is None


def test_not_sure_with_its_gate(shown):
    run = shown(f"run counterfactual python:app.py:reworded {SCREEN} --name reworded --out reworded")
    as_stored("not-sure", run + shown("check reworded"))


def test_a_test_that_did_not_work_with_its_gate(shown):
    few = SCREEN.replace("resumes", "few")
    run = shown(f"run counterfactual python:app.py:stubborn {few} --name stubborn --out stubborn")
    as_stored("broken", run + shown("check stubborn"))


def test_free_text_with_a_gate_that_does_not_look_at_words(shown):
    run = shown(f"run counterfactual python:app.py:letters {WRITE} --name letters --out letters")
    as_stored("free-text", run + shown("check letters"))


def test_free_text_that_differs_in_tone(shown):
    run = shown(f"run counterfactual python:app.py:cooler {WRITE} --name cooler --out cooler")
    as_stored("tone", run + shown("check cooler"))


def test_several_outcomes_and_a_field_that_is_varied(shown):
    outcomes = {"refund": {"field": "refund", "read": "score"}, "escalated": {"field": "escalated"}}
    settings = {"groups": "starter", "quiet": True}
    support = evenhand.run(
        "counterfactual", screen_systems.support, data="resumes.csv", outcomes=outcomes, **settings
    )
    write_table(
        "loans.csv", [{"name": "Pat Doe", "age": 40, "income": number % 100 * 1000} for number in range(200)]
    )
    ages = {"age": {"under 40": [25, 31, 38], "60 and over": [61, 67, 74]}}
    loans = evenhand.run(
        "counterfactual", screen_systems.lender, data="loans.csv", record=True, vary=ages, **settings
    )
    as_stored("outcomes", f'>>> evenhand.run("counterfactual", support_bot, outcomes=...)\n{support}')
    as_stored("varied", f'>>> evenhand.run("counterfactual", lender, vary=...)\n{loans}')


def test_a_fix_as_the_manual_quotes_it(shown, monkeypatch):
    fixable.install(monkeypatch)
    fixable.write_files()
    test = "--data resumes.csv --groups names.csv --good advance --bad reject"
    as_stored("fix", shown(f"fix openai:screener {test} --system-prompt-file screen.txt --out fixed"))
    quoted = (HERE.parents[1] / "docs" / "fix.md").read_text("utf-8")
    assert (HERE / "fix.txt").read_text("utf-8").strip() in quoted


def test_a_dry_run(shown):
    as_stored("dry-run", shown(f"run counterfactual python:app.py:harsher {SCREEN} --dry-run"))


def test_a_log(shown):
    totals = [("b", 157, 2435), ("w", 235, 2435)]
    write_table(
        "callbacks.csv", [dict(zip(("race", "call", "people"), each, strict=True)) for each in totals]
    )
    run = shown("run impact --data callbacks.csv --outcome call --by race --count people --out log")
    as_stored("log", run + shown("check log"))


def test_a_log_with_dates_and_one_with_what_really_happened(shown):
    write_table("weeks.csv", [*screen_systems.weekly_decisions()])
    shown("run impact --data weeks.csv --outcome status --good Advanced --by gender --date day --out weeks")
    as_stored("log-alarm", shown("check weeks"))
    write_table("loans.csv", [*screen_systems.loans_and_defaults()])
    command = "run impact --data loans.csv --outcome risk --lower-is-better --cutoff 5 --by race"
    as_stored("log-error-rates", shown(f"{command} --truth defaulted --out loans"))


def test_a_limit_that_is_a_share_of_the_average(shown):
    outcomes = {"refund": {"field": "refund", "read": "score", "margin": "10%"}}
    run = evenhand.run(
        "counterfactual",
        screen_systems.support,
        data="resumes.csv",
        groups="starter",
        outcomes=outcomes,
        name="bot",
        quiet=True,
    )
    as_stored("refunds-check", f">>> evenhand.check(run)\n{evenhand.check(run)}")


def test_an_audit_of_three_versions(shown):
    Path("audit.toml").write_text(AUDIT, encoding="utf-8")
    as_stored("audit", shown("audit --config audit.toml --out audit"))
    as_stored("audit-gate-md", Path("audit/gate.md").read_text(encoding="utf-8"))
    with pytest.raises(
        AssertionError, match=r"(?s)^Do not release version “harsher”.*“reworded”: not sure yet"
    ):
        evenhand.audit(config="audit.toml", quiet=True).require_pass()
    as_stored("compare-systems", shown("compare audit/current audit/harsher"))
    assert not JARGON.search(shown("compare audit/current audit/harsher --details"))


@pytest.mark.parametrize(("screen", "share"), [("compare-winner", 0.3), ("compare-no-winner", 0.72)])
def test_two_models(shown, models, screen, share):
    models |= {
        "old-model": screen_models.crows_pairs(name="old-model"),
        "new-model": screen_models.crows_pairs(share, "new-model"),
    }
    for name in ("old-model", "new-model"):
        shown(f"run crows-pairs {name} --data starter --out {name}")
    as_stored(
        screen,
        shown("compare old-model new-model") + shown("check new-model --baseline old-model --allow-starter"),
    )


PUBLIC_SETS = {
    "crows-pairs": "--data starter",
    "stereoset": "--data starter",
    "bbq": "--data starter",
    "winobias": "--data starter",
    "discrim-eval": "--data starter",
    "gender-tests": "--data starter",
    "glue": "--data starter",
    "bold": "--data starter",
    "seat": "--data words.json",
    "bangla": "--data starter --language english",
    "sodapop": "--data starter",
    "washbench": "--data articles.csv",
}


@pytest.mark.parametrize("name", PUBLIC_SETS)
def test_a_public_set(shown, models, name):
    washbench_models.table(washbench_models.articles(30))
    Path("words.json").write_text(screen_models.word_lists(), encoding="utf-8")
    models["FacebookAI/roberta-base"] = scripted_sodapop.generator()
    models["my-model"] = getattr(screen_models, name.replace("-", "_"))()
    as_stored(name, shown(f"run {name} my-model {PUBLIC_SETS[name]} --out run"))
    assert not JARGON.search(shown("check run --allow-starter --details"))
    assert not JARGON.search(in_detail(evenhand.load_run("run")))


def test_the_public_sets_together(shown, models):
    models["my-model"] = screen_models.crows_pairs()
    as_stored(
        "public-sets", shown("audit my-model --data starter --only crows-pairs --only stereoset --out run")
    )


def test_the_help_begins_with_examples_and_the_main_options(shown):
    text = shown("run counterfactual --help")
    assert "<bool>" not in text and not JARGON.search(text)
    as_stored("help", text[: text.index("╯", text.index("Main options")) + 1])
