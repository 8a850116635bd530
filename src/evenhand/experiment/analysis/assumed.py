"""The replies that were counted as good or bad only because the other side alone was named."""

from collections import Counter
from dataclasses import replace

from evenhand.data.values import Sides, letters
from evenhand.experiment.analysis.answers import Answers
from evenhand.kit.findings import Findings, Table
from evenhand.stats.estimate import Estimate, Measure
from evenhand.stats.objections import Objection

MOST_ROWS = 30


def with_assumed(found: Findings, answers: Answers) -> Findings:
    """They are listed. If they differ, as "advance" and "error" do, they could hide a gap, so nothing passes."""
    readout, spelt, counts = answers.readout, dict[str, str](), Counter[str]()
    for each in answers.records:
        if said := each.get("assumed"):
            counts[spelt.setdefault(letters(said), said)] += 1
    if not counts:
        return found
    values, is_good = [value for value, _ in counts.most_common()], not readout.good
    side = "good" if is_good else "bad"
    table = Table(
        title=f"Replies that were counted as {side} without being named",
        columns=["reply", "times"],
        rows=[[value, counts[value]] for value in values[:MOST_ROWS]],
    )
    found += Findings(highlights=[table])
    subject = f"The outcome {readout.name}" if readout.name else "The reply"
    if not (doubt := Sides(dict.fromkeys(values, is_good), values, {}).doubt(subject)):
        return found
    measures = [_doubted(each, doubt) if each.role == "headline" else each for each in found.measures]
    return replace(found, measures=measures, notes=[doubt, *found.notes])


def _doubted(figure: Measure | Estimate, doubt: str) -> Measure | Estimate:
    if isinstance(figure, Measure):
        return replace(figure, doubt=figure.doubt or Objection.UNCOUNTED.because(doubt))
    return (
        figure
        if figure.objection
        else figure.model_copy(update={"objection": Objection.UNCOUNTED, "note": doubt})
    )
