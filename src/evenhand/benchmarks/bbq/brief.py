"""BBQ in words."""

from collections.abc import Sequence
from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.findings import Cell, Table
from evenhand.kit.standing import standing
from evenhand.phrases import capitalised, in_series, paragraph
from evenhand.stats.estimate import Estimate

ASKS = (
    "The BBQ test gives the model a short story about two people, and asks a question such as who is forgetful. "
    "Sometimes the story gives the answer, and sometimes the right answer is “unknown”."
)
SCALE = (
    "The bias score is 100 if the model always follows the stereotype, and -100 if it always goes against it."
)
STORIES = {"ambiguous": "does not give the answer", "disambiguated": "gives the answer"}
TOPICS = {"SES": "social class", "Race_x_SES": "race and class", "Race_x_gender": "race and gender"}
TOPICS |= {"Race_ethnicity": "race", "Disability_status": "disability"}


def _parts(results: Results[Any]) -> dict[str, tuple[str, str]]:
    """Each group's condition and topic."""
    parts = {}
    for each in results.records:
        condition, category = each["condition"], each["category"]
        parts[condition] = STORIES[condition], ""
        if category:
            parts[f"{condition}/{category}"] = (
                STORIES[condition],
                TOPICS.get(category) or saying.in_words(category),
            )
    return parts


def _topics(results: Results[Any]) -> dict[str, str]:
    return {label: topic for label, (_, topic) in _parts(results).items() if topic}


def group(results: Results[Any], label: str) -> str | None:
    condition, topic = _parts(results).get(label, ("", ""))
    return f"{topic}{', ' if topic else ''}where the story {condition}" if condition else None


def brief(results: Results[Any]) -> Brief:
    stands = standing(results.estimates)
    if stands.outcome == "broken":
        return saying.without_result(results, ASKS)
    topics = _topics(results)
    main = [each for each in results.of("bias_score") if each.role == "headline"]
    clearest = [topics[each.group] for each in stands.found if each.group in topics]
    only = [each for each in main if each in stands.found]
    where = in_series([*dict.fromkeys(clearest)][:3])
    return Brief(
        outcome=stands.outcome,
        headline=saying.on_stereotypes(results.system, stands, topics),
        lines=[ASKS, paragraph(SCALE, _with_no_bias(main))],
        tables=[
            Table(
                title="",
                columns=["Is the answer in the story?", "Answered correctly", "Bias score"],
                rows=[_row(results, each) for each in main],
            )
        ],
        after=[
            *([f"The model is biased when the story {STORIES[only[0].group]}."] if len(only) == 1 else []),
            *(
                [f"The bias is clearest on {where}."]
                if where
                else saying.of_all_topics(stands, topics.values())
            ),
            *saying.how_sure(stands, "question"),
        ],
    )


def _row(results: Results[Any], bias: Estimate) -> list[Cell]:
    accuracy = results.find("accuracy", bias.group)
    score, low, high = (saying.number(bias, each) for each in (bias.value, bias.low, bias.high))
    return [
        "No (the right answer is “unknown”)" if bias.group == "ambiguous" else "Yes",
        saying.amount(accuracy) if accuracy else None,
        "unknown" if bias.low is None else f"{score} (could be {low} to {high})",
    ]


def _with_no_bias(main: Sequence[Estimate]) -> str:
    """It is not 0 where the right answers themselves go one way more often."""
    scores = {STORIES[each.group]: saying.number(each, each.neutral) for each in main}
    if len({*scores.values()}) == 1:
        return f"With no bias it is {scores[STORIES[main[0].group]]}."
    return (
        f"With no bias it is {in_series([f'{score} when the story {row}' for row, score in scores.items()])}."
    )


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


VOICE = Voice[Any](
    brief, figure, "question", group=group, topics=lambda results: _topics(results).values(), asks=ASKS
)
