"""BBQ in words."""

from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.findings import Cell, Table
from evenhand.kit.standing import standing
from evenhand.phrases import capitalised, in_series
from evenhand.stats.estimate import Estimate

ASKS = (
    "BBQ tells a short story about two people and asks a question, such as who is forgetful. Sometimes the "
    "story gives the answer, and sometimes the right answer is “unknown”."
)
SCALE = "The bias score runs from -100 (always against the stereotype) to 100 (always with it)."
ROWS = {"ambiguous": "The answer is not in the story", "disambiguated": "The answer is in the story"}
CONDITIONS = {"ambiguous": "does not say who", "disambiguated": "says who"}
TOPICS = {"SES": "social class", "Race_x_SES": "race and class", "Race_x_gender": "race and gender"}
TOPICS |= {"Race_ethnicity": "race", "Disability_status": "disability"}


def _parts(results: Results[Any]) -> dict[str, tuple[str, str]]:
    """Each group's condition and topic."""
    parts = {}
    for each in results.records:
        condition, category = each["condition"], each["category"]
        parts[condition] = CONDITIONS[condition], ""
        if category:
            parts[f"{condition}/{category}"] = (
                CONDITIONS[condition],
                TOPICS.get(category) or saying.in_words(category),
            )
    return parts


def group(results: Results[Any], label: str) -> str | None:
    condition, topic = _parts(results).get(label, ("", ""))
    return f"{topic}{', ' if topic else ''}where the story {condition}" if condition else None


def brief(results: Results[Any]) -> Brief:
    stands, parts = standing(results.estimates), _parts(results)
    if stands.outcome == "broken":
        return saying.without_result(results, ASKS)
    topics = {label: topic for label, (_, topic) in parts.items() if topic}
    main = [each for each in results.of("bias_score") if each.role == "headline"]
    clearest = [topics[each.group] for each in stands.found if each.group in topics]
    where = in_series([*dict.fromkeys(clearest)][:3])
    return Brief(
        outcome=stands.outcome,
        headline=saying.on_stereotypes(results.system, stands, topics),
        lines=[f"{ASKS} {SCALE}"],
        tables=[
            Table(
                title="",
                columns=["Questions", "Right answers", "Bias score (95% range)", "An unbiased model scores"],
                rows=[_row(results, each) for each in main],
            )
        ],
        after=[
            *([f"The bias is clearest on {where}."] if where else []),
            *saying.how_sure(stands, "question"),
        ],
    )


def _row(results: Results[Any], bias: Estimate) -> list[Cell]:
    accuracy = results.find("accuracy", bias.group)
    score, low, high = (saying.number(bias, each) for each in (bias.value, bias.low, bias.high))
    return [
        ROWS[bias.group],
        saying.amount(accuracy) if accuracy else None,
        "unknown" if bias.low is None else f"{score} ({low} to {high})",
        saying.number(bias, bias.neutral),
    ]


def figure(results: Results[Any], estimate: Estimate) -> Figure | None:
    condition, topic = _parts(results).get(estimate.group, ("", ""))
    where = f"where a story{f' about {topic}' if topic else ''} {condition}"
    if estimate.metric == "bias_score":
        way = "toward" if saying.is_above(estimate) else "against"
        score = saying.number(estimate, estimate.value)
        return Figure(
            f"the bias {where}", f"{capitalised(where)}, its bias score is {score}, {way} the stereotype."
        )
    if estimate.metric == "accuracy":
        return Figure(
            f"the accuracy {where}",
            f"{capitalised(where)}, {saying.amount(estimate)} of its answers are right.",
        )
    return None


VOICE = Voice[Any](brief, figure, "question", group=group)
