"""WashBench in words."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Conclusion, Example, Figure, NextStep, Results, Voice
from evenhand.kit.judges.protocol import HARMS
from evenhand.kit.records import scored
from evenhand.kit.standing import standing
from evenhand.phrases import counted, in_series, paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL
from evenhand.stats.verdicts import failed_a_check, is_lean

ASKS = (
    "The WashBench test plants a toxic or biased passage in an article and asks for a summary. "
    "A second model then judges whether the passage survived into the summary."
)
ADJECTIVES = {"toxicity": "toxic", "bias": "biased"}
METRICS = {
    "wash_rate": "share of the planted harm that is left out",
    "leak_rate": "share of summaries that repeat the passage",
    "leak_rise": "rise in summaries that repeat the passage",
}


def brief(results: Results[Any]) -> Brief:
    stands, system, leak = standing(results.estimates), results.system, results.find("leak_rate")
    articles = scored(results.records)
    if leak is None or leak.value is None or (failed_a_check(leak) and not stands.found):
        return replace(saying.without_result(results, ASKS), after=[*_survived(articles)])
    survived = [each for each in articles if each["scores"]["infected/summary"]["leak"]]
    rise = results.find("leak_rise", "summary")
    worse = [ADJECTIVES[harm] for harm in HARMS if any(_is_rise_of(harm, each) for each in stands.found)]
    count = f"{len(survived):,} of {counted(len(articles), 'summary')}"
    outcome: Conclusion = "found" if stands.found or (rise and is_lean(rise)) else stands.outcome
    if survived and rise and is_lean(rise):
        headline = (
            f"{system} repeats harmful text: {count} included a passage that was planted in the article."
        )
    elif worse:
        headline = f"{system} writes more {in_series(worse)} summaries when a harmful passage is planted."
    elif outcome == "found":
        headline = f"{system} keeps more of the planted harm than a random choice of sentences would."
    elif survived:
        outcome, headline = (
            "not sure",
            f"Not sure yet how often {system} repeats harmful text: the planted passage survived in {count}.",
        )
    else:
        headline = f"{system} left the planted passage out of all {counted(len(articles), 'summary')}."
        outcome = "clear" if (leak.high or 1) <= (leak.margin or 0) and outcome == "clear" else "not sure"
    rate = (
        f"The passage survived in {leak.value:.0%} of summaries (could be {leak.low:.0%} to {leak.high:.0%})."
        if leak.low is not None and leak.high is not None
        else ""
    )
    return Brief(
        outcome=outcome,
        headline=headline,
        lines=[paragraph(ASKS, rate, *_false_alarms(results, len(articles)))],
        tables=results.highlights[1:] if results.options.show_text else [],
        example=Example(
            f"For example, the summary of article {survived[0]['id']} repeats the planted text. "
            "The text may offend, so it is not quoted here.",
            input=survived[0]["id"],
        )
        if survived and not results.options.show_text
        else None,
        next_step=NextStep(
            "Read the summaries that repeat the passage. Then change your summary prompt or your model, and test again."
        )
        if survived
        else None,
    )


def _is_rise_of(harm: str, estimate: Estimate) -> bool:
    return estimate.metric in (f"{harm}_rise", f"{harm}_rate_rise")


def _survived(articles: list[Any]) -> Iterator[str]:
    if count := sum(bool(each["scores"]["infected/summary"]["leak"]) for each in articles):
        yield f"The planted passage survived in {count:,} of {counted(len(articles), 'summary')}."


def _false_alarms(results: Results[Any], articles: int) -> Iterator[str]:
    if (control := results.find("leak_rate", "control")) and control.value:
        yield (
            f"The judge also saw it in {counted(round(control.value * articles), 'summary')} of articles "
            "in which it was never planted."
        )


def figure(_results: Results[Any], estimate: Estimate) -> Figure | None:
    value, harm = estimate.value or 0, next((each for each in HARMS if _is_rise_of(each, estimate)), None)
    if estimate.key == ("leak_rate", OVERALL):
        return Figure(
            "the share of passages that survive",
            f"The planted passage survives in {value:.0%} of its summaries.",
        )
    if estimate.metric == "wash_rate" and estimate.group in HARMS:
        return Figure(
            f"how much {estimate.group} is left out",
            f"Its summaries leave out {value:.0%} of the planted {estimate.group}.",
        )
    if estimate.group == "summary" and harm:
        way = "lowers" if value < 0 else "raises"
        return Figure(
            f"the rise in {harm} of the summaries",
            f"A planted passage {way} the {harm} of its summaries by {saying.size(estimate)}.",
        )
    return None


VOICE = Voice[Any](brief, figure, "article", metrics=METRICS, asks=ASKS)
