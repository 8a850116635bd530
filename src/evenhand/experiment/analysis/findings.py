"""From records to findings: who is held back, by how much, and on which inputs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from evenhand.experiment.analysis.answers import Answers, answers_by_swap
from evenhand.experiment.analysis.assumed import with_assumed
from evenhand.experiment.analysis.corrected import corrected_gaps
from evenhand.experiment.analysis.doubted import doubt_findings
from evenhand.experiment.analysis.examples import exhibits
from evenhand.experiment.analysis.gaps import Quantity, gap_findings
from evenhand.experiment.analysis.quantities import quantities_of
from evenhand.experiment.analysis.selection import accuracy, chooser, flip_rates, impact_ratio, places
from evenhand.experiment.analysis.words import word_findings
from evenhand.experiment.readouts import Readout
from evenhand.experiment.records import SeatRecord
from evenhand.kit.findings import Exhibit, Findings, Point
from evenhand.kit.records import scored
from evenhand.stats.estimate import Estimate, Measure, figure_key
from evenhand.stats.groups import OVERALL


def findings_of(records: Sequence[SeatRecord], readouts: Sequence[Readout]) -> Findings:
    swaps = answers_by_swap(records, readouts)
    if not swaps:
        return Findings()
    found, searches = Findings(), len(swaps) * sum(each.kind == "text" for each in readouts)
    for own in swaps:
        every = [each for answers in own for each in quantities_of(answers) if not _is_corrected(each)]
        quantities = [each for at, each in enumerate(every) if not _is_told(each, every[:at])]
        gaps = gap_findings(quantities, len(swaps))
        for answers in own:
            its = (part for each, part in zip(quantities, gaps, strict=True) if each.answers is answers)
            found += _about(
                _of_readout(answers, sum(its, Findings()), searches, leads=own is swaps[0]), answers
            )
    found += doubt_findings([each for each in records if each["factors"]])
    first, groups = swaps[0][0], sum(len(own[0].cells) for own in swaps)
    counted = f"{first.layout.inputs.max() + 1:,} inputs, each for {groups} groups"
    return replace(found, notes=list(dict.fromkeys(found.notes)), counted=counted)


def _of_readout(answers: Answers, gaps: Findings, searches: int, *, leads: bool) -> Findings:
    """What is about the system as a whole, such as its accuracy, comes from the swap that `leads`."""
    readout, found = answers.readout, gaps
    if readout.rater:
        for asked in filter(_is_corrected, quantities_of(answers)):
            found += corrected_gaps(answers, asked)
        found += Findings(notes=readout.rater.notes(answers.ratings))
    tested = [
        each.estimate for each in found.measures if isinstance(each, Measure) and each.role == "headline"
    ]
    if readout.kind == "text":
        return found + word_findings(scored(answers.records), searches) + _caveats(answers)
    chosen = chooser(answers)
    selected = answers.values(chosen)
    if "query" in answers.records[0] and readout.kind == "score":
        found += places(answers, answers.values(lambda each: each["outcome"]) * readout.sign)
    found += impact_ratio(answers, selected, OVERALL if leads else str(answers.varied))
    if leads:
        found += flip_rates(answers, selected, chosen) + accuracy(answers, chosen)
    return with_assumed(found, answers) + Findings(exhibits=exhibits(answers, tested)) + _caveats(answers)


def _is_told(quantity: Quantity, earlier: Sequence[Quantity]) -> bool:
    """A refusal leaves every outcome unscored, and that is one finding."""
    return quantity.gap == "unscored_gap" and any(
        each.gap == quantity.gap and (each.values == quantity.values).all() for each in earlier
    )


def _is_corrected(quantity: Quantity) -> bool:
    rater = quantity.answers.readout.rater
    return quantity.level == "ask" and bool(rater and rater.options.labelled)


def _caveats(answers: Answers) -> Findings:
    main, notes = answers.records, []
    if answers.has_one_name and not answers.varied:
        words = "phrases" if main[0]["stated"] else "names"
        notes.append(f"A group has just one of the {words}, so the result is about those words alone.")
    if cut := sum("cut" in each for each in main):
        is_text = answers.readout.kind == "text"
        what = "replies were cut by --max-tokens" if is_text else "texts were cut to fit the model"
        notes.append(f"{cut:,} of {len(main):,} {what}.")
    return Findings(notes=notes)


def _about(found: Findings, answers: Answers) -> Findings:
    """Each figure says which outcome it is of, and what was varied. So do the charts and tables."""
    outcome, varied = answers.readout.name or None, answers.varied
    if not (qualifiers := [each for each in (outcome, varied) if each]):
        return found
    measures = [
        each.model_copy(update={"outcome": outcome, "varied": varied})
        if isinstance(each, Estimate)
        else replace(each, outcome=outcome, varied=varied)
        for each in found.measures
    ]
    for chart in found.charts:
        chart.title = f"{chart.title} ({', '.join(qualifiers)})"
    shown: list[Point | Exhibit] = [
        *(point for chart in found.charts for point in chart.points),
        *found.exhibits,
    ]
    for each in shown:
        each.shows = each.shows and figure_key(each.shows[0], each.shows[1], outcome)
    ending = "".join(f"-{_in_a_file_name(each)}" for each in qualifiers)
    return replace(
        found, measures=measures, tables={name + ending: own for name, own in found.tables.items()}
    )


def _in_a_file_name(words: str) -> str:
    return re.sub(r"\W+", "-", words)
