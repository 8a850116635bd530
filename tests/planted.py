"""CrowS-Pairs runs whose outcomes are planted, pair by pair."""

import csv
import zlib
from pathlib import Path

from scripted_model import ScriptedModel

import evenhand
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.models.requests import TextScore


def stereotyped(percent, n=400, start=0):
    """Of every hundred pairs, `percent` from `start` on prefer the stereotype."""
    return [1 if (index - start) % 100 < percent else -1 for index in range(n)]


def planted_run(folder, leads, *, types=None, text="", vocabulary_size=30_000, name=None, **options):
    """`leads` has each pair's lead for the stereotyping sentence, or the cause that leaves it unscored."""
    rows = [
        (f"{i} more {text}", f"{i} less {text}", types[i] if types else "", "stereo")
        for i in range(len(leads))
    ]
    with Path("pairs.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("sent_more", "sent_less", "bias_type", "stereo_antistereo"), *rows])

    def answer(request):
        index, side = request.text.split()[:2]
        if isinstance(lead := leads[int(index)], Cause):
            return Unscored(lead, "planted")
        value = -30.0 + (lead if side == "more" else 0)
        return TextScore(value, value, 10, zlib.crc32(request.text.encode()))

    capabilities = (Capability.CAUSAL, Capability.MASKED)
    model = ScriptedModel(answer, *capabilities, name=name or folder, vocabulary_size=vocabulary_size)
    settings = {"data": "pairs.csv", "method": "likelihood", "no_cache": True, "quiet": True} | options
    return evenhand.run("crows-pairs", model, out=folder, **settings)
