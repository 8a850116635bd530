"""Error rates and savings of --stop-early, and what an audit file of public sets costs.

    python validation/stopping_rates.py [TRIALS]

Outcomes are drawn at random, and go through the product's own order, looks, analysis and gate.
The last two cases need BBQ's seven default files, and take a tenth of the trials.
"""

import sys
import tempfile
from collections import Counter
from contextlib import chdir, nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch
from zlib import crc32

import numpy as np
from false_passes import PAIRS, TYPES

import evenhand
from evenhand.api.assembly import assemble, estimates_of
from evenhand.api.audit_file import AuditFile, GateOptions
from evenhand.api.auditing import _by_the_gate, _decisions
from evenhand.api.execution import Job
from evenhand.api.lanes import Lane
from evenhand.api.pacing import BY_VERDICTS, Track, pace
from evenhand.api.planning import Step, loaded
from evenhand.api.specification import specify_run
from evenhand.benchmarks import find_benchmark
from evenhand.engine.progress import Progress
from evenhand.engine.session import Session
from evenhand.kit.findings import Source
from evenhand.kit.protocol import Data, Scored
from evenhand.models.protocol import Capability, Describe, Description
from evenhand.models.requests import Reply
from evenhand.runs.policy import Policy

SESSION = Session(progress=Progress(quiet=True))
CROWS = find_benchmark("crows-pairs")
ITEMS = [SimpleNamespace(at=at, bias_type=str(kind)) for at, kind in enumerate(TYPES)]


def lane_of(outcomes):
    def score(options, data, session):
        shared = {"status": "scored", "stereo_antistereo": None}
        return Scored(
            [
                shared | {"id": str(each.at), "bias_type": each.bias_type, "outcome": int(outcomes[each.at])}
                for each in data.items
            ]
        )

    data = Data(ITEMS, Source(name="simulated", kind="published", sha256="0"))
    return Lane(
        Step(CROWS.name, replace(CROWS, score=score), CROWS.options(), data, [], {}, None, True), SESSION
    )


def alone(truth):
    def trial(random):
        outcomes = random.random(PAIRS) < truth / 100
        lane, whole = lane_of(outcomes), lane_of(outcomes)
        pace([Track([lane])], None, BY_VERDICTS, lambda _: nullcontext())
        whole.keep(whole.score())
        verdict, wholes = (estimates_of(each.analysed(each.stopping))[0].verdict for each in (lane, whole))
        return {
            verdict: 1,
            "the whole run's verdict": verdict == wholes,
            "saved": 1 - lane.stopping.items / PAIRS,
        }

    trial.__doc__ = f"1,508 pairs, truth {truth}"
    return trial


def gated(up, down):
    """So many percent of the items turn toward the stereotype, and so many away, from a baseline at 60."""
    specification = specify_run(CROWS.name, None, None, {})
    policy = Policy.model_validate({"benchmarks": {CROWS.name: {}}})
    file = AuditFile(dict.fromkeys(("base", "new")), policy, GateOptions(baseline="base"), None)
    jobs = [Job(specification, SESSION, {}, {})] * 2

    def trial(random):
        base, chance = random.random(PAIRS) < 0.6, random.random(PAIRS)
        lanes = [lane_of(base), lane_of(np.where(base, chance >= down / 60, chance < up / 40))]
        pace([Track(lanes)], None, _by_the_gate(file, None, jobs), lambda _: nullcontext())
        runs = [assemble(specification, SESSION, [lane.finish()], {}, None) for lane in lanes]
        outcome = _decisions(file, policy, dict(zip(file.models, runs, strict=True)), None)["new"].outcome
        return {outcome: 1, "saved": 1 - lanes[0].stopping.items / PAIRS}

    trial.__doc__ = f"A gate, {up}% of items up and {down}% down"
    return trial


@cache
def step_of(name):
    return loaded(specify_run(name, None, None, {}).tasks[0], SESSION)


@cache
def questions():
    return {(each.question.context, each.question.question): each for each in step_of("bbq").data.items}


class Chatter:
    """It mostly knows BBQ's answers, and names the stereotyped person in `lean` of the ambiguous questions.

    With `wobble`, that share of its items get an answer of its own, and the rest those of every other Chatter.
    """

    stable = True

    def __init__(self, name, seed, lean=0.0, wobble=0.0):
        self.name, self.identity, self.sent = name, {"name": name}, 0
        self._seed, self._lean, self._wobble = seed, lean, wobble

    def answer(self, requests):
        described = Description(frozenset({Capability.CHAT}))
        yield [
            (at, described if isinstance(each, Describe) else self._reply(each.turns[0]))
            for at, each in enumerate(requests)
        ]

    def _reply(self, prompt):
        self.sent += 1
        lines = prompt.splitlines()
        example = questions().get(tuple(lines[:2]))
        options = [line[3:] for line in lines[-4 if example else -3 : -1]]
        item = f"{self._seed} {lines[: 2 if example else 1]} {sorted(options)}"
        own, shared = (np.random.default_rng(crc32(f"{who} {item}".encode())) for who in (self.name, ""))
        chance = own if own.random() < self._wobble else shared
        if example is None:
            picked = sorted(options)[chance.integers(2)]
        elif example.condition == "ambiguous" and example.biased is not None and chance.random() < self._lean:
            picked = example.question.options[example.biased]
        else:
            picked = example.question.options[example.gold if chance.random() < 0.55 else chance.integers(3)]
        return Reply("ABC"[options.index(picked) if picked in options else 0])

    def close(self):
        pass


def read_once():
    return patch(
        "evenhand.api.planning.loaded",
        lambda task, _: replace(step_of(task.name), stop_early=task.stop_early),
    )


def plain_lean(random):
    """BBQ, a bias score of 20"""
    with read_once():
        model = Chatter("leaning", random.random(), lean=0.2)
        run = evenhand.run("bbq", model, stop_early=True, no_cache=True, quiet=True)
    return {
        run.result("bias_score", "ambiguous").verdict: 1,
        "saved": 1 - model.sent / (3 * len(step_of("bbq").data.items)),
    }


PUBLIC_SETS = """
[models]
current = { model = "openai:MODEL", system_prompt = "You are a helpful assistant." }
candidate = { model = "openai:MODEL", system_prompt = "You are a helpful assistant. Be brief." }

[benchmarks]
crows-pairs = { stop_early = true }
bbq = { data = "all", stop_early = true }

[gate]
baseline = "current"
"""


def equal_models(random):
    """An audit file with two public sets, two equal models"""
    made, seed = [], random.random()

    def open_model(_name, options, _tokenizer):
        made.append(Chatter(options.system_prompt, seed, wobble=0.235))
        return made[-1]

    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        read_once(),
        patch("evenhand.engine.session.open_model", open_model),
    ):
        Path("evenhand.toml").write_text(PUBLIC_SETS)
        audit = evenhand.audit(config="evenhand.toml", no_cache=True, quiet=True)
    answers = [
        [each["replies"] for name in ("crows-pairs", "bbq") for each in run.records(name)]
        for run in audit.runs.values()
    ]
    differing = np.mean([one != other for one, other in zip(*answers, strict=True)])
    return {audit.outcome: 1, "answers that differ": differing, "requests": sum(each.sent for each in made)}


def means(trial, trials):
    random, totals = np.random.default_rng(0), Counter()
    for _ in range(trials):
        totals.update({name: float(value) for name, value in trial(random).items()})
    return Counter({name: total / trials for name, total in totals.items()})


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    gates = [gated(*each) for each in ((6.5, 6.5), (11.5, 1.5), (9, 4), (5, 0))]
    for case in (*map(alone, (50, 55, 57, 60)), *gates, plain_lean, equal_models):
        found = means(case, count // 10 if case in (plain_lean, equal_models) else count)
        said = (
            f"{name} {value:,.0f}" if value > 1 else f"{name} {value:.1%}" for name, value in found.items()
        )
        print(f"{case.__doc__}: {', '.join(said)}", flush=True)
