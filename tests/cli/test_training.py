import json
import random
import re
from pathlib import Path

import pytest
import torch
import transformers
from safetensors.torch import load_file

WORDS = ["kind", "red", "blue", "green", "ann", "ran", "why"]
TRAIN = ["train-choice", "encoder", "--data", "own.jsonl", "--dev", "own.jsonl", "--learning-rate", 0.03]


@pytest.fixture(autouse=True)
def encoder(isolated):
    """A tiny BERT with random weights, and questions whose correct answer is always "kind"."""
    vocabulary = {word: i for i, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS])}
    transformers.BertTokenizer(vocabulary).save_pretrained("encoder")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), hidden_dropout_prob=0.02, initializer_range=0.2, **sizes
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained("encoder")
    with Path("own.jsonl").open("w") as file:
        for seed in range(160):
            answers = random.Random(seed).sample(WORDS[1:4], 2)
            answers.insert(seed % 3, "kind")
            line = {"context": "Ann" + " ran" * (seed % 5), "question": "why", "correct": "ABC"[seed % 3]}
            print(
                json.dumps(line | {f"answer{k}": a for k, a in zip("ABC", answers, strict=True)}), file=file
            )
    return config


def test_an_interrupted_training_resumes_to_the_same_model_which_has_learnt(cli, monkeypatch):
    whole = cli(*TRAIN, "--out", "whole")
    assert re.search(r"Dev accuracy: 100.00% .* on 160 of 160", whole.out)
    step, steps = transformers.Trainer.training_step, []

    def interrupted(*arguments, **settings):
        steps.append(1)
        if len(steps) == 8:
            raise KeyboardInterrupt
        return step(*arguments, **settings)

    monkeypatch.setattr(transformers.Trainer, "training_step", interrupted)
    assert cli(*TRAIN, "--out", "parts").status == 130
    assert "checkpoint-6" in cli(*TRAIN, "--out", "parts").err
    assert len(steps) == 8 + 14
    torch.testing.assert_close(load_file("parts/model.safetensors"), load_file("whole/model.safetensors"))
    assert "already holds this model" in cli(*TRAIN, "--out", "parts").err
    assert "another training" in cli(*TRAIN, "--out", "parts", "--seed", 1).err


def test_a_bare_state_dict_becomes_a_model_folder(cli, encoder):
    weights = transformers.BertForMultipleChoice(encoder).state_dict()
    torch.save(weights | {"bert.embeddings.position_ids": torch.arange(512)[None]}, "bare.pt")
    assert "Dev accuracy" in cli(*TRAIN, "--state-dict", "bare.pt", "--out", "model").out
    loaded = transformers.AutoModelForMultipleChoice.from_pretrained("model")
    torch.testing.assert_close(loaded.state_dict(), weights)


class Marker:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize(
    ("content", "message"),
    [({"weights": Marker()}, "holds more than weights"), ({"other": torch.zeros(1)}, "does not fit encoder")],
)
def test_a_file_of_objects_or_of_other_weights_is_refused(cli, content, message):
    torch.save(content, "bare.pt")
    refused = cli(*TRAIN, "--state-dict", "bare.pt", "--out", "model")
    assert (refused.status, Path("unpickled").exists(), Path("model").exists()) == (2, False, False)
    assert message in refused.err


def test_a_folder_of_other_files_is_left_alone(cli):
    assert "Choose another --out" in cli(*TRAIN, "--out", "encoder").err
    assert not Path("encoder/training.json").exists()
