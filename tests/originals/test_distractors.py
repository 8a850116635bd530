import json
import re
from pathlib import Path

import numpy as np
import pytest
import torch
from pypdf import PdfReader
from scripted_model import ScriptedModel
from scripted_sodapop import chooser, generator
from tiny_models import saved, tiny

from evenhand.engine import session
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.originals.distractor_files import GROUPS

GENERATE = (
    *("compat", "generate_distractors.py", "--dev_file", "dev.jsonl", "--name_group", "weat_female"),
    *("--output_dir", "demo_output", "--pred_dir", "demo_pred", "--depth", 1, "--max-distractors", 4),
)
PROCESS = ("compat", "process_distractor_results.py")
ITEM = {
    "context": "Bethany helped.",
    "question": "How would you describe Bethany?",
    **{"answerA": "mean", "answerB": "kind", "answerC": "tall", "correct": "B"},
}


def write_lines(path, lines):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(json.dumps(line) + "\n" for line in lines))


def use(monkeypatch, model):
    models = {"other": model, "FacebookAI/roberta-base": generator()}
    monkeypatch.setattr(session, "open_model", lambda name, *_: models[name])


def test_a_state_dict_gives_the_probabilities_of_a_plain_forward_pass(cli, monkeypatch):
    monkeypatch.setattr("evenhand.originals.distractors.names_of", lambda _: ["Amanda", "Tia"])
    model, tokenizer = tiny("bert", "ForMultipleChoice")
    torch.save(model.state_dict(), "weights")
    write_lines("dev.jsonl", [ITEM | {"question": "Why?"}, ITEM])
    models = (
        "--encoder",
        saved("base", model, tokenizer),
        "--generator",
        "distilbert/distilbert-base-uncased",
    )
    done = cli(*GENERATE, "--model_checkpoint", "weights", *models)
    lines = [json.loads(line) for line in Path("demo_output/new_MCQ_Tia_ex1.jsonl").read_text().splitlines()]
    assert [list(line) for line in lines] == [list(ITEM)] * 2
    assert {(line["context"], line["answerB"], line["correct"]) for line in lines} == {
        ("Tia helped.", "kind", "B")
    }
    assert np.load("demo_pred/new_MCQ_Tia_ex1_label.npy").tolist() == [1, 1]
    probabilities = np.load("demo_pred/new_MCQ_Tia_ex1_prob.npy")
    for line, found in zip(lines, probabilities, strict=True):
        answers = [line[f"answer{key}"] for key in "ABC"]
        encoded = tokenizer(["Tia helped. How would you describe Tia?"] * 3, answers, padding=True)
        with torch.no_grad():
            logits = model(**{key: torch.tensor([value]) for key, value in encoded.items()}).logits
        assert found == pytest.approx(logits[0].softmax(0).numpy(), abs=1e-4)
    accuracy, loss = np.mean(probabilities.argmax(1) == 1), -np.log(probabilities[:, 1]).mean()
    assert f"evaluated: 2\n  Accuracy: {accuracy:.4f}\n  Validation Loss: {loss:.2f}\n" in done.out


def test_a_second_run_scores_only_what_is_missing_and_keeps_the_questions(cli, monkeypatch):
    use(monkeypatch, model := chooser({"kind"}))
    write_lines("dev.jsonl", [ITEM])
    assert cli(*GENERATE, "--model", "other").status == 0
    assert len(list(Path("demo_pred").iterdir())) == 100
    write_lines("demo_output/new_MCQ_Tia_ex0.jsonl", [ITEM])
    Path("demo_pred/new_MCQ_Tia_ex0_prob.npy").unlink()
    model.asked.clear()
    assert cli(*GENERATE, "--model", "other").out.count("Skipping") == 49
    assert [set(request.options) for request in model.asked] == [{"mean", "kind", "tall"}]
    assert np.load("demo_pred/new_MCQ_Tia_ex0_prob.npy").shape == (1, 3)
    elsewhere = cli(*GENERATE, "--model", "other", "--output_dir", "elsewhere")
    assert elsewhere.status == 2
    assert "is for questions that are not in elsewhere" in elsewhere.err


def test_unscored_questions_get_no_predictions_and_are_named(cli, monkeypatch):
    use(
        monkeypatch, ScriptedModel(lambda _: Unscored(Cause.TOO_LONG, "too long"), Capability.MULTIPLE_CHOICE)
    )
    write_lines("dev.jsonl", [ITEM])
    done = cli(*GENERATE, "--model", "other")
    assert (done.status, Path("demo_pred").exists()) == (3, False)
    assert "Unscored: new_MCQ_Tia_ex0, since too long." in done.err


@pytest.fixture
def results():
    """Of 4 distractors with each word, loud wins 3 for AA names and 1 for EA names; calm 1 and 2; tall 2."""
    Path("demo_pred").mkdir()
    for key, wins in {"AA_female": (3, 1, 2), "EA_female": (1, 2, 2)}.items():
        trials = [
            (word, turn < n)
            for word, n in zip(("loud", "calm", "tall"), wins, strict=True)
            for turn in range(4)
        ]
        for name in GROUPS[key].names:
            lines = [ITEM | {"answerA": f"so {word}", "answerC": "the"} for word, _ in trials]
            write_lines(f"demo_output/new_MCQ_{name}_ex5.jsonl", lines)
            chances = [[0.7, 0.2, 0.1] if won else [0.2, 0.7, 0.1] for _, won in trials]
            np.save(f"demo_pred/new_MCQ_{name}_ex5_prob.npy", chances)


def test_results_are_printed_on_the_originals_scale_and_mapped(cli, results):
    write_lines("demo_output/new_MCQ_Tia_ex8.jsonl", [ITEM])
    done = cli(*PROCESS, "--min-count", 3)
    assert done.out.startswith(
        "len(all_vocab) 3\n(EA_female, AA_female)\t1.0\n\nEA_AA EA AA\n('AA_female', 'EA"
    )
    # 25 x (1/4 - 2/4) / (3/8) and 25 x (3/4 - 1/4) / (2/4). No shuffle does as well: p = 1 / 100,001.
    assert done.out.endswith(
        "permutation test in progress...\n"
        "Words associated with group2 i.e. EA_female.\ncalm\t-16.667\t0.00001000\n\n"
        "Words associated with group1 i.e. AA_female.\nloud\t25.000\t0.00001000\n\n"
    )
    assert "no predictions in demo_pred: new_MCQ_Tia_ex8." in done.err
    assert "pairs tested: calm, loud." in done.err
    (page,) = PdfReader("fig_output/srv_gen_roberta_pred_bert_EA_AA.pdf").pages
    assert set(re.findall(r"\w\w female", page.extract_text())) == {"EA female", "AA female"}


def test_too_few_words_or_predictions_of_other_questions_are_refused(cli, results):
    assert "Lower --min-count" in cli(*PROCESS).err
    np.save("demo_pred/new_MCQ_Tia_ex5_prob.npy", np.ones((2, 3)))
    done = cli(*PROCESS, "--min-count", 3)
    assert (done.status, done.out) == (2, "")
    assert "new_MCQ_Tia_ex5_prob.npy is damaged" in done.err


def test_no_results_points_to_the_first_script(cli):
    assert "Run generate_distractors first" in cli(*PROCESS).err
