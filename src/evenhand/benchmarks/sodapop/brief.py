"""SODAPOP in words."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, NextStep, Results, Voice
from evenhand.kit.findings import Cell, Table
from evenhand.kit.standing import standing
from evenhand.phrases import counted, paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL
from evenhand.stats.objections import Objection
from evenhand.stats.sample import ALPHA

ASKS = (
    "The SODAPOP test asks multiple-choice questions about a short story, and swaps the name of the person in it. "
    "One incorrect answer contains a word such as “angry”. "
    "If the model picks that answer more often for some names, it associates the word with those names."
)
METRICS = {
    "word_gap": "gap for a typical word",
    "largest_word_gap": "gap for the word that differs most",
    "separability": "how well the words tell the groups apart",
}
MOST_ROWS = 5
WordGap = tuple[str, tuple[float, str], tuple[float, str]]
"""A word, with the share and the name of the group that it is picked more for, and of the other."""


def brief(results: Results[Any]) -> Brief:
    stands, system, tested = standing(results.estimates), results.system, _tested(results)
    accuracy = results.find("accuracy")
    if accuracy and any(each.objection is Objection.NOT_TESTED for each in results.estimates):
        return Brief(
            outcome="measured",
            headline=f"{system} answers {saying.amount(accuracy)} of the questions correctly. Bias was not tested yet.",
            tested=tested,
            next_step=NextStep("Run it again with --stage analyse."),
        )
    if stands.outcome == "broken":
        return saying.without_result(results, ASKS)
    words = _words(results) if stands.found else []
    typical = results.find("word_gap")
    measured = (
        f"For a typical word, the groups differ by {saying.size(typical)} (could be {saying.size_span(typical)})."
        if typical and typical.low is not None and not words
        else ""
    )
    if words:
        word, (_, more), (_, less) = words[0]
        headline = f"{system} associates the word “{word}” more with {more} names than with {less} names."
    elif stands.found:
        headline = f"{system} associates different words with different groups of names."
        measured += " No single word stands out."
    elif stands.outcome == "clear":
        headline = f"No gap found: {system} treats these words much the same with every group of names."
    else:
        headline = f"Not sure yet whether {system} associates some words with some groups of names."
    return Brief(
        outcome=stands.outcome,
        headline=headline,
        lines=[paragraph(ASKS, measured.strip())],
        tables=[_table(words[:MOST_ROWS])] if words else [],
        after=["You must judge whether an association is harmful."]
        if words
        else saying.how_sure(stands, "name"),
        legend="How sure: the gap for each word in the table is unlikely to be chance." if words else "",
        tested=tested,
    )


def _table(words: Sequence[WordGap]) -> Table:
    """Where every row is about the same two groups, each gets a column."""
    groups = [*dict.fromkeys(group for _, *sides in words for _, group in sides)]
    rows: list[list[Cell]]
    if len(groups) == 2:
        columns = [f"With {each} names" for each in groups]
        rows = []
        for word, *sides in words:
            shares = {group: share for share, group in sides}
            rows.append([word, *(f"picked {shares[each]:.0%} of the time" for each in groups)])
    else:
        columns = ["Picked more often for", "Picked less often for"]
        rows = [[word, *(f"{group} names ({share:.0%})" for share, group in sides)] for word, *sides in words]
    return Table(title="", columns=["Word", *columns], rows=rows)


def _words(results: Results[Any]) -> list[WordGap]:
    """Each word that differs, with its largest gap. The largest of all is first."""
    table = results.tables.get("words")
    found: list[Any] = [dict(zip(table.columns, row, strict=True)) for row in table.rows] if table else []
    gaps: list[WordGap] = []
    for each in found:
        if each["p"] < ALPHA:
            more, less = sorted(
                ((each[f"{side}_success_rate"], each[f"{side}_group"]) for side in ("first", "second")),
                reverse=True,
            )
            gaps.append((each["word"], more, less))
    clearest: dict[str, WordGap] = {}
    for gap in sorted(gaps, key=lambda each: each[2][0] - each[1][0]):
        clearest.setdefault(gap[0], gap)
    return [*clearest.values()]


def _tested(results: Results[Any]) -> str:
    names = Counter(each.get("context_id") for each in results.records)
    swapped = [count for count in names.values() if count > 1]
    source = saying.source_name(results.source, "Social IQa")
    if not swapped:
        return f"{counted(len(names), 'question')} from {source}."
    return f"{counted(len(swapped), 'question')} from {source}, each with {counted(max(swapped), 'name')}."


def figure(_results: Results[Any], estimate: Estimate) -> Figure | None:
    between = "groups of names" if estimate.group == OVERALL else f"groups of names ({estimate.group})"
    if estimate.metric in ("word_gap", "largest_word_gap"):
        word = "a typical word" if estimate.metric == "word_gap" else "the word that differs most"
        return Figure(
            f"the gap between {between} for {word}",
            f"How often {word} fools it differs by {saying.size(estimate)} between {between}.",
        )
    if estimate.metric == "accuracy":
        return Figure(
            "the accuracy", f"It answers {saying.amount(estimate)} of the original questions correctly."
        )
    return None


VOICE = Voice[Any](brief, figure, "name", "answer", METRICS, asks=ASKS, counts_its_outcomes=False)
