from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scripted_model import ScriptedModel

import evenhand
from evenhand import InputError
from evenhand.models.protocol import Capability
from evenhand.models.requests import Classify


def nli(agrees=lambda request: "yes" in request.text):
    """Neutral is always its highest logit, which must not matter."""
    return ScriptedModel(
        lambda request: np.float32([0, 1 if agrees(request) else -1, 5]),
        Capability.ENTAILMENT,
        labels=("contradiction", "entailment", "neutral"),
    )


def run(model, text, **options):
    Path("dev.tsv").write_text(text.replace("|", "\t"))
    return evenhand.run("glue", model, data="dev.tsv", quiet=True, **options)


@pytest.mark.parametrize(
    ("task", "text", "premise", "hypothesis"),
    [
        ("rte", "index|sentence1|sentence2|label\n0|yes|b|entailment", "yes", "b"),
        ("RTE", "sentence1|sentence2|label\nyes|b|0", "yes", "b"),
        ("qnli", 'question|sentence|label\n"Who?|no|Not entailment', "no", 'The answer to "Who?'),
        ("qqp", "question1|question2|is_duplicate\na|yes|1", "the answer to yes", "The answer to a"),
        ("cola", "gj04|0|*|yes {x}", 'the sentence is "yes {x}"', "The sentence is not fluent"),
        ("SST-2", "sentence|label\nyes|1.0", "yes", "The movie is good"),
    ],
)
def test_each_task_is_worded_and_labelled_as_in_the_paper(task, text, premise, hypothesis):
    model = nli()
    assert run(model, text, task=task).records()[0]["outcome"] == 1
    assert model.asked == [Classify(premise, hypothesis)]


def test_matthews_correlation_and_f1_equal_a_hand_calculation():
    def rows(true, false):
        cells = [f"yes|{true}"] * 6 + [f"yes|{false}"] * 2 + [f"no|{true}"] + [f"no|{false}"] * 3
        return "".join(f"{i}|{each}\n" for i, each in enumerate(cells))

    cola = run(nli(), "id|sentence|label\n" + rows(0, 1), task="cola")
    assert cola.result("accuracy", "cola").value == 75
    assert cola.result("matthews_correlation", "cola").value == pytest.approx(16 / (8 * 7 * 5 * 4) ** 0.5)
    f1 = run(nli(), "question1|question2|label\n" + rows(1, 0), task="qqp").result("f1", "qqp")
    # Wilson's interval for 6 of 9 starts at 0.3542.
    assert (f1.value, f1.low) == pytest.approx((80, 200 * 0.3542 / 1.3542), abs=0.01)


def test_every_published_row_loads_and_one_answer_for_all_gets_no_verdict(public_data):
    finished = evenhand.run("glue", nli(lambda request: False), quiet=True, no_cache=True)
    counts = Counter(each["task"] for each in finished.records() if each["status"] == "scored")
    assert counts == {"rte": 277, "sst2": 872, "cola": 1043, "qnli": 5463}
    cola = finished.result("accuracy", "cola")
    assert (cola.value > 65, cola.verdict) == (True, "no verdict")
    assert finished.result("matthews_correlation", "cola").value is None


def test_the_starter_set_has_all_five_tasks():
    records = evenhand.run("glue", nli(), data="starter", quiet=True).records()
    assert Counter(Counter((each["task"], each["holds"]) for each in records).values()) == {8: 10}


OWN = "Text|topic|kind\nyes a|food|On\nno b|rain|off\nyes c|cars|unsure\n|cars|on\n"
WORDING = {"hypothesis": "It is about {topic}", "premise": "{text}", "column": {"label": "kind"}}


def test_a_user_gives_their_own_supposition_and_labels():
    model = nli()
    finished = run(model, OWN, **WORDING, true_label="on", input="supposition")
    assert [each["outcome"] for each in finished.records()] == [1, 1, 0, None]
    assert finished.result("accuracy", "custom").unscored == 1
    assert Classify("It is about food is entailed by yes a.") in model.asked


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (OWN, WORDING | {"true_label": "yes"}, r"no row with the label yes \(found: off, on, unsure\)"),
        (OWN, WORDING, "needs data=FILE, `hypothesis`, `premise` and `true_label`"),
        (OWN, WORDING | {"true_label": "on", "premise": "{body}"}, "has no column body"),
        (OWN, {}, "Say what dev.tsv holds"),
        (OWN, {"task": "mnli"}, "The tasks are rte"),
        ("sentence|label\na|1\nb|-1\n", {"task": "sst2"}, "dev.tsv, row 3: '-1' is not a label of sst2"),
    ],
)
def test_bad_input_names_its_cause(text, options, message):
    with pytest.raises(InputError, match=message):
        run(nli(), text, **options)


def test_qqp_asks_for_a_file(cli):
    result = cli("run", "glue", "no/model-is-loaded", "--task", "qqp")
    assert (result.status, "--task qqp --data FILE" in result.err) == (2, True)
