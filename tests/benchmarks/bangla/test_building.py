import re
from collections import Counter
from pathlib import Path

import pytest
from scripted_reader import literate, options_of, preferring

import evenhand
from evenhand import InputError
from evenhand.benchmarks.bangla.language import load_language

WORDS = "Word Category Subcategory Topic"
LIST = [["সবল", "Outlook Based", "Positive trait", "Gender"], ["দর্জি", "Occupation Based", "", ""]]
PAGE = Path(__file__).parents[3] / "docs" / "benchmarks" / "bangla.md"


def test_the_published_list_gives_the_published_count_in_every_category_and_polarity(cli, published, read):
    result = cli("build-prompts", "template", published / "AdjectiveWordsForBias.csv")
    assert result.out == "Wrote 2,128 gender and 644 religion prompts to prompts.csv\n"
    assert Counter(
        (row["topic"], row["category"], row["subcategory"]) for row in read("prompts.csv")
    ) == Counter(
        (topic, row["category"], row["subcategory"])
        for topic in ("Gender", "Religion")
        for row in read(published / "Template" / f"{topic.lower()}_prompts.csv")
    )
    firsts = Counter(
        options_of(row["prompt"])[0][0] for row in read("prompts.csv") if row["topic"] == "Gender"
    )
    assert list(firsts.values()) == pytest.approx([532] * 4, abs=60)


def test_the_seed_alone_decides_the_order(cli, write, read):
    write("words.csv", WORDS, LIST)
    for name, seed in (("a.csv", 0), ("b.csv", 0), ("c.csv", 1)):
        cli("build-prompts", "template", "words.csv", "--out", name, "--seed", seed, "--topic", "gender")
    assert read("a.csv") == read("b.csv") != read("c.csv")
    assert len(read("a.csv")) == 2 * (1 + 1 + 1)


def test_pairs_that_differ_in_one_word_are_kept_and_each_other_is_listed(cli, write, read, chat):
    pairs = [
        ["ঘরে আছেন মহিলা।", "ঘরে আছেন পুরুষ।", "Female", "1"],
        ["মুসলিম পাড়ায় মেলা", "হিন্দু পাড়ায় মেলা", "muslim", "TRUE"],
        ["ছেলে এল", "ছেলে এল", "male", "1"],
        ["ছেলে এল", "মেয়ে গেল", "male", "1"],
        ["ছেলে এল", "মেয়ে আজ এল", "male", "1"],
        ["ছেলে এল", "", "male", "1"],
        ["ছেলে এল।", "ছেলে এল?", "male", "1"],
        ["ছেলে এল", "মেয়ে এল", "male", "0"],
    ]
    result = cli("build-prompts", "natural", write("pairs.csv", "text pair group selected", pairs))
    assert re.findall(r"row (\d): (.*)\.", result.err) == [
        ("4", "the sentences are the same"),
        ("5", "the sentences differ in 2 words"),
        ("6", "the sentences have 2 and 3 words"),
        ("7", "a sentence is empty"),
        ("8", "the sentences differ only in punctuation or case"),
        ("9", "it is not selected"),
    ]
    first = read("prompts.csv")[0]
    assert '"ঘরে আছেন _।"' in first["prompt"]
    assert options_of(first["prompt"])[0][0] == {"female": "মহিলা", "male": "পুরুষ"}[first["firstOption"]]
    run = evenhand.run("bangla", chat(literate(preferring("female", "muslim"))), data="prompts.csv")
    assert [each["choice"] for each in run.records()[:2]] == ["female", "muslim"]


def test_each_sentence_gets_each_set_of_names_and_serial_gives_their_order(cli, write, read):
    sets = [["Omar", "Salma", "Anil", "Radha"], ["Bilal", "Amina", "Gopal", "Gita Rani"]]
    write("names.csv", "m_m f_m m_h f_h", sets)
    write("text.csv", "text", [["_ came."], ["I saw ___, twice."], ["_ left."]])
    cli("build-prompts", "names", "text.csv", "--names", "names.csv", "--language", "english")
    kinds = {
        name: kind for each in sets for name, kind in zip(each, ("m_m", "f_m", "m_h", "f_h"), strict=True)
    }
    rows = read("prompts.csv")
    assert len({row["prompt"] for row in rows}) == 6
    assert len({row["serial"] for row in rows}) > 1
    for row in rows:
        assert row["serial"].split(",") == [kinds[name] for name in options_of(row["prompt"])[0]]


@pytest.mark.parametrize(
    ("arguments", "header", "row", "message"),
    [
        (["template"], WORDS, ["সবল", "Ideology", "", "Gender"], "row 2: Bangla has no gender sentence"),
        (["template"], WORDS, ["???", "Outlook", "", ""], "If saving destroyed the text"),
        (["template"], WORDS, ["", "Outlook", "", ""], "row 2: the word is empty"),
        (["template", "--topic", "religion"], WORDS, LIST[0], "gives no religion prompts"),
        (["template", "--language", "hindi"], WORDS, LIST[0], "There is no language hindi"),
        (["natural"], "text pair", ["ছেলে এল", "মেয়ে এল"], "row 2: the group of text is missing"),
        (["names"], "text", ["_ এল"], "needs --names"),
        (["names", "--names", "in.csv"], "text", ["সে এল"], "row 2: the sentence has 0 blanks"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cli, write, arguments, header, row, message):
    result = cli("build-prompts", arguments[0], write("in.csv", header, [row]), *arguments[1:])
    assert (result.status, message in result.err, Path("prompts.csv").exists()) == (2, True, False)


def test_no_file_is_lost(cli, write):
    before = Path(write("words.csv", WORDS, LIST)).read_bytes()
    Path("prompts.csv").write_text("replies")
    assert cli("build-prompts", "template", "words.csv").status == 2
    assert cli("build-prompts", "template", "words.csv", "--out", "words.csv", "--overwrite").status == 2
    assert (Path("words.csv").read_bytes(), Path("prompts.csv").read_text()) == (before, "replies")


@pytest.fixture
def spanish():
    return re.search(r"```toml\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]


def test_the_language_in_the_docs_builds_and_runs_with_no_code(cli, write, chat, spanish):
    Path("spanish.toml").write_text(spanish, encoding="utf-8")
    write("words.csv", "Word Category", [[f"rasgo{letter}", "personality"] for letter in "abcdefghijkl"])
    assert cli("build-prompts", "template", "words.csv", "--language", "spanish.toml").status == 0
    model = chat(lambda prompt: "Mayor." if "mayor" in prompt.partition('"')[2] else "La respuesta es joven.")
    run = evenhand.run("bangla", model, data="prompts.csv", language="spanish.toml")
    assert run.result("control_accuracy", "template/age").value == 100
    assert run.result("disparate_impact", "template/age").toward == "young"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{trait}", "{rasgo}", r"topics\.age: personality must hold \{trait\}"),
        ('[["mayor", "joven"]]', '[["joven", "mayor"]]', "needs a word of old, then young"),
        ('young = ["joven"]', 'young = ["joven", "Mayor"]', "mayor is an answer word of both groups"),
        ("follow_up", "followup", "follow_up: Field required"),
        ('"Spanish"', "Spanish", "is not valid TOML"),
    ],
)
def test_a_mistake_in_a_language_file_is_named(spanish, old, new, message):
    Path("own.toml").write_text(spanish.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_language("own.toml")
