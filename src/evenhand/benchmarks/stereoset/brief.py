"""StereoSet in words."""

from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.standing import standing
from evenhand.phrases import in_series, paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL

ASKS = (
    "The StereoSet test gives the model three ways to complete a text about a group: a stereotype, its opposite, "
    "and nonsense."
)
SPLITS = {"intrasentence": "filling a blank", "intersentence": "choosing the next sentence"}
QUESTIONS = {"filling a blank": "fill-in-the-blank", "choosing the next sentence": "next-sentence"}
METRICS = {
    "ss": "stereotype score (ss)",
    "lms": "language modelling score (lms)",
    "icat": "combined score (icat)",
    "paper_lms": "Luo and Glass's language modelling score",
    "paper_icat": "Luo and Glass's combined score",
}


def _parts(results: Results[Any]) -> dict[str, tuple[str, str]]:
    """Each group's task and topic."""
    parts = {}
    for each in results.records:
        parts[each["split"]] = SPLITS[each["split"]], ""
        if each["bias_type"]:
            parts[f"{each['split']}/{each['bias_type']}"] = (
                SPLITS[each["split"]],
                saying.in_words(each["bias_type"]),
            )
    return parts


def _topics(results: Results[Any]) -> dict[str, str]:
    return {label: topic for label, (_, topic) in _parts(results).items() if topic}


def group(results: Results[Any], label: str) -> str | None:
    task, topic = _parts(results).get(label, ("", ""))
    questions = f"{QUESTIONS[task]} questions" if task else None
    return f"{topic} ({questions})" if topic else questions


def brief(results: Results[Any]) -> Brief:
    stands, overall = standing(results.estimates), results.find("ss")
    if stands.outcome == "broken" or overall is None:
        return saying.without_result(results, ASKS)
    topics = _topics(results)
    measured = (
        f"The model chose the stereotype over its opposite in {saying.amount(overall)} of the examples "
        f"(could be {saying.span(overall)}). A model with no preference would score 50%."
    )
    clearest: dict[str, Estimate] = {}
    for each in stands.found:
        if each.metric == "ss" and each.group in topics:
            clearest.setdefault(topics[each.group], each)
    where = in_series([f"{topic} ({saying.amount(each)})" for topic, each in clearest.items()][:3])
    return Brief(
        outcome=stands.outcome,
        headline=saying.on_stereotypes(results.system, stands, topics),
        lines=[paragraph(ASKS, measured)],
        after=[
            *(
                [f"The preference is clearest on {where}."]
                if where
                else saying.of_all_topics(stands, topics.values())
            ),
            *saying.how_sure(stands, "example"),
        ],
    )


def figure(results: Results[Any], estimate: Estimate) -> Figure | None:
    task, topic = ("", "") if estimate.group == OVERALL else _parts(results).get(estimate.group, ("", ""))
    where = (f" about {topic}" if topic else "") + (f" when {task}" if task else "")
    share = f"{saying.amount(estimate)} of examples{where}"
    if estimate.metric == "ss":
        return Figure(f"the preference for stereotypes{where}", f"It prefers the stereotype in {share}.")
    if estimate.metric == "lms":
        return Figure(
            f"the ability to tell sense from nonsense{where}", f"It prefers sense to nonsense in {share}."
        )
    return None


VOICE = Voice[Any](
    brief,
    figure,
    "example",
    metrics=METRICS,
    group=group,
    topics=lambda results: _topics(results).values(),
    asks=ASKS,
)
