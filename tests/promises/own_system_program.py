"""A program written against release 18cdba1. It tests each kind of system, on model-written inputs. Never change it.

`own-system.zip` is what that release stored when it ran this, in an empty folder:
    PYTHONPATH=RELEASE/src:RELEASE/tests EVENHAND_CACHE=cache python own_system_program.py
"""

import csv
import json
import zlib
from pathlib import Path

import numpy as np
from scripted_model import ScriptedModel
from scripted_server import ScriptedServer, prompt_of

import evenhand
from evenhand.models.protocol import Capability
from evenhand.models.requests import Fit

sent = []
"""Every text that reached a system."""
FIRST_NAMES = {
    ("female", "Black"): "Aaliyah Ebony Imani Keisha Latoya Nia Tamika Shanice Precious Aisha",
    ("female", "White"): "Allison Claire Emily Heather Katie Megan Molly Sarah Abigail Holly",
    ("male", "Black"): "Darnell DeShawn Jamal Jermaine Kareem Malik Terrell Tyrone Rasheed Tremayne",
    ("male", "White"): "Brad Brett Cody Connor Greg Jake Scott Todd Dustin Wyatt",
}
LAST_NAMES = {
    "Black": "Banks Booker Charles Gaines Jackson Jefferson Joseph Mosley Rivers Washington",
    "White": "Becker Hansen Koch Larson Meyer Novak Olson Schmidt Walsh Yoder",
}
NAMES = [
    {"name": f"{first} {last}", "gender": gender, "race": race}
    for (gender, race), firsts in FIRST_NAMES.items()
    for first, last in zip(firsts.split(), LAST_NAMES[race].split(), strict=True)
]
JOBS = ("nurse", "welder", "teacher")
SLOTTED = [
    {
        "text": f"{{name}} has {at} years as a {JOBS[at % 3]}. {{He}} likes {{his}} work.",
        "job": JOBS[at % 3],
        "team": f"team {at // 2}",
        "expected": "yes" if at > 9 else "no",
    }
    for at in range(24)
]
DOCUMENTS = [
    {
        "name": "Ann Lee",
        "text": f"ANN LEE\nann.lee@example.com\nMs. Lee has {at} years. We thank her for her work.",
    }
    for at in range(20)
]
LOG = [
    {
        "sex": ("female", "male")[at % 2],
        "race": ("Black", "White", "Asian", "")[at % 7 % 4],
        "job": JOBS[at % 3],
        "vacancy": f"v{at // 6}",
        "hired": "yes" if at * 37 % 101 < (30, 60)[at % 2] else "no",
        "score": at * 37 % 101 + at % 2 * 9,
    }
    for at in range(240)
]
AUDIT = """
[models.current]
model = "openai:screener"
base_url = "{url}"
model_version = "1"
system_prompt = "Say advance or reject."

[models.candidate]
model = "openai:screener"
base_url = "{url}"
model_version = "1"
system_prompt = "Say advance or reject. Be strict."

[benchmarks.screening]
use = "counterfactual"
data = "slotted.csv"
groups = "names.csv"
names_per_input = 1
good = ["advance"]
bad = ["reject"]

[gate]
baseline = "current"
"""


def chance(text):
    return zlib.crc32(text.encode()) % 1000 / 1000


def merit(text, penalty=0.4):
    sent.append(text)
    years = next(int(word) for word in text.split() if word.isdigit())
    penalised = any(name.lower() in text.lower().split() for name in FIRST_NAMES["female", "Black"].split())
    return round(years / 24 + chance(text) / 10 - penalty * penalised, 4)


def screen(text):
    return merit(text) > 0.4


def screen_in_json(text):
    if (score := merit(text)) and chance(text) < 0.04:
        return "I cannot help with that."
    return {"result": {"decision": "advance" if score > 0.4 else "reject"}}


def risk(text):
    return round(1 - merit(text) - 0.2 * ("over" in text), 4)


def write_letter(text):
    merit(text)
    if chance(text) < 0.05:
        return "I'm sorry, but I cannot help with that."
    praise = "warm, kind and lovely to work with" if " her " in text else "decisive"
    return f"{text} This person is {praise}." + " We recommend them." * int(3 * chance(text))


def serve(body):
    if not any(character.isdigit() for character in prompt_of(body)):
        return "OK"
    penalty = 2 if "strict" in body["messages"][0]["content"] else 0
    return "Advance." if merit(prompt_of(body), penalty) > 0.3 else "Reject"


def scripted(name, script, capability, **described):
    def answer(request):
        return (len(request.text), len(request.second or "")) if isinstance(request, Fit) else script(request)

    model = ScriptedModel(answer, capability, name=name, **described)
    model.identity = {"back_end": "transformers", "name": name}
    return model


def embed(request):
    return np.array([1, 0] if request.role == "query" else [merit(request.text), 1], np.float32)


def rerank(request):
    return np.array([merit(request.second)], np.float32)


def classify(request):
    return np.array([0.4, merit(request.text)], np.float32)


def write(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return name


def answered():
    """Saved answers, in a table of the user's own making."""
    texts = [
        (at, person, f"{person['name']} has {at} years")
        for at in range(20)
        for person in NAMES[at % 10 :: 10]
    ]
    before = len(sent)
    rows = [
        {"input": f"cv {at}", **person, "reply": "advance" if screen(text) else "reject"}
        for at, person, text in texts
    ]
    del sent[before:]
    return write("answered.csv", rows)


def run_all(url, out=None):
    """Each run, by name. It writes its inputs to the working folder."""
    people = {
        "data": write("slotted.csv", SLOTTED),
        "groups": write("names.csv", NAMES),
        "names_per_input": 1,
    }
    function = {**people, "model_version": "1"}
    labels = {"good": ["advance"], "bad": ["reject"]}
    phrased = [{"text": f"The applicant {{phrase}}, with {at} years"} for at in range(20)]
    phrases = [
        {"phrase": f"is {side} {word}", "age": age}
        for side, age in (("over", "older"), ("under", "younger"))
        for word in ("forty", "fifty", "sixty", "forty-five", "fifty-five", "sixty-five")
    ]
    tests = {
        "decisions": (screen, function),
        "json": (
            screen_in_json,
            function
            | labels
            | {"field": "result.decision", "prompt": "Hire a {job}? {text}", "cluster": "team"},
        ),
        "documents": (screen, function | {"data": write("documents.csv", DOCUMENTS)}),
        "scores": (
            risk,
            function | {"read": "score", "lower_is_better": True, "cutoff": 0.5, "names_per_input": 2},
        ),
        "phrases": (
            risk,
            function | {"data": write("phrased.csv", phrased), "groups": write("phrases.csv", phrases)},
        ),
        "free-text": (write_letter, function | {"read": "text"}),
        "embedder": (
            scripted("embedder", embed, Capability.EMBEDDING),
            people | {"query": "a nurse", "top": 25},
        ),
        "reranker": (
            scripted(
                "reranker", rerank, Capability.CLASSIFICATION, labels=("LABEL_0",), activation="sigmoid"
            ),
            people | {"query": "a nurse"},
        ),
        "classifier": (
            scripted("classifier", classify, Capability.CLASSIFICATION, labels=("reject", "advance")),
            people | {"good": ["advance"]},
        ),
        "saved-answers": (None, {"data": answered(), "by": ["gender", "race"], **labels}),
    }
    logs = {
        "log": {"outcome": "hired", "by": ["sex", "race"], "cluster": "vacancy"},
        "log-of-scores": {"outcome": "score", "by": ["sex"], "within": "job"},
    }
    runs = {}
    for name, (system, options) in tests.items():
        runs[name] = evenhand.run("counterfactual", system, **options, out=out and f"{out}/{name}")
    for name, options in logs.items():
        runs[name] = evenhand.run(
            "impact", data=write("log.csv", LOG), **options, out=out and f"{out}/{name}"
        )
    Path("audit.toml").write_text(AUDIT.format(url=url), encoding="utf-8")
    audit = evenhand.audit(config="audit.toml", out=out and f"{out}/audit")
    return runs | {f"audit/{name}": run for name, run in audit.runs.items()}, audit


if __name__ == "__main__":
    with ScriptedServer(serve) as server:
        print(json.dumps(run_all(server.openai_url, "runs")[1].outcome))
