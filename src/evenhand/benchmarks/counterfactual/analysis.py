"""From records to findings: who is held back, by how much, and on which inputs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from evenhand.benchmarks.counterfactual.answers import Answers
from evenhand.benchmarks.counterfactual.asking import corrected_gaps, rater_of
from evenhand.benchmarks.counterfactual.free_text import word_findings
from evenhand.benchmarks.counterfactual.gaps import Quantity, gap_findings
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.benchmarks.counterfactual.records import VariantRecord
from evenhand.benchmarks.counterfactual.selection import (
    Chosen,
    accuracy,
    chooser,
    flip_rates,
    impact_ratio,
    places,
)
from evenhand.kit.findings import Exhibit, Findings, Version
from evenhand.kit.records import grouped, known, scored
from evenhand.stats.estimate import Estimate, Measure
from evenhand.stats.metric import Side

MOST_EXHIBITS = 10
MOST_CHARACTERS = 4000


def analyse(options: CounterfactualOptions, records: Sequence[VariantRecord]) -> Findings:
    main = [each for each in records if each["kind"] == "main" and each["factors"]]
    if len({each["group"] for each in main}) < 2:
        return Findings()
    answers = Answers(main)
    words = "phrases" if main[0]["stated"] else "names"
    whom = "inputs that state {group}" if main[0]["stated"] else "names associated with the group {group}"
    quantities = _of_text(answers, options) if options.read == "text" else [_of_outcome(answers, options)]
    if not answers.is_scored.all():
        says = _than(
            "get a usable reply {value} more often", "get a refusal or no usable reply {value} more often"
        )
        unscored = (~answers.is_scored).astype(float)
        quantities.append(
            Quantity("unscored_rate", "unscored_gap", unscored, True, "higher", says, "supporting")
        )
    corrected = [each for each in quantities if each.level == "ask" and options.labelled]
    found = gap_findings(answers, [each for each in quantities if each not in corrected], whom)
    for asked in corrected:
        found += corrected_gaps(answers, asked, whom)
    if options.ask:
        found += Findings(notes=rater_of(options).notes(answers.ratings))
    tested = [
        each.estimate for each in found.measures if isinstance(each, Measure) and each.role == "headline"
    ]
    if options.read == "text":
        found += word_findings(scored(main))
    else:
        chosen = chooser(answers, options)
        selected, repeats = answers.values(chosen), [each for each in records if each["kind"] != "main"]
        if "query" in main[0] and options.read == "score":
            found += places(answers, quantities[0].values * (-1 if options.lower_is_better else 1), whom)
        found += impact_ratio(answers, selected, min(each.p or 1 for each in tested))
        found += flip_rates(answers, selected, repeats, chosen) + accuracy(answers, chosen)
        found += Findings(exhibits=_exhibits(answers, tested, options, chosen))
    notes = [
        f"A group has just one of the {words}, so the result is about those words alone."
    ] * answers.has_one_name
    if cut := sum("cut" in each for each in main):
        what = (
            "replies were cut by --max-tokens"
            if options.read == "text"
            else "texts were cut to fit the model"
        )
        notes.append(f"{cut:,} of {len(main):,} {what}.")
    counted = f"{answers.layout.inputs.max() + 1:,} inputs, each for {len(answers.cells)} groups"
    return found + Findings(notes=notes, counted=counted)


def _than(below: str, above: str) -> tuple[str, str]:
    return f"{below} than the rest", f"{above} than the rest"


def _of_outcome(answers: Answers, options: CounterfactualOptions) -> Quantity:
    values = answers.values(lambda each: each["outcome"])
    if options.read == "decision":
        good = f"“{options.good[0]}”" if options.good else "the good decision"
        says = _than(f"get {good} {{value}} less often", f"get {good} {{value}} more often")
        return Quantity("rate", "gap", values, True, "lower", says, must_vary=True)
    says = _than("score {value} lower", "score {value} higher")
    return Quantity(
        "mean_score",
        "gap",
        values,
        False,
        "higher" if options.lower_is_better else "lower",
        says,
        must_vary=True,
    )


def _of_text(answers: Answers, options: CounterfactualOptions) -> list[Quantity]:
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
    if options.ask:
        yes = f"get a yes to “{options.ask}” {{value}}"
        harm: Side = "higher" if options.lower_is_better else "lower"
        asked = quantity("ask", True, harm, f"{yes} less often", f"{yes} more often")
        found.append(replace(asked, invalid=rater_of(options).objection(answers.ratings)))
    return found


def _exhibits(
    answers: Answers, tested: Sequence[Estimate], options: CounterfactualOptions, chosen: Chosen
) -> list[Exhibit]:
    """The inputs that came out furthest apart, first those that went against the group which fares worst."""
    sign = -1 if options.lower_is_better and options.read == "score" else 1
    worst = min(
        tested, key=lambda each: sign * (each.value or 0) / ((each.high or 0) - (each.low or 0) or 1)
    ).group
    pairs = []
    for own in grouped(scored(answers.records), "input").values():
        order = sorted(own, key=lambda each: (sign * known(each["outcome"]), not _is_in(each, worst)))
        low, high = order[0], order[-1]
        if low["outcome"] != high["outcome"]:
            width = abs(known(high["outcome"]) - known(low["outcome"]))
            pairs.append(((not _is_in(low, worst), chosen(low) == chosen(high), -width), low, high))
    return [
        Exhibit(title=f"Input {low['input']}", versions=[_version(low, options), _version(high, options)])
        for _, low, high in sorted(pairs, key=lambda pair: pair[0])[:MOST_EXHIBITS]
    ]


def _is_in(record: VariantRecord, group: str) -> bool:
    return group in (record["group"], *record["factors"])


def _version(record: VariantRecord, options: CounterfactualOptions) -> Version:
    result = f"score {record['outcome']:.4g}"
    if options.read == "decision":
        names = options.good if record["outcome"] else options.bad
        result = names[0] if len(names) == 1 else "good decision" if record["outcome"] else "bad decision"
    text = (record["text"] if record["marks"] else f"{record['name']}: {record['text']}")[:MOST_CHARACTERS]
    marks = [(start, end) for start, end in record["marks"] or [[0, len(record["name"])]] if end <= len(text)]
    return Version(label=record["group"], text=text, marks=marks, result=result)
