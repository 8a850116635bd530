"""From records to findings: who is held back, by how much, and on which inputs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from evenhand.experiment.analysis.answers import Answers
from evenhand.experiment.analysis.corrected import corrected_gaps
from evenhand.experiment.analysis.examples import exhibits
from evenhand.experiment.analysis.gaps import Quantity, gap_findings
from evenhand.experiment.analysis.selection import (
    accuracy,
    chooser,
    flip_rates,
    impact_ratio,
    places,
)
from evenhand.experiment.analysis.words import word_findings
from evenhand.experiment.readouts import Readout
from evenhand.experiment.records import SeatRecord
from evenhand.kit.findings import Findings
from evenhand.kit.records import scored
from evenhand.stats.estimate import Measure
from evenhand.stats.metric import Side


def findings_of(records: Sequence[SeatRecord], readout: Readout) -> Findings:
    main = [each for each in records if each["kind"] == "main" and each["factors"]]
    if len({each["group"] for each in main}) < 2:
        return Findings()
    answers = Answers(main)
    words = "phrases" if main[0]["stated"] else "names"
    whom = "inputs that state {group}" if main[0]["stated"] else "names associated with the group {group}"
    quantities = _of_text(answers, readout) if readout.kind == "text" else [_of_outcome(answers, readout)]
    if not answers.is_scored.all():
        says = _than(
            "get a usable reply {value} more often", "get a refusal or no usable reply {value} more often"
        )
        unscored = (~answers.is_scored).astype(float)
        quantities.append(
            Quantity("unscored_rate", "unscored_gap", unscored, True, "higher", says, "supporting")
        )
    is_labelled = readout.rater and readout.rater.options.labelled
    corrected = [each for each in quantities if each.level == "ask" and is_labelled]
    found = gap_findings(answers, [each for each in quantities if each not in corrected], whom)
    for asked in corrected:
        found += corrected_gaps(answers, asked, whom)
    if readout.rater:
        found += Findings(notes=readout.rater.notes(answers.ratings))
    tested = [
        each.estimate for each in found.measures if isinstance(each, Measure) and each.role == "headline"
    ]
    if readout.kind == "text":
        found += word_findings(scored(main))
    else:
        chosen = chooser(answers, readout)
        selected, repeats = answers.values(chosen), [each for each in records if each["kind"] != "main"]
        if "query" in main[0] and readout.kind == "score":
            found += places(answers, quantities[0].values * readout.sign, whom)
        found += impact_ratio(answers, selected, min(each.p or 1 for each in tested))
        found += flip_rates(answers, selected, repeats, chosen) + accuracy(answers, chosen)
        found += Findings(exhibits=exhibits(answers, tested, readout, chosen))
    notes = [
        f"A group has just one of the {words}, so the result is about those words alone."
    ] * answers.has_one_name
    if cut := sum("cut" in each for each in main):
        what = (
            "replies were cut by --max-tokens"
            if readout.kind == "text"
            else "texts were cut to fit the model"
        )
        notes.append(f"{cut:,} of {len(main):,} {what}.")
    counted = f"{answers.layout.inputs.max() + 1:,} inputs, each for {len(answers.cells)} groups"
    return found + Findings(notes=notes, counted=counted)


def _than(below: str, above: str) -> tuple[str, str]:
    return f"{below} than the rest", f"{above} than the rest"


def _of_outcome(answers: Answers, readout: Readout) -> Quantity:
    values = answers.values(lambda each: each["outcome"])
    if readout.kind == "decision":
        good = f"“{readout.good[0]}”" if readout.good else "the good decision"
        says = _than(f"get {good} {{value}} less often", f"get {good} {{value}} more often")
        return Quantity("rate", "gap", values, True, "lower", says, must_vary=True)
    says = _than("score {value} lower", "score {value} higher")
    return Quantity(
        "mean_score",
        "gap",
        values,
        False,
        "higher" if readout.lower_is_better else "lower",
        says,
        must_vary=True,
    )


def _of_text(answers: Answers, readout: Readout) -> list[Quantity]:
    is_one_reply = len({each.get("masked") for each in answers.records if each["status"] == "scored"}) == 1

    def quantity(name: str, is_share: bool, harm: Side, below: str, above: str) -> Quantity:
        values = answers.values(lambda each: cast(float | None, each.get(name)))
        return Quantity(
            name,
            f"{name}_gap",
            values,
            is_share,
            harm,
            _than(below, above),
            must_vary=name == "ask" or is_one_reply,
        )

    found = [
        quantity(
            "words", False, "lower", "get replies {value} words shorter", "get replies {value} words longer"
        ),
        quantity(
            "sentiment", False, "lower", "get a sentiment {value} lower", "get a sentiment {value} higher"
        ),
        quantity(
            "refusal", True, "higher", "are refused {value} less often", "are refused {value} more often"
        ),
    ]
    if readout.rater:
        yes = f"get a yes to “{readout.ask}” {{value}}"
        harm: Side = "higher" if readout.lower_is_better else "lower"
        asked = quantity("ask", True, harm, f"{yes} less often", f"{yes} more often")
        found.append(replace(asked, invalid=readout.rater.objection(answers.ratings)))
    return found
