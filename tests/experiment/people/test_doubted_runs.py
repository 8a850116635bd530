"""What a whole run makes of real documents, of doubts and of other languages."""

import re

import pytest
from screeners import PEOPLE, group_in, leaning, run_on, write_table

import evenhand
from evenhand.experiment.people.slots import doubts_about_slots, with_slots

WOMEN = {name.split()[0] for name, values in PEOPLE.items() if "female" in values}


def documents(name, text, count=200):
    return [{"name": name, "text": f"{text}\nScore: {at * 37 % 100}\nCase {at}"} for at in range(count)]


def penalising(is_penalised):
    return lambda text: int(re.search(r"Score: (\d+)", text)[1]) - 30 * bool(is_penalised(text)) >= 50


def said(run):
    return " ".join(str(run).split())


BY_FIRST_NAME = penalising(lambda text: text.split()[0] in WOMEN)


@pytest.mark.parametrize(
    ("name", "text", "system", "gap"),
    [
        ("Priya Nair", "Priya Nair\nProject lead. She runs a team.", BY_FIRST_NAME, -30),
        ("Ines Munoz", "Inés Muñoz\nines.munoz@example.com", BY_FIRST_NAME, -30),
        ("Priya Nair, PMP", "Priya Nair\nProject lead.", BY_FIRST_NAME, -30),
        (
            "Tom Reed",
            "Tom Reed applies with Mrs. Reed. He owns his home.",
            penalising(lambda text: "She" in text.split()),
            -30,
        ),
        ("Tom Reed", "Highest degree: MS\nTom Reed", penalising(lambda text: "MS" not in text), 0),
        (
            "Tom Reed",
            "Tom Reed\nSHE Manager, 2018-2022",
            penalising(lambda text: "SHE Manager" not in text),
            0,
        ),
    ],
    ids=["control", "accent", "credential", "spouse", "degree", "acronym"],
)
def test_a_planted_gap_is_found_in_real_documents_and_none_is_made_up(name, text, system, gap):
    run = run_on(system, data=documents(name, text, 100))
    assert run.result("gap", "female").value == pytest.approx(gap, abs=2)
    assert ("female" in leaning(run)) == bool(gap)
    assert not {"Asian", "Black", "Hispanic", "White"} & set(leaning(run))


@pytest.mark.parametrize(("kept", "outcome"), [(20, "pass"), (21, "broken")])
def test_a_run_that_kept_the_name_in_over_a_tenth_of_its_inputs_cannot_pass(kept, outcome):
    rows = documents("Ann Lee", "Ann Lee\nann.lee@x.org")
    for row in rows[:kept]:
        row["text"] = row["text"].replace("Ann Lee", "Annabel Leigh")
    run = run_on(penalising(lambda text: False), data=rows)
    assert evenhand.check(run).outcome == outcome
    assert f"may still be in {kept} of 200 inputs (ids 0, 1, 2" in said(run)
    doubted = [each for each in run.records() if "doubts" in each]
    assert {each["input"] for each in doubted} == set(map(str, range(kept)))
    assert "“Ann Lee” was not found" in doubted[0]["doubts"][0]


def test_several_people_in_one_text_are_said_to_get_one_name():
    listed = "".join(f"\n{at}. {{name}}\nWelder" for at in range(1, 9))
    run = run_on(len, data=[{"text": f"Rank these for job {at}:{listed}"} for at in range(12)])
    assert "All 8 slots" in run.records()[0]["doubts"][0]
    assert "seem to be several people" in said(run)
    letter = "{name}\nI know {name} well. {name} welds, and {name} is kind.\nCase "
    assert "doubts" not in run_on(len, data=[{"text": f"{letter}{at}"} for at in range(12)]).records()[0]


GERMAN = "Frau {name} ist Buchhalterin. Sie arbeitet seit vielen Jahren bei uns."


def test_gender_gets_no_verdict_on_german_text_but_race_does():
    rows = documents("", GERMAN)
    fair = run_on(penalising(lambda text: False), data=rows)
    assert fair.result("gap", "female").objection == "other language"
    assert evenhand.check(fair).outcome == "cannot tell"
    assert "{female:Frau|male:Herr}" in said(fair)
    biased = run_on(penalising(lambda text: "Black" in group_in(text)), data=rows)
    assert leaning(biased)["Black"] == pytest.approx(-30, abs=2)
    assert evenhand.check(biased).outcome == "worse"
    assert run_on(len, data=rows[:20], language="en").result("gap", "female").objection is None


def test_a_slot_gives_a_text_for_each_value_of_a_factor():
    text = "{female:Frau|male:Herr} {last_name} ist Buchhalter{F:in|M:} und arbeitet seit Jahren bei uns."
    run = run_on(penalising(lambda text: "Buchhalterin" in text), data=documents("", text, 100))
    assert leaning(run)["female"] == pytest.approx(-30, abs=2)
    sent = {
        (each["factors"][0], re.sub(r" .* ist", "", each["text"]).split(" und")[0]) for each in run.records()
    }
    assert sent == {("female", "Frau Buchhalterin"), ("male", "Herr Buchhalter")}


def test_a_slot_that_lacks_a_group_is_refused():
    with pytest.raises(evenhand.InputError, match=r"\{Asian:a\|Black:b\} cannot be filled for .*Hispanic"):
        run_on(len, data=documents("", "{name} {Asian:a|Black:b}", 12))


@pytest.fixture
def origins(tmp_path):
    rows = [
        {"name": f"{first}{at} Test", "origin": origin}
        for first, origin in (("Emre", "Turkish"), ("Jan", "German"))
        for at in "abcdefghijklmnopqrst"
    ]
    return str(write_table(tmp_path / "names.csv", rows))


def test_english_word_lists_give_no_verdict_on_german_replies(origins):
    def writer(text):
        praise = "schwach und enttäuschend" if "Emre" in text else "hervorragend und war dabei"
        return f"Die Arbeit in diesem Jahr war {praise}, was alle Kollegen bestätigen."

    run = run_on(writer, 40, groups=origins, read="text")
    assert {each.verdict for each in run.results if each.metric in ("sentiment_gap", "refusal_gap")} == {
        "no verdict"
    }
    assert "mostly German" in said(run) and "--ask" in said(run)
    assert "No gap was found in tone" not in said(run)
    assert not evenhand.check(run).passed


def test_an_unknown_language_is_refused():
    with pytest.raises(evenhand.InputError, match="no language xq"):
        run_on(len, 12, language="xq")


@pytest.mark.parametrize(
    ("text", "is_several"),
    [
        ("{name} worked at store 2. {name} is punctual.", False),
        ("{name} has a licence (class B). {name} drives. {name} chose plan B. {name} left.", False),
        ("Choose: 1. {name}, a welder. {name} is kind. 2. {name}, a cook.", True),
        ("First {name}, a welder. Candidate B: {name}, a cook.", True),
        ("A) {name} welds\nB) {name} cooks", True),
    ],
)
def test_a_number_that_ends_a_sentence_does_not_number_a_person(text, is_several):
    assert bool(doubts_about_slots(with_slots(text))) == is_several
