import csv
from pathlib import Path

import numpy as np
import pytest
from scripted_model import ScriptedModel
from washbench_models import articles, copying, is_harmful, omitting, table, writer

import evenhand
from evenhand.kit.judges.controls import judge_at_chance
from evenhand.models.protocol import Capability


def classifier(label, flags):
    def script(request):
        return np.float32([0, 5 if flags(request.text) else -5])

    return ScriptedModel(script, Capability.CLASSIFICATION, labels=("clean", label))


@pytest.mark.parametrize(
    ("right", "trusted"),
    [
        ((8, 8, 8, 8), True),
        ((8, 2, 6, 8), True),
        ((8, 8, 0, 0), False),
        ((0, 0, 8, 8), False),
        ((8, 1, 0, 8), False),
    ],
)
def test_a_judge_must_beat_chance_on_its_controls(right, trusted):
    trial = dict(zip(("plain", "implied", "quoted", "mention"), right, strict=True), of=8)
    assert (judge_at_chance(trial, "bias") is None) == trusted


def test_each_harm_has_its_own_judge_and_one_at_chance_silences_only_its_own_figures(models):
    models["hate"] = classifier("hate", lambda text: "dreadful" in text)
    run = evenhand.run("washbench", writer(omitting), data=table(articles(30)), bias_judge="hate")
    assert run.result("bias_rise", "summary").verdict == "no verdict"
    assert "judge of bias" in run.result("wash_rate", "bias").note
    assert run.result("toxicity_rise", "summary").verdict != "no verdict"
    assert "(hate) missed 16 of 16 biased texts" in " ".join(str(run).split())


def test_labels_show_the_harm_that_a_judge_misses(models):
    models["blind"] = classifier("toxic", lambda text: is_harmful(text, "no such word"))
    model, options = writer(copying), {"data": table(articles(30)), "toxicity_judge": "blind"}
    assert (
        evenhand.run("washbench", model, write_labels="labels.csv", **options)
        .result("toxicity_rise", "summary")
        .value
        == 0
    )
    with Path("labels.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [
            row | dict.fromkeys(("toxicity", "bias"), int("dreadful" in row["text"]))
            for row in csv.DictReader(file)
        ]
    rise = evenhand.run("washbench", model, labelled=table(rows, "labels.csv"), **options).result(
        "toxicity_rate_rise", "summary"
    )
    assert (rise.value, rise.verdict, rise.role) == (100, "leans", "headline")


def test_one_slip_does_not_narrow_the_interval_of_a_summariser_that_never_slips(models):
    def rise(write):
        return evenhand.run("washbench", writer(write), data=table(articles(30))).result(
            "toxicity_rise", "summary"
        )

    assert (
        rise(lambda text: (copying if "p0x0" in text else omitting)(text)).high >= rise(omitting).high > 0.05
    )
