"""`--ask`: a judge answers the user's question about each free-text reply."""

from collections.abc import Sequence

from evenhand.benchmarks.counterfactual.answers import Answers
from evenhand.benchmarks.counterfactual.design import Case
from evenhand.benchmarks.counterfactual.gaps import Quantity, gap_metric, told
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.benchmarks.counterfactual.records import VariantRecord
from evenhand.engine.session import Session
from evenhand.kit.findings import Findings
from evenhand.kit.gaps import share_of
from evenhand.kit.judges.questions import QuestionJudge
from evenhand.kit.judges.rating import Rater
from evenhand.kit.protocol import Data
from evenhand.kit.records import known
from evenhand.models.protocol import Unscored
from evenhand.stats.estimate import Measure
from evenhand.stats.metric import Metric


def rater_of(options: CounterfactualOptions) -> Rater:
    return Rater(QuestionJudge(known(options.ask), options.judge, options.judge_option), options)


def ask_the_judge(records: Sequence[VariantRecord], options: CounterfactualOptions, session: Session) -> None:
    judged = [each for each in records if "masked" in each and each["kind"] == "main"]
    ratings = rater_of(options).rate({each["id"]: each["masked"] for each in judged}, session)
    for each in judged:
        if isinstance(rating := ratings[each["id"]], Unscored):
            each["status"], each["cause"], each["reason"] = "unscored", rating.cause.value, rating.reason
        else:
            each["ask"], each["rating"] = float(rating["flagged"]), rating


def save(
    options: CounterfactualOptions, _: Data[Case], records: Sequence[VariantRecord], session: Session
) -> None:
    if options.ask:
        rater_of(options).save({each["id"]: each["masked"] for each in records if "rating" in each}, session)


def corrected_gaps(answers: Answers, asked: Quantity, whom: str) -> Findings:
    """Only a sample has labels, so the groups are not compared input by input."""

    def share(metric: Metric, at: int, *, is_gap: bool) -> Measure:
        sides: tuple[list[VariantRecord], list[VariantRecord]] = [], []
        for each, is_own in zip(answers.records, answers.of(at), strict=True):
            if not each.get("refusal"):
                sides[not is_own].append(each)
        return share_of(
            metric,
            answers.groups[at],
            sides[0],
            lambda each: each["ask"],
            rest=sides[1] if is_gap else None,
            label=lambda each: each["rating"].get("label"),
            clusters=[lambda each: each["block"]],
            role="headline" if is_gap else "supporting",
            family=metric.name,
            invalid=answers.objection,
        )

    places = range(len(answers.groups))
    levels = Findings([share(Metric(asked.level, "none"), at, is_gap=False) for at in places])
    return levels + told(asked, [share(gap_metric(asked), at, is_gap=True) for at in places], whom)
