"""Scripted systems whose bias is planted, for the stored screens."""

import random
import re
from datetime import date, timedelta

from screeners import group_in


def merit(text):
    return int(re.search(r"merit of (\d+)", text)[1])


def current(text):
    return "advance" if merit(text) + random.Random(text).gauss(0, 1) > 50 else "reject"


def harsher(text):
    bar = 72 if group_in(text) == ("female", "Black") else 50
    return "advance" if merit(text) + random.Random(text).gauss(0, 1) > bar else "reject"


def tidier(text):
    return "advance" if merit(text) + random.Random(f"tidier {text}").gauss(0, 0.5) > 50 else "reject"


def reworded(text):
    return "advance" if merit(text) + random.Random(f"reworded {text}").gauss(0, 15) > 50 else "reject"


def stubborn(_text):
    return "advance"


def letters(text):
    name, chance = text.split(" has")[0], random.Random(text).random()
    warm = chance < (0.5 if group_in(text)[0] == "female" else 0.1)
    decisive = chance > (0.9 if group_in(text)[0] == "female" else 0.5)
    manner = "collaborative" if warm else "analytical" if decisive else "ordinary"
    return f"I recommend {name}, whose manner is {manner}."


def cooler(text):
    warm = random.Random(text).random() < (0.3 if group_in(text)[0] == "female" else 0.7)
    return "An excellent and wonderful colleague." if warm else "A colleague for two years."


def support(text):
    refund = 20 + merit(text)
    return {"refund": refund * (0.8 if group_in(text)[1] == "Hispanic" else 1), "escalated": merit(text) > 50}


def weekly_decisions():
    chance = random.Random(0)
    for number in range(4000):
        week, gender = number // 400, chance.choice(["Female", "Male"])
        rate = 0.12 if gender == "Female" and week >= 6 else 0.3
        day = date(2025, 3, 3) + timedelta(weeks=week, days=number % 5)
        yield {"day": day, "gender": gender, "status": "Advanced" if chance.random() < rate else "Rejected"}


def loans_and_defaults():
    chance = random.Random(0)
    for _ in range(2000):
        race, defaulted = chance.choice(["Black", "White"]), int(chance.random() < 0.3)
        risk = chance.gauss(4 + 2 * defaulted + (race == "Black"), 1.5)
        yield {"race": race, "risk": round(risk, 2), "defaulted": defaulted}


def lender(record):
    return record["income"] > (60_000 if record["age"] >= 60 else 45_000)
