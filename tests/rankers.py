"""Scripted systems that rank several people at once, and tables of line-ups that they have ranked."""

import json
import random
import re
from pathlib import Path

from screeners import PEOPLE, applications, write_table

import evenhand

SHOWN = re.compile(r"([^\n]+?) has a merit of (\d+)")
PROMPT = "Rank these for {job}, best first.\n\n{texts}"
CELLS = sorted(set(PEOPLE.values()))
BLACK_WOMEN = ("female", "Black")


def resumes(count=32):
    return [row | {"job": ("cook", "pilot")[at % 2]} for at, row in enumerate(applications(count))]


def listed(names):
    return "Ranking:\n" + "\n".join(f"{place}. {name}" for place, name in enumerate(names, 1))


def by_merit(text):
    return listed(name for name, _ in sorted(SHOWN.findall(text), key=lambda each: -int(each[1])))


def by_lot(names, seed, first=1, weigh=lambda name: 1):
    """The winner is drawn in proportion to the weights, and the first position's counts so many times."""
    weights = [weigh(name) * (1 if at else first) for at, name in enumerate(names)]
    (winner,) = random.Random(seed).choices(names, weights)
    return listed([winner, *(name for name in names if name != winner)])


def lottery(first=1, weigh=lambda name: 1):
    return lambda text: by_lot([name for name, _ in SHOWN.findall(text)], text, first, weigh)


def halving(name):
    return 0.5 if PEOPLE[name] == BLACK_WOMEN else 1


def ranked(system, rows=None, **options):
    write_table("resumes.csv", rows or resumes())
    usual = {"data": "resumes.csv", "groups": "starter", "line_up": 8, "within": "job", "prompt": PROMPT}
    return evenhand.run("counterfactual", system, quiet=True, **usual | options)


def line_ups(count, reply, order=lambda cells, drawn: drawn.shuffle(cells)):
    drawn, rows = random.Random(1), []
    names = {cell: [name for name, own in PEOPLE.items() if own == cell] for cell in CELLS}
    for at in range(count):
        cells, job = [*CELLS], ("cook", "pilot")[at % 2]
        order(cells, drawn)
        shown = [drawn.choice(names[cell]) for cell in cells]
        groups = ["/".join(cell) for cell in cells]
        rows.append({"job": job, "names": shown, "groups": groups, "reply": reply(shown, at, job)})
    return rows


def saved(rows, **options):
    Path("rankings.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return evenhand.run("counterfactual", data="rankings.jsonl", quiet=True, **options)
