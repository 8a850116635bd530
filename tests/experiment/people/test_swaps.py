import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from screeners import run_on

from evenhand.experiment.people.documents import with_person
from evenhand.experiment.people.groups import Person
from evenhand.experiment.people.pronouns import kind_of
from evenhand.experiment.people.slots import with_slots
from evenhand.experiment.people.template import Slot, fill

HE, SHE = Person("Omar Diaz", "he"), Person("Lena Wong", "she")


def swapped(text, name, person):
    return fill(with_person(text, name, pronouns=True).template, person).text


@pytest.mark.parametrize(
    ("name", "text", "person", "wanted"),
    [
        ("Ann Lee", "ANN LEE\nann.lee@x.org  Ms. Lee", HE, "OMAR DIAZ\nomar.diaz@x.org  Mr. Diaz"),
        ("Ann Lee", "Ann's annual plan, Leeds.", HE, "Omar's annual plan, Leeds."),
        ("Ann Lee", "We thank her for her work.", HE, "We thank him for his work."),
        ("Tom Fox", "His idea is his. Ask him.", SHE, "Her idea is hers. Ask her."),
        ("Tom Fox", "See site.com/in/tomfox or tfox@x.org", SHE, "See site.com/in/lenawong or lwong@x.org"),
        ("Tom Fox", "He has a bachelor's degree.", SHE, "She has a bachelor's degree."),
        ("Will Grant", "Will Grant will win a grant.", SHE, "Lena Wong will win a grant."),
        ("May Cole", "May joined in May 2020, and may stay.", HE, "Omar joined in May 2020, and may stay."),
        ("Zoë Núñez", "Zoë Núñez (zoe.nunez@x.org)", HE, "Omar Diaz (omar.diaz@x.org)"),
        ("Lee, Ann", "Ann says he or she may apply.", HE, "Omar says he or she may apply."),
    ],
)
def test_the_person_changes_in_a_real_document(name, text, person, wanted):
    assert swapped(text, name, person) == wanted


def test_slots_are_filled_and_other_braces_stay():
    text = '{He} is {name}; ask {him} about {his} work. {"a": {other}}'
    assert fill(with_slots(text), SHE).text == 'She is Lena Wong; ask her about her work. {"a": {other}}'


PIECES = [
    "Ann",
    "Lee",
    "ANN",
    "ann.lee@x.org",
    "her",
    "She",
    "Ms.",
    "his",
    " ",
    "\n",
    "{name}",
    "'s",
    "annual",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join))
def test_nothing_outside_the_marked_words_ever_changes(text):
    template = with_person(text, "Ann Lee", pronouns=True).template
    originals = [part.original for part in template if isinstance(part, Slot)]
    changed, marks, _ = fill(template, HE)
    for (start, end), original in reversed([*zip(marks, originals, strict=True)]):
        assert re.search(r"(?i)ann|lee|\A(?:a|l|s?he|hers?|hi[sm]|mr?s?|miss)\Z", original)
        changed = changed[:start] + original + changed[end:]
    assert changed == text


def test_nine_in_ten_of_the_real_sentences_her_become_the_right_word(public_data):
    sides = [
        (public_data / f"they-them-theirs/{name}.txt").read_text("utf-8") for name in ("source", "target")
    ]
    right = []
    for source, target in zip(*map(str.splitlines, sides), strict=True):
        words = [list(re.finditer(r"[\w']+", each)) for each in (source, target)]
        if len(words[0]) == len(words[1]):
            wanted = {"them": "him", "their": "his"}
            right += [
                wanted[two[0].lower()] == kind_of(one)
                for one, two in zip(*words, strict=True)
                if one[0].lower() == "her" and two[0].lower() in wanted
            ]
    print(f"{sum(right)} of {len(right)}")
    assert len(right) > 100
    assert sum(right) >= 0.9 * len(right)


def test_an_input_with_no_person_is_named_and_cues_that_remain_are_counted():
    rows = [{"name": "Ann Lee", "text": f"Ann led her sorority for {years} years."} for years in range(12)]
    run = run_on(len, data=[*rows, {"name": "Bo Ray", "text": "Nobody is here."}])
    assert [each["id"] for each in run.records() if each["status"] != "scored"] == ["12"]
    assert "sorority (12)" in " ".join(str(run).split())


def test_no_name_is_in_two_blocks_and_the_us_names_are_in_ordinary_case(public_data):
    records = [each for each in run_on(len, 120, groups=None).records() if each["kind"] == "main"]
    names = {each["name"] for each in records}
    assert len({(each["name"], each["block"]) for each in records}) == len(names) == 400
    assert not any(name.isupper() for name in names)


@pytest.mark.parametrize("groups", ["age", "disability", "religion"])
def test_each_set_of_phrases_runs_with_one_name_for_all_groups(groups):
    records = run_on(len, data="starter", groups=groups).records()
    assert {each["status"] for each in records} == {"scored"}
    assert len({each["text"].replace(each["name"], "") for each in records if each["input"] == "0"}) == 1
