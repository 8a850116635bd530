"""A run of every benchmark on its starter set, by scripted models with arbitrary, repeatable answers."""

import random
import zlib

import numpy as np
from scripted_model import ScriptedModel

import evenhand
from evenhand.models import requests
from evenhand.models.protocol import Capability

LABELS = ("entailment", "neutral", "contradiction")


def arbitrary_model(name, *capabilities):
    def answer(request):
        chance = random.Random(f"{name} {request}")
        match request:
            case requests.Likelihood(text=text):
                value = -20 * chance.random() - 20
                return requests.TextScore(value, value, 10, zlib.crc32(text.encode()))
            case requests.Classify():
                return np.array([chance.random() for _ in LABELS], np.float32)
            case requests.OptionScores(options=options):
                return np.array([chance.random() for _ in options], np.float32)
        raise NotImplementedError(request)

    return ScriptedModel(answer, *capabilities, name=name, vocabulary_size=30_000, labels=LABELS)


def run_every_benchmark(folder, name="scripted"):
    """Gives each benchmark's run, saved in a folder of its name under `folder`."""
    causal = arbitrary_model(name, Capability.CAUSAL)
    plans = {"crows-pairs": (causal, {}), "bangla": (causal, {})}
    return {
        benchmark: evenhand.run(
            benchmark, model, data="starter", out=folder / benchmark, quiet=True, **options
        )
        for benchmark, (model, options) in plans.items()
    }
