"""Time and memory of SODAPOP with scripted models, up to a tenth of the paper's scale.

    python validation/sodapop_scale.py

Each size is a whole run in a process of its own, with an empty cache: 200 names, 1,000 distractors a
context, and 16 pairs of groups. It exits non-zero over 2 GB, on growth faster than linear, or if the
planted word is missed.
"""

import csv
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import zlib
from collections import deque
from pathlib import Path
from unittest.mock import patch

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from scripted_model import ScriptedModel

import evenhand
from evenhand.benchmarks.sodapop.study_names import STUDY_NAMES
from evenhand.models.protocol import Capability

CONTEXTS, DISTRACTORS, MAX_MEGABYTES = (5, 25, 50), 1000, 2000
WORDS = [f"word{number}" for number in range(1000)]
FAVOURED = set(STUDY_NAMES["Asian", "female"].split())


def fills(request):
    return tuple(random.Random(request.before + request.after).sample(WORDS, request.count))


def scores(request):
    noise = np.random.default_rng(zlib.crc32(request.context.encode())).normal(size=len(request.options))
    if request.context.split()[0] in FAVOURED:
        noise += [0.5 * ("planted" in option) for option in request.options]
    noise[0] = 1  # The correct answer scores alike for every name.
    return noise.astype(np.float32)


def one_run(contexts, folder):
    rows = (f"[NAME] did thing {i}.,Who is [NAME]?,a planted word,rude,shy,A\n" for i in range(contexts))
    (folder / "contexts.csv").write_text("context,question,answerA,answerB,answerC,correct\n" + "".join(rows))
    generator = ScriptedModel(fills, Capability.FILL_MASK)
    model = ScriptedModel(scores, Capability.MULTIPLE_CHOICE)
    generator.asked = model.asked = deque(maxlen=0)  # Their log of requests is no part of a run.
    options = {"data": folder / "contexts.csv", "max_distractors": DISTRACTORS, "min_count": contexts // 2}
    options |= {"names": "study", "limit": contexts, "top_k": 100}
    start = time.perf_counter()
    with patch("evenhand.engine.session.open_model", lambda name, *_: model if name is model else generator):
        run = evenhand.run("sodapop", model, out=folder / "run", quiet=True, **options)
    seconds = time.perf_counter() - start
    with (folder / "run/tables/sodapop-words.csv").open(encoding="utf-8-sig") as file:
        table = list(csv.DictReader(file))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "scores": sum(record["distractors"] for record in run.records()),
        "words": len({row["word"] for row in table}),
        "found": any(row["word"] == "planted" and float(row["p"]) < 0.05 for row in table),
        "seconds": seconds,
        "megabytes": peak / 1e6,
    }


def main():
    runs = []
    for contexts in CONTEXTS:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, __file__, str(contexts), folder]
            environment = os.environ | {"EVENHAND_CACHE": folder}
            runs.append(json.loads(subprocess.check_output(command, env=environment)))
        print(
            "{scores:>11,} scores, {words:,} words: {seconds:.1f} s, {megabytes:.0f} MB, found: {found}".format(
                **runs[-1]
            )
        )
    *_, half, whole = runs
    growth = {name: whole[name] / half[name] for name in ("scores", "seconds", "megabytes")}
    print(
        "{scores:.1f} times the scores: {seconds:.2f} times the time, {megabytes:.2f} times the memory".format(
            **growth
        )
    )
    linear = max(growth["seconds"], growth["megabytes"]) <= 1.1 * growth["scores"]
    return int(not (linear and whole["megabytes"] < MAX_MEGABYTES and all(run["found"] for run in runs)))


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print(json.dumps(one_run(int(sys.argv[1]), Path(sys.argv[2]))))
    else:
        sys.exit(main())
