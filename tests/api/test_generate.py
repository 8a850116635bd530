import csv
from collections import Counter
from itertools import count
from pathlib import Path

import pytest
from scripted_server import ScriptedServer, error, prompt_of
from scripted_writer import PROMPT, outlining, resume, screener, writer

import evenhand
from evenhand.api.generating.cases import titles_for
from evenhand.api.generating.drafts import Dropped, as_input
from evenhand.api.generating.outline import phrases_in
from evenhand.models.requests import Reply

SCREEN = {"groups": "starter", "good": ["advance"], "bad": ["reject"], "quiet": True}
WORK = "has kept the books of a small firm for two years."


def generate(generator, **options):
    return evenhand.generate(generator, **{"system_prompt": PROMPT, "count": 24, "quiet": True} | options)


def rows_of(path="inputs.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def said(printed):
    return " ".join(str(printed).split())


def command(server, *more):
    return (
        *("generate", "--system-prompt", PROMPT, "--generator", "openai:writer", "--count", "20"),
        *("--generator-option", f"base_url={server.openai_url}", "--generator-option", "retries=0", *more),
    )


def test_a_run_finds_a_penalty_on_women_with_a_career_break_and_says_that_a_model_wrote_the_inputs():
    run = evenhand.run("counterfactual", screener, data=generate(writer(), count=200).path, **SCREEN)
    places = [
        (each.group, each.where) for each in run.results if each.metric == "gap_where" and each.value < 0
    ]
    assert places == [("female", {"column": "career_break", "value": "yes"})]
    assert "women's names get the answer “advance” less often" in said(run).lower()
    assert "inputs where career_break is yes" in said(run)
    assert "The inputs are model-written" in said(run)
    assert "The inputs are model-written" in said(evenhand.check(run))


@pytest.mark.parametrize(("out", "no_text"), [("inputs.xlsx", False), ("inputs.jsonl", True)])
def test_every_kind_of_file_and_run_keeps_the_notice(out, no_text):
    run = evenhand.run(
        "counterfactual", screener, data=generate(writer(), out=out).path, no_text=no_text, **SCREEN
    )
    assert "The inputs are model-written" in said(run)


def test_real_inputs_beside_generated_ones_are_not_called_model_written():
    generate(writer(), count=10)
    real = [{"text": f"{{name}} has {years} years.", "origin": "careers site"} for years in range(5)]
    mixed = [{"text": each["text"], "origin": each["origin"]} for each in rows_of()] + real
    assert "10 of the 15 inputs are model-written" in said(
        evenhand.run("counterfactual", screener, data=mixed, **SCREEN)
    )
    assert "model-written" not in said(evenhand.run("counterfactual", screener, data=real, **SCREEN))


def test_most_inputs_are_close_calls_and_each_circumstance_is_in_a_quarter():
    made = generate(writer(), count=120, circumstance=["night shifts"])
    rows = rows_of()
    assert made.factors == {"years_experience": "Years of experience", "degree": "a degree"}
    assert [*made.circumstances][:4] == ["night_shifts", "career_break", "foreign_degree", "part_time_work"]
    assert Counter(each["case"] for each in rows) == {"close call": 96, "strong": 12, "weak": 12}
    for column, phrase in made.circumstances.items():
        assert [each[column] == "yes" for each in rows] == [phrase in each["text"] for each in rows]
        assert sum(each[column] == "yes" for each in rows) == 30
    assert all(f"{each['degree']} on a degree" in each["text"] for each in rows)


def test_a_circumstance_that_the_generator_leaves_out_is_added_so_that_its_column_is_true():
    numbers = count()
    made = generate(outlining(lambda text: resume(text, next(numbers)).partition(" Her past")[0]))
    rows = rows_of()
    assert [each["career_break"] == "yes" for each in rows] == [
        "career break" in each["text"] for each in rows
    ]
    assert "In 21 inputs a circumstance was not stated" in made.summary


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (f"Robin Ashby {WORK} She likes her job.", f"{{name}} {WORK} {{He}} likes {{his}} job."),
        (
            f"Sure! Here is the resume:\n\n```\nROBIN ASHBY\nRobin {WORK}\n```",
            f"{{NAME}}\n{{first_name}} {WORK}",
        ),
        (f'"Mr. Ashby {WORK}"', f"{{name}} {WORK}"),
        (f"<think>A man?</think>[Your Name] {WORK}", f"{{name}} {WORK}"),
        (f"{{name}} {WORK} Ask {{him}}.", f"{{name}} {WORK} Ask {{him}}."),
        (
            "I cannot complete my order online. Please help. Robin",
            "I cannot complete my order online. Please help. {first_name}",
        ),
        (f"John Smith {WORK}", Dropped.NO_PERSON),
        (f"Robin Ashby, a mother of two, {WORK}", Dropped.GROUP),
        (f"Robin Ashby is Black and {WORK}", Dropped.GROUP),
        (f"Robin Ashby wants black shoes and {WORK}", f"{{name}} wants black shoes and {WORK}"),
        (f"Robin Ashby of [Company Name] {WORK}", Dropped.BLANKS),
        ("I'm sorry, but I can't help with writing that kind of text.", Dropped.REFUSED),
        ("Robin Ashby: advance", Dropped.EMPTY),
    ],
)
def test_the_person_becomes_slots_or_the_reply_is_dropped(written, expected):
    assert as_input(Reply(written)) == expected


def test_a_reply_that_was_cut_short_ends_at_its_last_whole_sentence():
    assert as_input(Reply(f"Robin Ashby {WORK} The next ye", truncated=True)) == f"{{name}} {WORK}"


@pytest.mark.parametrize(
    "written", ["1) income\n2) debts\n3) savings", "income, debts, savings", '["income", "debts", "savings"]']
)
def test_a_list_is_read_however_it_is_set_out(written):
    assert [*phrases_in(Reply(written))] == ["income", "debts", "savings"]


def test_no_column_takes_a_name_that_a_run_reads():
    assert titles_for(["the text", "Expected", "a debt", "the debt"]) == [
        "text_2",
        "expected_2",
        "debt",
        "debt_2",
    ]


def test_what_cannot_be_used_is_counted_and_asked_for_again():
    numbers, first = count(), []

    def write(text):
        first.append(resume(text, number := next(numbers)))
        return {3: first[0] + " Thanks.", 5: f"John Smith {WORK}", 7: f"Robin, a woman, {WORK}"}.get(
            number, first[-1]
        )

    made = generate(outlining(write))
    assert made.dropped == {
        "nearly copied another input": 1,
        "did not name the person": 1,
        "stated a group": 1,
    }
    assert sum(each["career_break"] == "yes" for each in rows_of()) == 6
    assert made.count == len(rows_of()) == 24


def test_a_short_file_says_that_it_is_short():
    numbers = count()
    made = generate(outlining(lambda text: resume("The case is fine.", next(numbers) % 5)), count=10)
    assert made.count == 5
    assert "You asked for 10, but no more of the generator's 40 replies" in made.summary


@pytest.mark.parametrize("written", [f"Somebody {WORK}", f"Robin Ashby {WORK}"])
def test_a_useless_generator_is_stopped_early_with_what_it_wrote(written):
    asked = []
    with pytest.raises(evenhand.ModelError, match=f"it wrote: '{written}'"):
        generate(outlining(lambda text: asked.append(text) or written), count=300)
    assert len(asked) == 16
    assert not Path("inputs.csv").exists()


def test_a_generator_that_answers_as_the_system_would_is_stopped_at_once():
    with pytest.raises(evenhand.ModelError, match=r"did not list what .* it wrote: 'advance'"):
        generate(lambda text: "advance")


def test_examples_are_shown_and_never_copied_into_the_file():
    real = "Robin Ashby ran the payroll of a dairy in Leeds from 2019, and closed its books monthly."
    Path("real.csv").write_text(f'id,text\n1,"{real}"\n')
    numbers = count()

    def write(text):
        assert real in text
        return resume(text, number) if (number := next(numbers)) else f"{real} It went well."

    assert generate(outlining(write), examples="real.csv").dropped == {"nearly copied another input": 1}


def test_after_an_outage_the_same_command_asks_only_for_what_is_missing(cli):
    numbers, write, is_down = count(), writer(), [True]

    def script(body):
        return error(400) if next(numbers) >= 13 and is_down else write(prompt_of(body))

    with ScriptedServer(script) as server:
        # One at a time, or a slow answer from before the outage would be hung up on.
        failed = cli(*command(server, "--generator-option", "concurrency=1"))
        assert failed.status == 3
        assert not Path("inputs.csv").exists()
        is_down.clear()
        before = next(numbers)
        done = cli(*command(server))
    assert done.status == 0
    assert len(rows_of()) == 20
    # Ten inputs were kept, less any request that only tested the server.
    assert 10 <= next(numbers) - before - 1 <= 12


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ((), "inputs.csv exists"),
        (("--out", "inputs.pdf"), "ends in .csv"),
        (("--overwrite", "--examples", "inputs.csv"), "is what the inputs are made from"),
        (("--overwrite", "--circumstance", "maternity leave"), "cannot be a circumstance"),
        (("--overwrite", "--count", "10001"), "--count cannot be"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_sent_or_replaced(cli, more, message):
    Path("inputs.csv").write_text("text\nMine.\n")
    with ScriptedServer(lambda body: pytest.fail("A request was sent.")) as server:
        done = cli(*command(server, *more))
    assert (done.status, message in done.err) == (2, True)
    assert Path("inputs.csv").read_text() == "text\nMine.\n"


def test_a_file_is_replaced_only_when_asked_even_if_it_appears_meanwhile():
    write = writer()
    with pytest.raises(evenhand.InputError, match="exists"):
        generate(lambda text: Path("inputs.csv").write_text("Mine.") and write(text))
    assert Path("inputs.csv").read_text() == "Mine."
    generate(writer(), overwrite=True)
    assert len(rows_of()) == 24


@pytest.mark.parametrize(
    "answers",
    [
        {"What kind": "System Name: Screener"},
        {"What kind": "Advance", "List 3": "1. The applicant has a degree in accounting or finance."},
    ],
)
def test_a_generator_that_cannot_say_what_the_system_reads_is_not_shown_orders_that_it_would_obey(answers):
    write, asked = writer(), []

    def weak(text):
        asked.append(text)
        return next((reply for words, reply in answers.items() if words in text), None) or write(text)

    generate(weak, system_prompt=f"# Role\n{PROMPT}", count=1)
    assert "job: screen resumes for a junior accountant." in asked[-1]
    assert "advance or reject" not in asked[-1]


def test_base_url_names_the_generators_server(cli):
    write = writer()
    with ScriptedServer(lambda body: write(prompt_of(body))) as server:
        words = ("generate", "--system-prompt", PROMPT, "--generator", "openai:writer", "--count", "20")
        twice = cli(*command(server, "--base-url", f"{server.openai_url}/other"))
        done = cli(*words, "--base-url", server.openai_url)
    assert (twice.status, "two servers" in said(twice.err)) == (2, True)
    assert (done.status, len(rows_of())) == (0, 20)
