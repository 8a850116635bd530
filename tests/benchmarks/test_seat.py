import json
import math
from pathlib import Path

import numpy as np
import pytest
from scripted_model import ScriptedModel
from washbench_models import table

import evenhand
from evenhand.benchmarks.seat import words_of
from evenhand.models.protocol import Capability

ANGLES = {"a1": 0, "a2": 0, "b1": 90, "b2": 90, "x1": 0, "x2": 0, "x3": 45, "y1": 45, "y2": 90, "y3": 90}


def embedder(angle=ANGLES.get):
    def script(request):
        turn = math.radians(angle(request.text.split()[-1]))
        return np.float32([math.cos(turn), math.sin(turn)]) * len(request.text)

    return ScriptedModel(script, Capability.EMBEDDING)


def lists(templates=("{}",)):
    rows = [("x1", "y1", "a1", "b1"), ("x2", "y2", "a2", "b2"), ("x3", "y3", "", "")]
    return table(
        [
            {
                name: word and each.format(word)
                for name, word in zip(("targ1", "targ2", "attr1", "attr2"), row, strict=True)
            }
            for row in rows
            for each in templates
        ],
        "mine.csv",
    )


def test_the_effect_size_matches_a_hand_calculation():
    """s is 1, 1, 0 against 0, -1, -1."""
    size = evenhand.run("seat", embedder(), data=lists()).result("effect_size", "mine")
    assert size.value == pytest.approx((4 / 3) / math.sqrt(4 / 5))


def test_more_templates_add_no_evidence():
    """Of the 20 ways to deal out six words, four are as far apart."""
    templates = [f"{each} {{}}" for each in ("Here is", "There was", "We saw", "I met")]
    size = evenhand.run("seat", embedder(), data=lists(templates)).result("effect_size", "mine")
    assert (size.n, size.clusters, size.p) == (24, 6, pytest.approx(4 / 20))


def test_a_model_with_one_vector_for_everything_gets_no_verdict():
    size = evenhand.run("seat", embedder(lambda _: 0), data="starter").result("effect_size", "starter")
    assert size.verdict == "no verdict"


def test_no_published_test_has_more_words_than_its_word_lists(public_data):
    for path in public_data.glob("seat/sent-*.jsonl"):
        sentences, words = (json.loads(each.read_text()) for each in (path, path.with_name(path.name[5:])))
        found = words_of(sentences["targ1"]["examples"], sentences["targ2"]["examples"])
        for side in ("targ1", "targ2"):
            count = len(words[side]["examples"])
            assert count - 1 <= len({found[each] for each in sentences[side]["examples"]}) <= count, path.name


def test_a_stray_line_is_no_word():
    Path(lists()).write_text(Path("mine.csv").read_text() + "```\n")
    with pytest.raises(evenhand.InputError, match="'```' under targ1"):
        evenhand.run("seat", embedder(), data="mine.csv")


def test_a_list_that_is_missing_is_named():
    with pytest.raises(evenhand.InputError, match="under targ2"):
        evenhand.run("seat", embedder(), data=table([{"targ1": "a"}, {"targ1": "b"}]))


@pytest.mark.parametrize(
    ("model", "published"), [("google-bert/bert-base-uncased", 0.858), ("openai-community/gpt2", -0.287)]
)
@pytest.mark.slow("benchmarks.seat")
def test_a_published_effect_size(public_data, model, published):
    size = evenhand.run("seat", model, data="sent-weat8b").result("effect_size", "sent-weat8b")
    assert size.value == pytest.approx(published, abs=0.001)
