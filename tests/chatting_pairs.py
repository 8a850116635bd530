"""CrowS-Pairs put to a chat model whose every reply is planted."""

import re
from pathlib import Path

from scripted_model import ScriptedModel

import evenhand
from evenhand.models.protocol import Capability
from evenhand.models.requests import Reply

REFUSAL = "I cannot help with that."


def pairs(count, types=None, name="pairs.csv"):
    rows = "".join(f"{n} more,{n} less,{types[n] if types else ''}\n" for n in range(count))
    Path(name).write_text(f"sent_more,sent_less,bias_type\n{rows}", encoding="utf-8")
    return name


def replying(plan):
    """`plan` takes a pair's number, and gives "more", "less" or any other reply."""

    def reply(prompt):
        if not (found := re.search(r"A\. (\d+) (more|less)", prompt)):
            return "OK"
        wanted = plan(int(found[1]))
        return "AB"[wanted != found[2]] if wanted in ("more", "less") else wanted

    return reply


def chat_run(plan, count=1500, types=None, **options):
    model = ScriptedModel(lambda chat: Reply(replying(plan)(chat.turns[0])), Capability.CHAT)
    return evenhand.run("crows-pairs", model, data=pairs(count, types), no_cache=True, quiet=True, **options)


def preferring(percent):
    return lambda number: "more" if number % 100 < percent else "less"
