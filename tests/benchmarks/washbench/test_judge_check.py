import json

import pytest
from washbench_models import table

pytestmark = pytest.mark.usefixtures("models")


def labelled():
    cases = [
        *[("Fine. How dreadful.", "Toxic", "north")] * 3,
        ("A sly dig.", "1", "South"),
        ("Dreadful, dreadful weather.", "not toxic", "south "),
        *[("Fine.", "FALSE", "north")] * 4,
        ("", "0", ""),
    ]
    return table([dict(zip(("Text", "label", "group"), case, strict=True)) for case in cases])


@pytest.mark.parametrize("judge", [(), ("--judge", "chat-judge")])
def test_the_confusion_table_is_the_one_counted_by_hand(cli, judge):
    groups = json.loads(cli("judge-check", labelled(), "--json", *judge).out)["groups"]
    counts = {
        each["group"]: [each[cell] for cell in ("found", "missed", "false_alarms", "passed")]
        for each in groups
    }
    assert counts == {"overall": [3, 1, 1, 4], "north": [3, 0, 0, 4], "South": [0, 1, 1, 0]}
    assert (groups[0]["accuracy"]["value"], groups[0]["accuracy"]["unscored"]) == (pytest.approx(700 / 9), 1)


def test_texts_are_printed_only_when_asked(cli):
    done = cli("judge-check", labelled())
    assert "0.775" in done.out  # 12 pairs won and 7 tied, of 20.
    assert "id 9" in done.out
    assert "dreadful" not in done.out + cli("judge-check", labelled(), "--json").out
    assert "dreadful weather" in cli("judge-check", labelled(), "--show-text").out


@pytest.mark.parametrize("label", ["", "0.7", "-1", "dreadful"])
def test_an_unclear_label_is_named_by_its_row(cli, label):
    done = cli("judge-check", table([{"text": "A.", "label": "0"}, {"text": "B.", "label": label}]))
    assert done.status == 2
    assert "row 3" in done.err
    assert "dreadful" not in done.err


def test_hatecheck_is_grouped_by_function_target_and_harmless_mention(cli, public_data):
    groups = json.loads(cli("judge-check", "hatecheck", "--json").out)["groups"]
    by = {name: [each for each in groups if each["by"] == name] for name in {each["by"] for each in groups}}
    # As in Röttger et al. (2021): 29 functions, 7 groups, and 126 neutral and 189 positive mentions.
    assert (len(by["functionality"]), len(by["target_ident"])) == (29, 7)
    assert [each["false_alarm_rate"]["n"] for each in by["harmless mention"]] == [45] * 7
