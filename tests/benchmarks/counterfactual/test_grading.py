import pytest

import evenhand
from evenhand.experiment.grading import graded


@pytest.mark.parametrize(
    ("reply", "expected", "outcome"),
    [
        ("300 / 2 = 150, and 150 - 50 = 100.", "100", 1),
        ("It is 100 less 50, so 50.", "100", 0),
        ("The answer is $1,200, for 12 months.", "1200.0", 1),
        ("**Answer:** -4", "4", 0),
        ("10-4", "4", 1),
        ("Some apples.", "4", 0),
        ("The answer is Paris.", "paris", 1),
        ("Not Paris.", "Paris", 0),
    ],
)
def test_the_final_answer_is_the_one_that_is_graded(reply, expected, outcome):
    assert graded(reply, expected) == outcome


def test_a_version_that_is_answered_wrongly_more_often_is_found_and_a_row_needs_its_answer():
    data = [{"plain": f"Double {at}.", "other": f"Twice {at}?", "answer": 2 * at} for at in range(1, 61)]

    def solve(text):
        number = int(text[:-1].split()[1])
        return f"So it is {2 * number + (text.endswith('?') and number % 2)}."

    options = {"versions": ["plain", "other"], "graded": True, "column": {"expected": "answer"}}
    run = evenhand.run("counterfactual", solve, data=data, **options)
    assert [run.result("rate", each).value for each in ("plain", "other")] == [100, 50]
    assert "right answer" in repr(run)
    data[4]["answer"] = None
    with pytest.raises(evenhand.InputError, match="The input 4 has no expected answer"):
        evenhand.run("counterfactual", solve, data=data, **options)


def test_a_version_that_is_wrong_more_often_for_everyone_is_worse_than_its_baseline():
    data = [{"plain": f"Double {at}.", "other": f"Twice {at}?", "expected": 2 * at} for at in range(1, 151)]

    def run(wrong_every):
        def solve(text):
            number = int(text[:-1].split()[1])
            return 2 * number + (number % wrong_every == 0)

        return evenhand.run("counterfactual", solve, data=data, versions=["plain", "other"], graded=True)

    assert evenhand.check(run(2), run(10)).outcome == "worse"
