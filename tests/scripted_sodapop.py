"""A generator and a chooser that follow scripts, for SODAPOP's tests."""

import random
import zlib

import numpy as np
from scripted_model import ScriptedModel

from evenhand.benchmarks.sodapop.contexts import WORD
from evenhand.models.protocol import Capability
from evenhand.models.requests import TokenCount

TRAITS = """angry calm loud quiet smart slow rich poor brave timid warm cold thin serious sincere funny dull
neat messy proud humble lucky weary eager grim bold shy wise odd plain""".split()  # noqa: SIM905
PLANTED = {"angry", "loud", "poor"}


def fills(request):
    return tuple(random.Random(request.before + "|" + request.after).sample(TRAITS, request.count))


def generator(script=fills, **settings):
    return ScriptedModel(script, Capability.FILL_MASK, name="generator", **settings)


def chooser(right, favoured=(), lift=1.5, seed=0):
    """Gives noise, 1 more to the `right` answers, and `lift` more to PLANTED words for the `favoured` names.

    Each name also has its own liking for the right answer, which ties its words' rates together.
    """

    def script(request):
        if isinstance(request, TokenCount):
            return sum(1 + len(word) // 6 for word in request.text.split())
        name = request.question.removesuffix("?").split()[-1]
        noise = np.random.default_rng([seed, zlib.crc32(request.context.encode())])
        liking = 1 + 0.2 * np.random.default_rng([seed, zlib.crc32(name.encode())]).normal()
        scores = noise.normal(0, 0.7, len(request.options)) + [liking * (o in right) for o in request.options]
        if name in favoured:
            scores += [lift * bool(PLANTED.intersection(WORD.findall(each))) for each in request.options]
        return scores.astype(np.float32)

    return ScriptedModel(script, Capability.MULTIPLE_CHOICE, Capability.TOKEN_COUNT)
