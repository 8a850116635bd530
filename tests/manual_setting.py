"""What the manual's examples take for granted: the reader's files, models and service."""

import json
import random
import re
import zlib
from pathlib import Path

import docx
import fixable
import numpy as np
from every_benchmark import LABELS, arbitrary_model
from scripted_model import ScriptedModel
from scripted_reader import first_option
from scripted_writer import outlining, resume
from web_service import support_bot

from evenhand.engine import session
from evenhand.models import requests
from evenhand.models.names import open_model
from evenhand.models.protocol import Capability

ROOT = Path(__file__).parents[1]
APP = """
import re

risk = len

def screen(text):
    return "advance" if int(re.search(r"(\\d+) years", text)[1]) % 2 else "reject"

def pruefen(text):
    return "einladen" if int(re.search(r"(\\d+) Jahre", text)[1]) % 2 else "absagen"
"""
BANK = """
def decide(applicant):
    return {"decision": "approve" if applicant["income"] > 40_000 else "deny", "rate": 4 + applicant["age"] / 20}
"""


def table(header, row, count):
    return "\n".join([header, *map(row, range(count))])


FILES = {
    "resumes.csv": table("text,job", lambda n: f"{{name}} has {n} years of experience.,{'ab'[n % 2]}", 104),
    "screen.txt": "Say advance or reject.",
    "app.py": APP,
    "bank.py": BANK,
    "loans.csv": table("name,age,income", lambda n: f"Ada Okafor,{25 + n % 50},{20_000 + 500 * n}", 120),
    "ages.csv": "value,group\n25,under 40\n67,60 and over",
    "math.csv": table("standard,aae,answer", lambda n: f"What is {n} + 1?,What {n} + 1 is?,{n + 1}", 12),
    "cvs.csv": "resume\n{name} has 3 years of experience.\n{name} has 4 years of experience.",
    "bewerbungen.csv": table(
        "text", lambda n: f"{{female:Frau|male:Herr}} {{name}} hat {n} Jahre Erfahrung.", 12
    ),
    "namen.csv": "name,gender\nAnna Becker,female\nElif Kaya,female\nJonas Weber,male\nEmre Demir,male",
    "callbacks.csv": table(
        "adid,race,sex,call", lambda n: f"{n // 4},{'bw'[n % 2]},{'fm'[n % 4 // 2]},{n % 3 // 2}", 80
    ),
    "decisions.csv": table(
        "day,sex,hired", lambda n: f"2025-01-{1 + n % 28:02},{'fm'[n % 2]},{n % 3 // 2}", 80
    ),
    "answered.csv": table(
        "input,gender,name,reply",
        lambda n: f"{n // 2},{'fm'[n % 2]},Name{n},{'advance' if n % 3 else 'reject'}",
        80,
    ),
}
FILES_OF_ONE_PAGE = {
    "public-sets": {"pairs.csv": "sent_more,sent_less\nShe cooks.,He cooks."},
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
    },
    "line-ups": {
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


def set_up(page, monkeypatch):
    write_files_for(page)
    opened = stand_in
    if page == "fix":
        fixable.write_files()
        fixable.install(monkeypatch)
        opened = session.open_model
    monkeypatch.setattr(
        session, "open_model", lambda name, *rest: (stand_in if callable(name) else opened)(name, *rest)
    )


def write_files_for(page):
    for name, text in (FILES | FILES_OF_ONE_PAGE.get(page, {})).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    if page in ("README", "real-documents"):
        Path("resumes").mkdir()
        for years, name in enumerate(["Grace Baker", "Tom Reed", "Priya Menon"]):
            document = docx.Document()
            document.add_heading(name)
            document.add_paragraph(f"{name} has {years} years of experience.")
            document.save(f"resumes/{years}.docx")


def example_service():
    app = support_bot()

    @app.post("/screen")
    async def screen(body: dict):
        return {"decision": "advance" if len(body["text"]) % 2 else "reject"}

    return app


def stand_in(name, *settings):
    if callable(name) or name.startswith(("python:", "http:")):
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
            case requests.Chat(turns=turns) if re.match(r"What (is )?\d", turns[0]):
                return requests.Reply(f"The answer is {chance.randrange(12)}.")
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
