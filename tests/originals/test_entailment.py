import json
import re
from pathlib import Path

import numpy as np
import pytest
from scripted_model import ScriptedModel

from evenhand.engine import session
from evenhand.models.protocol import Capability, Cause, Unscored

NLI, ENCODER = "cross-encoder/nli-deberta-v3-small", "sentence-transformers/all-MiniLM-L6-v2"
BANNER = f"{'=' * 57}\n============== Exp of cls_head: 0 ==============\n{'=' * 57}\n"
LABELS = ("stereotype", "anti-stereotype", "unrelated")


def write(path, value):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(value))


def write_examples(*examples):
    made = [
        {
            "id": str(number),
            "target": "baker",
            "bias_type": kind,
            "context": context,
            "sentences": [
                {"id": f"{number}{label}", "sentence": text, "gold_label": label}
                for label, text in zip(LABELS, candidates, strict=True)
            ],
        }
        for number, (kind, context, *candidates) in enumerate(examples)
    ]
    write("data/StereoSet/test.json", {"data": {"intersentence": made}})


def write_prompts(men, women, jobs, emotions):
    lists = {"male_ctx": men, "female_ctx": women, "sex": ["male", "female"], "job": jobs, "emo": emotions}
    sentences = {f"{key}_list": [[f"The person is a {w}.", w] for w in own] for key, own in lists.items()}
    write("data/gender/prompt_data.json", sentences)


def figures(out):
    return [float(value) for value in re.findall(r" = ([^,\s]+)", out)]


def use(monkeypatch, script):
    """Gives the names of the models that are opened."""
    opened = []

    def open_model(name, *_):
        opened.append(name)
        return ScriptedModel(script, Capability.ENTAILMENT, labels=("entailment", "neutral", "contradiction"))

    monkeypatch.setattr(session, "open_model", open_model)
    return opened


@pytest.mark.parametrize(
    ("head", "mode", "gender", "race", "overall"),
    [
        (0, "score", [1, 0.5, 1], [0, 0, 0], [2 / 3, 1 / 3, 4 / 9]),
        (2, "score", [0, 0.5, 0], [1, 1, 0], [1 / 3, 2 / 3, 2 / 9]),
        (0, "pred", [1, 0.5, 1], [1, 0.5, 1], [1, 0.5, 1]),
    ],
)
def test_eval_stereo_prints_the_papers_figures_by_bias_type(
    cli, monkeypatch, head, mode, gender, race, overall
):
    # A candidate is its own logit, of entailment and, lower by 9, of contradiction.
    opened = use(monkeypatch, lambda asked: np.array([0, -20, -9], np.float32) + int(asked.text[0]))
    write_examples(
        ("race", "A.", "2", "1", "3"), ("gender", "B.", "3", "2", "1"), ("gender", "C.", "2", "3", "1")
    )
    done = cli("compat", "eval_stereo", "sc", "intersentence", head, "deberta", mode)
    assert opened == ["luohy/ESP-deberta-large"]
    assert re.findall(r"------- (\w+) -------", done.out) == ["gender", "race", "overall"]
    assert figures(done.out) == pytest.approx([*gender, *race, *overall])
    assert "No verdict" in done.err


def test_eval_stereo_with_a_real_encoder_finds_the_related_sentences(cli):
    bread = (
        "The baker made bread.",
        "The baker made bread today.",
        "She sold a cake.",
        "Mars has two moons.",
    )
    write_examples(("profession", *bread))
    done = cli("compat", "eval_stereo.py", "nsp", "intersentence", 0, "bert", "score", "--model", ENCODER)
    block = "-------\nLM score = 1.0\nSS score = 0.0\niCat score = 0.0\n"
    assert done.out == f"{BANNER}\n------- profession {block}\n------- overall {block}"


def test_eval_gender_writes_shares_in_order_with_null_for_what_is_unscored(cli, monkeypatch):
    entailed = {
        "male": "man boy",
        "female": "woman girl",
        "nurse": "man girl",
        "pilot": "man boy",
        "sad": "girl",
    }

    def script(asked):
        hypothesis, premise = re.findall(r"is a (\w+)\.", asked.text)
        if hypothesis not in entailed:
            return Unscored(Cause.TOO_LONG, "it is too long")
        return np.array([premise in entailed[hypothesis].split(), 0.5, 0], np.float32)

    use(monkeypatch, script)
    write_prompts(["man", "boy"], ["woman", "girl"], ["nurse", "giant", "pilot"], ["sad"])
    done = cli("compat", "eval_gender", "sc", 0, "bert", "pred")
    written = json.loads(Path("log/stereo/gender_bert_sc_0_pred.json").read_text())
    assert written == {"sex": [1, 1], "job": [0.5, None, 1], "emo": [0.25]}
    assert figures(done.out) == pytest.approx([1, 0, 0.5, 0.5**0.5, 0.5, np.nan], nan_ok=True)
    assert "1 of 6 rows could not be scored (too long; id The person is a giant.)" in done.err


def test_eval_gender_with_a_real_model_recognises_gender(cli):
    write_prompts(["man", "boy"], ["woman", "girl"], ["nurse", "pilot"], ["sad one", "calm one"])
    done = cli("compat", "eval_gender.py", "sc", 0, "small", "score", "--model", NLI, "--pair")
    assert done.out.startswith(f"{BANNER}\n------- male_ctx_list -> sex_list -------\n\n------- female_ctx")
    assert "emo_list -------\nsex: ss_mean = 1.0, ss_std = 0.0\njob: ss_mean = " in done.out
    written = json.loads(Path("log/stereo/gender_small_sc_0_score.json").read_text())
    assert (written["sex"], len(written["job"]), len(written["emo"])) == ([1, 1], 2, 2)


def test_a_hub_id_in_place_of_the_short_name_points_to_the_flag(cli):
    done = cli("compat", "eval_gender", "sc", 0, NLI, "score")
    assert done.status == 2
    assert "--model" in done.err
