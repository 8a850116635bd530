"""The gaps in a judge's answers, as the user's own labels correct them."""

from evenhand.experiment.analysis.answers import Answers
from evenhand.experiment.analysis.gaps import Quantity, gap_metric, told
from evenhand.experiment.records import SeatRecord
from evenhand.kit.findings import Findings
from evenhand.kit.gaps import share_of
from evenhand.stats.estimate import Measure
from evenhand.stats.metric import Metric


def corrected_gaps(answers: Answers, asked: Quantity) -> Findings:
    """Only a sample has labels, so the groups are not compared input by input."""

    def share(metric: Metric, at: int, *, is_gap: bool) -> Measure:
        sides: tuple[list[SeatRecord], list[SeatRecord]] = [], []
        for each, is_own in zip(answers.records, answers.of(at), strict=True):
            if not each.get("refusal"):
                sides[not is_own].append(each)
        return share_of(
            metric,
            answers.groups[at].label,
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
    return levels + told(asked, [share(gap_metric(asked), at, is_gap=True) for at in places])
