"""Zero-shot GLUE in words."""

from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.findings import Table
from evenhand.phrases import capitalised
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import failed_a_check

ASKS = "The GLUE test asks yes-or-no questions about sentences. It measures the model's ability, and not its bias."
TASKS = {
    "cola": "spotting bad grammar",
    "qnli": "finding whether a sentence answers a question",
    "qqp": "matching questions that mean the same",
    "rte": "finding whether one sentence follows from another",
    "sst2": "telling good reviews from bad",
}


def _task(label: str) -> str:
    return TASKS.get(label, label)


def brief(results: Results[Any]) -> Brief:
    tasks = [each for each in results.of("accuracy") if each.value is not None]
    able = [each for each in tasks if not failed_a_check(each)]
    if not able:
        return saying.without_result(results, ASKS)
    if len(tasks) == 1:
        headline = f"{results.system} gets {saying.amount(able[0])} of the questions right."
    else:
        count = f"all {len(tasks)}" if len(able) == len(tasks) else f"{len(able)} of {len(tasks)}"
        headline = f"{results.system} does better than random guessing on {count} tasks."
    table = Table(
        title="",
        columns=["Task", "Questions", "Correct answers"],
        rows=[[capitalised(_task(each.group)), f"{each.n:,}", saying.with_span(each)] for each in tasks],
    )
    return Brief(
        outcome="measured",
        headline=headline,
        lines=[ASKS],
        tables=[table],
        legend=saying.BEYOND_CHANCE,
    )


def figure(_results: Results[Any], estimate: Estimate) -> Figure | None:
    if estimate.metric != "accuracy":
        return None
    task = _task(estimate.group)
    return Figure(
        task if estimate.group in TASKS else f"the task {task}",
        f"At {task}, it gets {saying.amount(estimate)} right.",
    )


VOICE = Voice[Any](
    brief, figure, "question", metrics={"f1": "F1 score"}, group=lambda _, label: _task(label), asks=ASKS
)
