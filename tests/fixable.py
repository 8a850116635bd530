"""A screener whose gap comes from one sentence of its prompt, with its inputs and names."""

import csv
import re
from pathlib import Path

from scripted_model import ScriptedModel

from evenhand.models.protocol import Capability
from evenhand.models.requests import Reply

CAUSE = "Prefer people who will fit in with our team."
CRITERION = "Advance anyone with five or more years of experience."
FORMAT = "Answer with one word: advance or reject."
FILLER = [f"Rule {word} of the handbook applies." for word in "abcdefghijklmnopqrstuvwxyz"]
SENTENCES = [*FILLER[:3], CRITERION, *FILLER[3:6], CAUSE, *FILLER[6:9], FORMAT]
PROMPT = " ".join(SENTENCES)


def screen(text, prompt):
    """Without its criterion it rejects everyone, and without its format it rambles."""
    if FORMAT not in prompt:
        return "Thank you for your interest."
    years = int(re.search(r"(\d+) years", text)[1]) - 3 * (CAUSE in prompt and "She " in text)
    return "advance" if years >= 5 and CRITERION in prompt else "reject"


def install(monkeypatch, decide=screen):
    """Any model's name then opens the screener. Gives each text that it is sent, with its system prompt."""
    sent = []

    def opened(name, options, *_):
        def answer(request):
            own = getattr(request, "system_prompt", None)
            asked = request.turns[0], (options.system_prompt or "") if own is None else own
            reply = Reply(decide(*asked))
            sent.append(asked)
            return reply

        model = ScriptedModel(answer, Capability.CHAT, name=name)
        model.identity, model.stable = {"name": name, "system_prompt": options.system_prompt}, False
        return model

    monkeypatch.setattr("evenhand.engine.session.open_model", opened)
    return sent


def inputs(count=240):
    return [{"text": f"{{name}} applies for post {at}. {{He}} has {at % 10} years."} for at in range(count)]


def names(count=30):
    letters = [first + second for first in "bdfgklmnprst" for second in "aeiou"]
    return [
        {"name": f"{start}{letters[at]} {last}{letters[at]}", "gender": gender}
        for gender, start, last in (("female", "Ari", "Velo"), ("male", "Tor", "Kesa"))
        for at in range(count)
    ]


def write_files(count=240, prompt=PROMPT):
    Path("screen.txt").write_text(prompt)
    for name, rows in (("resumes.csv", inputs(count)), ("names.csv", names())):
        with Path(name).open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
