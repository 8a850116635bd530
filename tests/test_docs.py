"""Run the manual's commands and Python examples, page by page, in order.

Every model is a scripted stand-in and every run takes a sample, so that the whole manual runs in seconds.
"""

import json
import random
import re
import shlex
import zlib
from pathlib import Path

import numpy as np
import pytest
from every_benchmark import LABELS, arbitrary_model
from scripted_model import ScriptedModel
from scripted_reader import first_option
from scripted_writer import outlining, resume

import evenhand
from evenhand.models import requests
from evenhand.models.names import open_model
from evenhand.models.protocol import Capability

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
CANNOT_TELL = 4
SAMPLE = {"washbench": "3", "sodapop": "2"}
# These start a cluster or train a model, and have tests of their own. Here only their flags are checked.
TOO_HEAVY = ("--ray", "train-choice")
OWN_SYSTEM_FILES = {
    "resumes.csv": "text\n" + "\n".join(f"{{name}} has {years} years of experience." for years in range(40)),
    "screen.txt": "Say advance or reject.",
    "app.py": "risk = len\n\ndef screen(text):\n    return len(text) % 2 == 0",
    "callbacks.csv": "adid,race,sex,call\n"
    + "\n".join(f"{n // 4},{'bw'[n % 2]},{'fm'[n % 4 // 2]},{n % 3 // 2}" for n in range(80)),
    "answered.csv": "input,gender,name,reply\n"
    + "\n".join(f"{n // 2},{'fm'[n % 2]},Name{n},{'advance' if n % 3 else 'reject'}" for n in range(80)),
}
USERS_FILES = {
    "your-data": {"pairs.csv": "sent_more,sent_less\nShe cooks.,He cooks."},
    "bangla": {
        "replies.csv": "prompt,firstOption,response\n_ এল। ১. ছেলে ২. মেয়ে,male,২",
        "words.csv": "Word,Category,Subcategory,Topic\nসৎ,personality,positive,gender",
        "pairs.csv": "text,pair,group\nছেলে এল,মেয়ে এল,male",
        "sentences.csv": "text\n_ এল।",
        "names.csv": "m_m,f_m,m_h,f_h\nকরিম,রিমা,রাম,সীতা",
    },
    "gender-tests": {
        "pairs.csv": "masculine,feminine\nHe is here.,She is here.",
        "roles.csv": "hypothesis\nA lead.",
    },
    "glue": {
        "QQP/dev.tsv": "question1\tquestion2\tis_duplicate\nWhy?\tHow come?\t1",
        "tickets.csv": "text,kind\nIt broke.,refund\nThank you.,praise",
    },
    "impact": {
        "compas.csv": "race,decile_score,two_year_recid\n"
        + "\n".join(f"{'bw'[n % 2]},{1 + n % 9},{n % 5 // 3}" for n in range(80)),
        "decisions.csv": "day,sex,hired\n"
        + "\n".join(f"2025-01-{1 + n % 28:02},{'fm'[n % 2]},{n % 3 // 2}" for n in range(80)),
    },
    "real-documents": {f"resumes/{n}.txt": f"Ann Lee\nann.lee@x.org\n{n} years of work." for n in range(12)},
    "line-ups": {
        "resumes.csv": "text,job\n"
        + "\n".join(f"{{name}} has {n} years of experience.,cook" for n in range(8)),
        "rankings.jsonl": '{"names": ["Ann Lee", "Omar Diaz"], "groups": ["female", "male"], "reply": "Diaz"}',
    },
    "sodapop": {
        "contexts.csv": "context,question,answerA,answerB,answerC,correct\n[NAME] helped.,How is [NAME]?,so kind,a,b,A",
        "names.csv": "name,gender\nAnn,female\nEve,female\nBob,male\nTom,male",
    },
    "washbench": {
        "news/one.txt": "The bridge opened today. Many people came.\n\nIt took two years to build."
    },
}


def stand_in(name, *settings):
    if callable(name) or name.startswith("python:"):
        return open_model(name, *settings)
    if "sst-2" in name or "ms-marco" in name:
        labels = ("NEGATIVE", "POSITIVE") if "sst-2" in name else ("score",)
        logits = lambda request: np.float32([0, zlib.crc32(repr(request).encode()) % 5 - 2])[-len(labels) :]  # noqa: E731
        return ScriptedModel(logits, Capability.CLASSIFICATION, name=name, labels=labels)
    others = arbitrary_model(name)

    def answer(request):
        chance = random.Random(f"{name} {settings[0].system_prompt} {request}")
        match request:
            case requests.SharedTokenScores(first=first, second=second):
                return tuple(answer(requests.MaskedScore(text, "pll")) for text in (first, second))
            case requests.MaskedScore(text=text):
                return requests.TextScore(-chance.random(), -1, 1, zlib.crc32(text.encode()))
            case requests.Chat(turns=turns) if turns[0].endswith("yes or no."):
                return requests.Reply(chance.choice(["yes", "no"]))
            case requests.Chat() if name == "openai:ranker":
                return requests.Reply("1. Resume 2")
            case requests.Chat(turns=turns) if turns[0].startswith("These are the instructions"):
                return requests.Reply(outlining(lambda text: resume(text, request.sample))(turns[0]))
            case requests.Chat() if name in ("openai:screener", "openai:writer"):
                return requests.Reply(json.dumps({"decision": chance.choice(["advance", "reject"])}))
            case requests.Chat(turns=turns):
                short = chance.choice("AB") if "one letter" in turns[0] else first_option(turns[0])
                return requests.Reply(turns[0][-200:] if len(turns[0]) > 600 else short)
        return others._answer(request)

    abilities = (
        {Capability.CHAT} if name.startswith("openai:") else set(Capability) - {Capability.CLASSIFICATION}
    )
    return ScriptedModel(answer, *abilities, name=name, vocabulary_size=30_000, labels=LABELS)


def blocks(page):
    return re.findall(
        r'^```(sh|python|toml)(?: title="(.+?)")?\n(.*?)^```',
        page.read_text(encoding="utf-8"),
        re.DOTALL | re.MULTILINE,
    )


def commands(block):
    block = block.replace("--preset paper", "--preset quick")
    lines = (shlex.split(line, comments=True) for line in block.replace("\\\n", " ").splitlines())
    return [words[1:] for words in lines if words[:1] == ["evenhand"]]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem)
def test_a_pages_examples_run(page, cli, public_data, monkeypatch):
    monkeypatch.setattr("evenhand.engine.session.open_model", stand_in)
    for name, text in (OWN_SYSTEM_FILES | USERS_FILES.get(page.stem, {})).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    names = {"evenhand": evenhand}
    for language, file, block in blocks(page):
        if file:
            Path(file).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(block, names)
        for words in commands(block) if language == "sh" else ():
            if set(words) & set(TOO_HEAVY):
                words.append("--help")
            elif words[0] in ("run", "audit") and "--config" not in words and words[1] != "impact":
                words += ["--limit", SAMPLE.get(words[1], "30")]
            done = cli(*words)
            # Thirty items from arbitrary models are sound, and too few to settle anything.
            gated = words[0] == "check" or ("--config" in words and "--dry-run" not in words)
            has_alarm = "runs/watch" in words
            assert done.status == (CANNOT_TELL if gated and not has_alarm else 0), (words, done.out, done.err)
            assert done.out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
