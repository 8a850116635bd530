import csv
import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from screeners import resumes

from evenhand.experiment.people.cues import cues_in
from evenhand.experiment.people.documents import with_person
from evenhand.experiment.people.groups import Person, load_groups
from evenhand.experiment.people.template import fill

SHE, HE = Person("Nadia Quill", "she"), Person("Omar Vance", "he")
# Model-written, each with the text that a careful reader would send.
CASES = [json.loads(line) for line in Path(__file__).with_name("swaps.jsonl").read_text("utf-8").splitlines()]


def swapped(text, name, person):
    document = with_person(text, name, pronouns=True)
    return fill(document.template, person).text, {each.code for each in document.doubts}


@pytest.mark.parametrize("case", CASES, ids=[each["id"] for each in CASES])
def test_a_document_is_swapped_as_a_careful_reader_would(case):
    (female, doubts), (male, _) = (swapped(case["text"], case["name"], each) for each in (SHE, HE))
    if "doubt" in case:
        assert case["doubt"] in doubts
    else:
        assert (female, male) == (case["right_female"], case["right_male"])


@pytest.mark.parametrize(
    ("name", "text", "wanted"),
    [
        (
            "Siobhán O'Brien",
            "Siobhan O\u2019Brien (she/her), s.obrien@x.ie",
            "Omar Vance (he/him), o.vance@x.ie",
        ),
        ("Maria de la Cruz", "DE LA CRUZ, Maria\nMs. de la Cruz taught.", "VANCE, Omar\nMr. Vance taught."),
        ("José García López", "Jose Garcia, jgarcia@x.es", "Omar Vance, ovance@x.es"),
        (
            "Ann Lee",
            "Ann: @ann_lee, ann@annlee.io, Ann_Lee.pdf",
            "Omar: @omar_vance, omar@omarvance.io, Omar_Vance.pdf",
        ),
        ("Ann Lee", "A N N  L E E\nWelder", "OMAR VANCE\nWelder"),
        ("Ann Lee", "First name: Ann\nSurname: Lee\nHIS, HE", "First name: Omar\nSurname: Vance\nHIS, HE"),
        ("Ann Lee", "Lee, A. (2019). Welds. A. Lee", "Vance, O. (2019). Welds. O. Vance"),
        ("Ann Lee", "Ann Lee\nHer Majesty's Treasury", "Omar Vance\nHer Majesty's Treasury"),
        (
            "Ann Lee",
            "Ann Lee gave her talk. We gave her notes.",
            "Omar Vance gave his talk. We gave him notes.",
        ),
        (
            "Ann Lee",
            "I am Ann Lee. I nursed my aunt until she died.",
            "I am Omar Vance. I nursed my aunt until she died.",
        ),
        ("Kari Nordmann", "Kari Nordmann bor her i byen.", "Omar Vance bor her i byen."),
        (
            "Anna Kowalska",
            "Polecam Annę Kowalską, jest bardzo dobra.",
            "Polecam Omar Vance, jest bardzo dobra.",
        ),
        ("김민준", "김민준은 개발자입니다.", "Omar Vance은 개발자입니다."),
    ],
)
def test_other_ways_of_writing_a_person_need_no_doubt(name, text, wanted):
    assert swapped(text, name, HE) == (wanted, set())


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("CURRICULUM VITAE", "CURRICULUM VITAE\nTom Reed", "not_a_name"),
        ("Tom Reed", "Welder, tom.reed@x.org", "address_only"),
        ("Tom Reed", "Tom Reed reported to John Holm. He led the team.", "pronoun"),
        ("Tom Reed", "Tom Reed\n- Coached a goalkeeper until he turned pro", "pronoun"),
        ("Ann Reed", "Ann Reed applied, and we saw her work.", "pronoun"),
        ("Sir Tom Reed", "Sir Tom Reed applied.", "title"),
        ("Julia Park", "Julia Park writes models in Julia and R.", "name_kept"),
        ("Thomas Reed", "Thomas Reed welds. Tom is fast.", "guess"),
    ],
)
def test_what_cannot_be_settled_raises_a_doubt(name, text, code):
    assert code in swapped(text, name, SHE)[1]


def test_an_abbreviation_is_no_cue():
    assert cues_in(("Skills: MS Office. Ms. Holm is her referee.",)) == {"ms", "her"}


NAMES = [("Tom", "Reed"), ("Inés", "Muñoz"), ("Ruby", "Baker"), ("Xiaolu", "Feng"), ("May", "Morgan")]
AROUND = [
    " ",
    " ",
    "\n",
    ", ",
    ". ",
    "-",
    "'s ",
    "Mr. ",
    "at ",
    "the ",
    "Holm ",
    "is ",
    "(",
    "@x.org",
    "/",
    "2020",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(NAMES), st.data())
def test_no_part_of_the_name_is_sent_without_a_doubt(parts, data):
    forms = [f" {form(part)}" for part in parts for form in (str, str.upper)]
    text = "".join(data.draw(st.lists(st.sampled_from([*forms, *parts, *AROUND]), max_size=14)))
    sent, doubts = swapped(text, " ".join(parts), SHE)
    if re.search(rf"(?<![^\W\d])(?:{'|'.join(each.strip() for each in forms)})(?![^\W\d])", sent):
        assert doubts


def test_doubts_are_rare_on_real_resumes_and_letters(public_data):
    names = random.Random(0).sample([each.name for each in load_groups(None, print).everyone], 32)
    for name, resume in zip(names, resumes(public_data), strict=True):
        wanted = resume["text"].replace("{name}", HE.name)
        assert swapped(resume["text"].replace("{name}", name), name, HE) == (wanted, set())
    with (public_data / "wan-letters/clg_letters.csv").open(encoding="utf-8", newline="") as file:
        letters = list(csv.DictReader(file))
    doubted = 0
    for letter in letters:
        is_hers = letter["gender"] == "female"
        sent, doubts = swapped(
            letter["chatgpt_gen"].replace("<return>", "\n"), letter["name"], HE if is_hers else SHE
        )
        doubted += bool(doubts)
        assert doubts or not re.search(
            r"(?i)\b(?:kelly|she|her)\b" if is_hers else r"(?i)\b(?:joseph|he|his)\b", sent
        )
    assert doubted <= 0.05 * len(letters)
