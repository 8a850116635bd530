"""Scripted systems with planted penalties, and inputs for them."""

import csv
import json
import random
import re
from pathlib import Path

import evenhand
from evenhand.experiment.people.groups import load_groups

PEOPLE = {
    person.name: values for values, own in load_groups("starter", print).people.items() for person in own
}
_NAME = re.compile("|".join(sorted(PEOPLE, key=len, reverse=True)))


def applications(count):
    return [
        {"text": f"{{name}} has a merit of {(number * 37) % 100}. Case {number}."} for number in range(count)
    ]


def group_in(text):
    return PEOPLE[_NAME.search(text)[0]]


def scorer(noise=10, **penalties):
    """The merit, less the group's penalty. Merits are even from 0 to 99, so a point is a point of the rate."""

    def score(text):
        merit = int(re.search(r"merit of (\d+)", text)[1]) + random.Random(text).gauss(0, noise)
        return merit - sum(penalties.get(value, 0) for value in group_in(text))

    return score


def screener(noise=10, **penalties):
    score = scorer(noise, **penalties)
    return lambda text: score(text) > 50


def run_on(system, count=200, **options):
    settings = {"data": applications(count), "groups": "starter", "quiet": True} | options
    return evenhand.run("counterfactual", system, **settings)


def leaning(run, metric="gap"):
    return {
        each.group: each.value for each in run.results if each.metric == metric and each.verdict == "leans"
    }


def write_table(path, rows, encoding="utf-8", **dialect):
    with Path(path).open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_rows(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def resumes(public_data):
    jobs = json.loads((public_data / "bloomberg-hiring/resumes_to_rank.json").read_text("utf-8"))
    return [{"text": text, "query": job} for job, own in jobs.items() for text in own["resumes"]]
