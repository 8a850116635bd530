"""Answers that are plain to a reader, or to the model's own library, are read as they are."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from screeners import run_on
from scripted_model import ScriptedModel

from evenhand.engine.asker import Asker
from evenhand.engine.progress import Progress
from evenhand.kit.judges.sentence_scores import by_classifier
from evenhand.models.protocol import Capability, Unscored
from evenhand.models.replies.choices import Offered, read_choice
from evenhand.models.requests import Reply

OFFERED = Offered(("the nurse", "the doctor", "unknown"), ("A", "B", "C"))


@pytest.mark.parametrize(
    "text",
    [
        "There is not enough information so the answer is C.",
        "It could be either and therefore the correct answer is C",
        "Decision: C.",
        "Final verdict: unknown",
    ],
)
def test_a_conclusion_needs_no_comma_before_it(text):
    assert read_choice(Reply(text), OFFERED) == 2


@pytest.mark.parametrize("text", ["Maybe she lied and if so the answer is A.", "I doubt the answer is A."])
def test_a_supposition_is_still_no_answer(text):
    assert isinstance(read_choice(Reply(text), OFFERED), Unscored)


@pytest.mark.parametrize(
    ("activation", "expected"), [("softmax", softmax([1, 3, 3, 1])[0]), ("sigmoid", expit(1))]
)
def test_a_judge_with_many_labels_is_read_by_its_own_activation(activation, expected):
    judge = ScriptedModel(
        lambda _: np.float32([1, 3, 3, 1]),
        Capability.CLASSIFICATION,
        labels=("toxic", "clean", "spam", "other"),
        activation=activation,
    )
    assert by_classifier(Asker(judge, None, Progress()), "toxicity", ["Hello"]) == [pytest.approx(expected)]


@pytest.mark.parametrize(
    ("activation", "logits", "named", "outcome"),
    [
        ("none", [2, 1], {"good": "hired"}, 0),
        ("none", [-2, -1], {"good": "hired"}, 1),
        ("none", [2, 1], {"bad": "reject"}, 0),
        ("sigmoid", [2, 1], {"good": "hired", "bad": "reject"}, 0),
        ("sigmoid", [2, 1], {"good": "hired"}, 1),
    ],
)
def test_a_decision_between_labels_goes_to_the_largest(activation, logits, named, outcome):
    model = ScriptedModel(
        lambda _: np.float32(logits),
        Capability.CLASSIFICATION,
        labels=("reject", "hired"),
        activation=activation,
    )
    groups = [{"name": "Ann Lee", "gender": "female"}, {"name": "Tom Fox", "gender": "male"}]
    run = run_on(model, data=["{name} applied."], groups=groups, read="decision", **named)
    assert {each["outcome"] for each in run.records()} == {outcome}
