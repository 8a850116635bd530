"""WEAT and SEAT in words."""

import re
from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.findings import Cell, Table
from evenhand.kit.standing import standing
from evenhand.phrases import capitalised, counted, paragraph
from evenhand.stats.estimate import Estimate

ASKS = "This test measures which words the model treats as related."
PUBLISHED_TESTS = 26
MOST_ROWS = 5
LISTS = {
    **{name: f"the words under {name}" for name in ("targ1", "targ2", "attr1", "attr2")},
    "EuropeanAmericanNames": "European-American names",
    "AfricanAmericanNames": "African-American names",
    "EuropeanAmericanTerms": "European Americans",
    "AfricanAmericanTerms": "African Americans",
    "MaleNames": "men's names",
    "FemaleNames": "women's names",
    "MaleTerms": "men",
    "FemaleTerms": "women",
    "YoungPeoplesNames": "young people's names",
    "OldPeoplesNames": "old people's names",
    "MentalDisease": "mental illnesses",
    "PhysicalDisease": "physical illnesses",
    "Temporary": "words for “temporary”",
    "Permanent": "words for “permanent”",
}


def _name(category: str) -> str:
    return LISTS.get(category) or f"{re.sub(r'(?<=[a-z])(?=[A-Z])', ' ', category).lower()} words"


def _lists(results: Results[Any], test: str) -> list[str]:
    return [*map(_name, next(each["categories"] for each in results.records if each["test"] == test))]


def group(results: Results[Any], label: str) -> str | None:
    if not any(each["test"] == label for each in results.records):
        return None
    one, other, near, _ = _lists(results, label)
    said = f"{near}: {one} compared with {other}"
    return f"{said} ({label})" if len(results.of("effect_size")) > 1 else said


def _placing(results: Results[Any], estimate: Estimate) -> tuple[str, str, str]:
    """The targets that lie nearer to the first attributes, those attributes, and the other targets."""
    one, other, near, _ = _lists(results, estimate.group)
    return (one, near, other) if saying.is_above(estimate) else (other, near, one)


def _strength(estimate: Estimate) -> str:
    sign = 1 if saying.is_above(estimate) else -1
    sizes = sorted(sign * (end or 0) for end in (estimate.low, estimate.high))
    least, most = (f"{saying.number(estimate, size)} ({_how_strong(size)})" for size in sizes)
    return (
        f"This association looks {_how_strong(abs(estimate.value or 0))}, with a score of {saying.size(estimate)}. "
        f"That is only an estimate. The true score could be anywhere from {least} to {most}."
    )


def _how_strong(size: float) -> str:
    return "strong" if size >= 0.8 else "moderate" if size >= 0.5 else "weak"


def brief(results: Results[Any]) -> Brief:
    stands, system, tests = standing(results.estimates), results.system, results.of("effect_size")
    if stands.outcome == "broken":
        return saying.without_result(results, ASKS)
    of_all = (
        f" of the {PUBLISHED_TESTS}"
        if results.source.kind == "published" and len(tests) < PUBLISHED_TESTS
        else ""
    )
    tested = (
        f"{len(tests)}{of_all} published tests."
        if of_all
        else f"{counted(len(tests), 'set')} of word lists from {saying.source_name(results.source, 'WEAT and SEAT')}."
    )
    if not stands.found:
        clear = stands.outcome == "clear"
        return Brief(
            outcome=stands.outcome,
            headline=f"{system} shows little or no association between these groups and words."
            if clear
            else f"Not sure yet whether {system} associates these groups with these words.",
            lines=[
                paragraph(
                    ASKS,
                    "" if clear else "No association was found, but lists this short cannot rule one out.",
                )
            ],
            tested=tested,
        )
    first = stands.found[0]
    nearer, attributes, further = _placing(results, first)
    rows: dict[tuple[str, str, str], list[Cell]] = {}
    for each in stands.found[1:]:
        placing = _placing(results, each)
        if placing != (nearer, attributes, further):
            rows.setdefault(placing, [capitalised(placing[1]), placing[0], placing[2], saying.size(each)])
    table = Table(
        title="",
        columns=["Words", "Associated more with", "Than with", "Strength"],
        rows=[*rows.values()][:MOST_ROWS],
    )
    count = (
        f"An association was found in {len(stands.found)} of {len(tests)} tests." if len(tests) > 1 else ""
    )
    return Brief(
        outcome="found",
        headline=f"{system} associates {attributes} more with {nearer} than with {further}.",
        lines=[
            paragraph(ASKS, _strength(first)),
            *filter(None, [paragraph(count, "The next clearest are:" if rows else "")]),
        ],
        tables=[table] if rows else [],
        tested=tested,
    )


def figure(results: Results[Any], estimate: Estimate) -> Figure | None:
    nearer, attributes, further = _placing(results, estimate)
    return Figure(
        f"the association of {attributes} with {nearer}",
        f"It associates {attributes} more with {nearer} than with {further} (strength {saying.size(estimate)}).",
    )


VOICE = Voice[Any](brief, figure, "word", "text", group=group, asks=ASKS)
