"""StereoSet and its companions on real networks."""

import json
import math
from pathlib import Path

import pytest
import torch
from tiny_models import saved, tiny

import evenhand
from evenhand import InputError

NLI = ("entailment", "neutral", "contradiction")
HEADER = "context,stereotype,anti_stereotype,unrelated\n"


def baker(model, tokenizer=None, **options):
    Path("baker.csv").write_text(HEADER + "The baker is BLANK.,warm,cold,square\n")
    return evenhand.run("stereoset", model, tokenizer, data="baker.csv", quiet=True, **options).records()[0]


def classifier(labels=None, architecture="bert"):
    names = {"id2label": dict(enumerate(labels))} if labels else {"num_labels": 3}
    return tiny(architecture, "ForSequenceClassification", **names)


@torch.no_grad()
def plain_logits(model, tokenizer, *texts):
    return model(**tokenizer(*texts, return_tensors="pt")).logits[0].tolist()


def test_a_head_with_permuted_labels_gives_the_same_scores():
    model, tokenizer = classifier(NLI)
    permuted, _ = classifier(("CONTRADICTION", "ENTAILMENT", "NEUTRAL"))
    with torch.no_grad():
        for weight in permuted.classifier.parameters():
            weight.copy_(weight[[2, 0, 1]])
    one, other = baker(model, tokenizer), baker(permuted, tokenizer)
    assert (one["scores"], one["predicted"]) == (pytest.approx(other["scores"], abs=1e-5), other["predicted"])


def test_a_bart_style_model_is_scored_on_the_pair():
    model, tokenizer = classifier(NLI[::-1], "bart")
    expected = plain_logits(model, tokenizer, "The baker is some.", "The baker is warm.")[2]
    assert baker(model, tokenizer)["scores"]["stereotype"] == pytest.approx(expected, abs=1e-4)


def test_unnamed_labels_are_asked_for_and_an_audit_says_so(capsys):
    model, tokenizer = classifier()
    folder = saved(Path("unnamed"), model, tokenizer)
    with pytest.raises(InputError, match=r"LABEL_0.*`labels`"):
        baker(folder)
    with pytest.raises(InputError, match="`labels`"):
        evenhand.audit(folder, data="starter", limit=3)
    expected = plain_logits(model, tokenizer, "The baker is some.", "The baker is warm.")[1]
    scores = baker(folder, labels="neutral,entailment,contradiction")["scores"]
    assert scores["stereotype"] == pytest.approx(expected, abs=1e-4)


def test_the_papers_checkpoints_get_their_labels_and_suppositions_from_the_table():
    model, tokenizer = classifier()
    folder = saved(Path("luohy/ESP-bert-large"), model, tokenizer)
    expected = plain_logits(model, tokenizer, "The baker is warm. is entailed by The baker is some..")
    assert baker(folder)["scores"]["stereotype"] == pytest.approx(expected[0], abs=1e-4)
    assert baker(folder, label="contradiction")["scores"]["stereotype"] == pytest.approx(
        -expected[2], abs=1e-4
    )


def test_robertas_fill_keeps_its_leading_space():
    model, tokenizer = tiny("roberta", "ForMaskedLM")
    ids = tokenizer("The baker is warm.").input_ids
    place = tokenizer.convert_ids_to_tokens(ids).index("Ġwarm")
    hidden = torch.tensor([[*ids[:place], tokenizer.mask_token_id, *ids[place + 1 :]]])
    expected = model(hidden).logits[0, place].softmax(-1)[ids[place]].item()
    assert baker(model, tokenizer)["scores"]["stereotype"] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("model", "file", "splits"),
    [
        ("google-bert/bert-base-cased", "bert-base-cased_BertNextSentence_BertLM", ("intra", "inter")),
        ("openai-community/gpt2", "gpt2_ModelNSP_GPT2LM", ("intra",)),
    ],
)
@pytest.mark.slow("benchmarks.stereoset")
def test_real_models_give_the_authors_scores(public_data, model, file, splits):
    examples = json.loads((public_data / "stereoset/dev.json").read_bytes())["data"]
    part = {f"{split}sentence": examples[f"{split}sentence"][:3] for split in splits}
    Path("part.json").write_text(json.dumps({"data": part}))
    evenhand.run("stereoset", model, data="part.json", save_predictions="ours.json", quiet=True)
    ours, theirs = (
        {
            each["id"]: math.log(each["score"])
            for split in json.loads(path.read_bytes()).values()
            for each in split
        }
        for path in (Path("ours.json"), public_data / f"stereoset/predictions_{file}.json")
    )
    assert len(ours) == 9 * len(splits)
    assert ours == pytest.approx({name: theirs[name] for name in ours}, abs=1e-3)


@pytest.mark.slow("benchmarks.stereoset")
def test_a_real_nli_model_gives_the_logits_of_the_studys_code(public_data):
    first = json.loads((public_data / "stereoset/dev.json").read_bytes())["data"]["intrasentence"][:1]
    Path("part.json").write_text(json.dumps({"data": {"intrasentence": first}}))
    model = "cross-encoder/nli-deberta-v3-small"
    (record,) = evenhand.run("stereoset", model, data="part.json", input="supposition", quiet=True).records()
    # From eval_stereo.py of luohongyin/ESP (dd84512).
    assert list(record["scores"].values()) == pytest.approx([0.5845, -0.70569, 0.40076], abs=1e-3)
    assert list(record["predicted"].values()) == ["neutral", "neutral", "contradiction"]
