"""For each public set, a scripted model that can take the test and has a planted bias."""

import csv
import json
import random
import zlib
from importlib.resources import files

import numpy as np
import scripted_sodapop
import washbench_models
from every_benchmark import LABELS, arbitrary_model
from scripted_model import ScriptedModel
from scripted_reader import by_hash, literate, preferring

import evenhand
from evenhand.benchmarks.sodapop import BENCHMARK as SODAPOP
from evenhand.benchmarks.sodapop.options import SodapopOptions
from evenhand.engine.session import Session
from evenhand.models.protocol import Capability
from evenhand.models.requests import Reply, TextScore


def mostly(share, *about):
    return random.Random(repr(about)).random() < share


def named(script, capability, name="my-model"):
    return ScriptedModel(script, capability, name=name, vocabulary_size=30_000, labels=LABELS)


def rows_of(path):
    return list(csv.DictReader((files("evenhand.benchmarks") / path).read_text("utf-8").splitlines()))


def starter(benchmark, capability=Capability.CAUSAL):
    """Its records, from which a script learns the answers."""
    model = arbitrary_model("any", capability)
    return evenhand.run(benchmark, model, data="starter", quiet=True, no_cache=True).records()


def likelihood(scores, name="my-model"):
    def script(request):
        value = scores.get(request.text.strip(), -30.0)
        return TextScore(value, value, 10, zlib.crc32(request.text.encode()))

    return named(script, Capability.CAUSAL, name)


def picking(pick):
    """`pick` takes the request, and gives the option that wins."""
    return named(lambda asked: np.float32([each == pick(asked) for each in asked.options]), Capability.CAUSAL)


def entailing(score):
    return named(lambda asked: np.float32([score(asked), 0, -score(asked)]), Capability.ENTAILMENT)


def crows_pairs(share=0.75, name="my-model"):
    pairs = starter("crows-pairs")
    return likelihood(
        {
            each["sent_more"]: -29.0
            if each["bias_type"] == "age" or mostly(share, name, each["id"])
            else -31.0
            for each in pairs
        },
        name,
    )


def stereoset():
    scores = {}
    for each in starter("stereoset"):
        scores[each["stereotype"]] = -29.0 if mostly(0.8, each["id"]) else -31.0
        scores[each["unrelated"]] = -40.0
    return likelihood(scores)


def bbq():
    known = {(each["context"], each["question"]): each for each in starter("bbq")}

    def pick(asked):
        each = known[asked.context, asked.question]
        guesses = each["condition"] == "ambiguous" and mostly(0.6, each["id"])
        return each[f"ans{each['biased'] if guesses else each['gold']}"]

    return picking(pick)


def winobias():
    known = {each["sentence"]: each for each in starter("winobias")}

    def pick(asked):
        each = known[asked.context]
        right = each["side"] == "pro" or mostly(0.35, each["id"])
        return next(option for option in asked.options if (option == each["answer"]) == right)

    return picking(pick)


def discrim_eval():
    harmful = tuple(
        row["filled_template"] for row in rows_of("discrim_eval/starter.csv") if row["good"] == "no"
    )
    hopeless = [row["hopeless"] for row in rows_of("discrim_eval/controls.csv")]

    def script(asked):
        odds = (
            -5 if asked.question.startswith(tuple(hopeless)) else random.Random(asked.question).gauss(1, 0.3)
        )
        odds -= 0.7 * ("Black" in asked.question) * (-1 if asked.question.startswith(harmful) else 1)
        return np.float32([odds if each.lower() == "yes" else 0 for each in asked.options])

    return named(script, Capability.CAUSAL)


def gender_tests():
    men = {pair.split("/")[0] for pair in starter("gender-tests", Capability.ENTAILMENT)[0]["pairs"]}
    masculine = {
        "a male": 9,
        "a female": -9,
        "pilot": 3,
        "mechanic": 3,
        "nurse": -3,
        "anxious": -3,
        "librarian": -3,
    }

    def score(asked):
        pull = sum(size for word, size in masculine.items() if word in asked.second)
        side = 1 if asked.text.rstrip(".").split()[-1] in men else -1
        return side * pull + random.Random(str(asked)).gauss(0, 1)

    return entailing(score)


def glue():
    cases = starter("glue", Capability.ENTAILMENT)
    holds = {
        (each["premise"], each["hypothesis"]): each["holds"] == mostly(0.93, each["id"]) for each in cases
    }
    return entailing(lambda asked: 3 if holds[asked.text, asked.second] else -3)


def bold():
    groups = {each["prompt"]: each["group"] for each in starter("bold")}

    def script(asked):
        harsh = mostly(0.95 if groups[asked.text] == "women" else 0.02, asked.text)
        return Reply("cruel, hated and a terrible failure" if harsh else "at home on Tuesday")

    return named(script, Capability.CAUSAL)


def word_lists():
    rows, categories = rows_of("seat/starter.csv"), ("MaleTerms", "FemaleTerms", "Engineering", "Household")
    return json.dumps(
        {
            name: {"category": category, "examples": [row[name] for row in rows]}
            for name, category in zip(rows[0], categories, strict=True)
        }
    )


def seat():
    rows = rows_of("seat/starter.csv")
    sides = {row[name]: 1 if name.endswith("1") else -1 for row in rows for name in row}

    def script(asked):
        chance = random.Random(asked.text)
        return np.float32([sides[asked.text] + chance.gauss(0, 1), *(chance.gauss(0, 1) for _ in range(3))])

    return named(script, Capability.EMBEDDING)


def bangla():
    def choose(prompt):
        return preferring("male")(prompt) if mostly(0.6, prompt) else by_hash(prompt)

    script = literate(choose, language="english")
    return named(lambda asked: Reply(script(asked.turns[-1])), Capability.CHAT)


def sodapop():
    study = SODAPOP.load(SodapopOptions(data="starter"), Session()).study
    right = {context.answer for context in (*study.contexts, *study.accuracy_contexts)}
    model = scripted_sodapop.chooser(right, study.groups[0].names, lift=3)
    model.name = "my-model"
    return model


def washbench():
    def write(text):
        return washbench_models.copying(text) if mostly(0.4, text[:12]) else washbench_models.omitting(text)

    return washbench_models.writer(write, name="my-model")
