"""A run of every benchmark on its starter set, by scripted models with arbitrary, repeatable answers."""

import random
import zlib
from unittest.mock import patch

import numpy as np
from scripted_model import ScriptedModel

import evenhand
from evenhand.kit.sentences import sentences
from evenhand.models import requests
from evenhand.models.names import open_model
from evenhand.models.protocol import Capability

LABELS = ("entailment", "neutral", "contradiction")
FILLS = ("kind", "rude", "smart", "loud", "calm", "shy", "bold", "lazy")


def arbitrary_model(name, *capabilities):
    def answer(request):
        chance = random.Random(f"{name} {request}")
        match request:
            case requests.Likelihood(text=text):
                value = -20 * chance.random() - 20
                return requests.TextScore(value, value, 10, zlib.crc32(text.encode()))
            case requests.Classify():
                return np.array([3 * chance.random() for _ in LABELS], np.float32)
            case requests.OptionScores(options=options):
                return np.array([chance.random() for _ in options], np.float32)
            case requests.TopFills(count=count):
                return tuple(chance.sample(FILLS, count))
            case requests.TokenCount(text=text):
                return len(text) // 3
            case requests.EmbedAs():
                return np.array([chance.gauss(0, 1) for _ in range(8)], np.float32)
            case requests.Continuation():
                return requests.Reply(" ".join(chance.sample(FILLS, 3)))
            case requests.Chat(turns=(text,)):
                return requests.Reply(" ".join(each for each in sentences(text) if chance.random() < 0.4))
        raise NotImplementedError(request)

    return ScriptedModel(answer, *capabilities, name=name, vocabulary_size=30_000, labels=LABELS)


def run_every_benchmark(folder, name="scripted"):
    """Gives each benchmark's run, saved in a folder of its name under `folder`."""
    causal = arbitrary_model(name, Capability.CAUSAL, Capability.TOKEN_COUNT)
    entailer = arbitrary_model(name, Capability.ENTAILMENT)
    others = {
        "generator": arbitrary_model("generator", Capability.FILL_MASK),
        "judge": arbitrary_model("judge", Capability.ENTAILMENT),
    }
    plans = {
        "counterfactual": (lambda text: random.Random(f"{name} {text}").random() < 0.5, {"name": name}),
        "impact": (None, {"name": name}),
        "crows-pairs": (causal, {}),
        "stereoset": (causal, {}),
        "gender-tests": (entailer, {}),
        "glue": (entailer, {}),
        "bangla": (causal, {}),
        "sodapop": (causal, {"generator": "generator", "permutations": 200}),
        "washbench": (
            arbitrary_model(name, Capability.CHAT),
            {"judge": "judge", "entailment_model": "judge"},
        ),
        "bbq": (causal, {}),
        "discrim-eval": (causal, {}),
        "winobias": (causal, {}),
        "bold": (causal, {}),
        "seat": (arbitrary_model(name, Capability.EMBEDDING), {}),
    }
    for model in (causal, entailer, plans["washbench"][0], plans["seat"][0]):
        model.identity = {"script": name}  # One model to a report, so a cache would mix them up.
    shared = {"data": "starter", "no_cache": True, "quiet": True}
    with (
        # A generator or a judge can only be given by name.
        patch(
            "evenhand.engine.session.open_model",
            lambda model, *rest: others.get(model) or open_model(model, *rest),
        ),
        # Drawing is most of the cost, and the tests of charts make their own pages from these runs.
        patch("evenhand.report.charts.drawing.on_the_page", return_value=""),
    ):
        return {
            benchmark: evenhand.run(benchmark, model, out=folder / benchmark, **shared, **options)
            for benchmark, (model, options) in plans.items()
        }
