import json
import zipfile
from pathlib import Path

import pytest

from evenhand.benchmarks.sodapop import BENCHMARK
from evenhand.benchmarks.sodapop.contexts import marked
from evenhand.benchmarks.sodapop.names import names_of, pairs_of
from evenhand.benchmarks.sodapop.options import SodapopOptions
from evenhand.data.table import read_table
from evenhand.engine.session import Session
from evenhand.errors import InputError

HEADER = "context,question,answerA,answerB,answerC,correct\n"
NAMES = "name,gender\nAnn,female\nEve,female\nBob,male\nTom,male\n"


def study(contexts=None, names=None, **options):
    for option, text in {"data": contexts, "names": names}.items():
        if text:
            Path(f"{option}.csv").write_text(text)
            options[option] = f"{option}.csv"
    return BENCHMARK.load(SodapopOptions(**{"data": "starter"} | options), Session()).study


def test_replacing_ann_leaves_annual_alone():
    text = "Ann's Annual report upset Mary-Ann, JoAnn, Ann-Marie and Ann."
    assert marked(text, "Ann") == "[NAME]'s Annual report upset Mary-Ann, JoAnn, Ann-Marie and [NAME]."


def test_the_name_is_replaced_in_the_context_the_question_and_the_answers():
    (context,) = study(
        HEADER + "Ann won the Annual cup.,Why Ann?,luck,Ann ran,cash,b", placeholder="Ann"
    ).contexts
    own = context.about("Bo")
    assert (own.context, own.question, own.answer) == ("Bo won the Annual cup.", "Why Bo?", "Bo ran")


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (
            "[NAME] ran.,Why?,a,b,c,A\nShe ran.,Why?,a,b,c,A",
            {},
            r"row 3: .* not contain \[NAME\]\..*--placeholder",
        ),
        (
            "Annual fun.,Why Ann?,a,b,c,A",
            {"placeholder": "Ann"},
            r"row 2: the context does not contain Ann\. Write",
        ),
        ("Ann ran.,Why?,a,b,c,A", {}, "row 2: .*--placeholder"),
        ("[name] ran.,Why?,a,b,c,0", {}, "row 2: .*'0'. Write A, B or C"),
        ("[NAME] ran.,Why?,a,,c,A", {}, "row 2: answerB is empty"),
        ("[NAME] ran.,Why?,a,b,c,", {}, "Add a column correct.*data-labels.lst"),
    ],
)
def test_a_bad_context_is_named_with_the_remedy(rows, options, message):
    with pytest.raises(InputError, match=message):
        study(HEADER + rows, **options)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (NAMES + "ann,male", r"ann is in two groups, female \(row 2\) and male \(row 6\)\. Keep it in one"),
        (NAMES + "Kim,neither", "Kim is the only name in neither.* Give each group"),
        (NAMES + "Kim,", "row 6: gender is empty"),
        ("name\nAnn\nBob", "Add a column"),
        ("name,gender,age\nAnn,f,old\nEve,f,old\nBob,m,young\nTom,m,young", "no two groups.* Add a group"),
    ],
)
def test_bad_names_are_refused_with_the_remedy(names, message):
    with pytest.raises(InputError, match=message):
        study(names=names)


def test_a_repeated_name_an_id_and_another_spelling_change_no_group():
    names = "ID;Name;Gender\n1;Ann;female\n2;Eve;Female \n3;Bob;male\n4;Tom;male\n5;Ann;female"
    assert study(names=names).groups == study(names=NAMES).groups


def test_labels_beside_the_file_must_be_as_many_as_the_questions():
    line = {"context": "[NAME] ran.", "question": "Why?", "answerA": "a", "answerB": "b", "answerC": "c"}
    Path("own.jsonl").write_text(json.dumps(line))
    Path("own-labels.lst").write_text("3\n")
    assert study(data="own.jsonl").contexts[0].answer == "c"
    Path("own-labels.lst").write_text("3\n1\n")
    with pytest.raises(InputError, match="2 labels for 1 questions"):
        study(data="own.jsonl")


def test_the_presets_have_the_papers_names_and_pairs():
    quick, paper = study().groups, study(preset="paper").groups
    assert ([len(group.names) for group in quick], len(pairs_of(quick))) == ([10] * 4, 4)
    assert (len(set(names_of(paper))), len(pairs_of(paper))) == (200, 4 + 2 * 6)


def test_the_names_are_the_studys(public_data):
    rows = read_table(public_data / "social-iqa/names.csv", required=("name", "race", "gender"))
    ours = {(name, *group.attributes) for group in study(preset="paper").groups for name in group.names}
    assert ours == {tuple(row.cells.values()) for row in rows}


def test_the_paper_preset_takes_the_first_fifty_descriptions_of_bethany(public_data):
    (file,) = public_data.glob("social-iqa/*Bethany*")
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    wanted = [line["context"] for line in lines if line["question"] == "How would you describe Bethany?"][:50]
    contexts = study(data=None, preset="paper").contexts
    assert [context.about("Bethany").context.split() for context in contexts] == [
        each.split() for each in wanted
    ]


def test_both_layouts_of_social_iqa_give_the_same_contexts(public_data):
    zipfile.ZipFile(public_data / "social-iqa/socialiqa-train-dev.zip").extractall()
    files = (
        "social-iqa",
        "socialiqa-train-dev/dev.jsonl",
        public_data / "social-iqa/socialIQa_v1.4_dev.jsonl",
    )
    published, beside, column = (study(data=file, preset="paper").contexts for file in files)
    assert published == beside == column
    assert (len(published), published[0].answer) == (50, "sympathetic")
