"""Measure a judge on texts that people have labelled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from evenhand.data.cells import Spellings
from evenhand.data.table import find_layout, read_table
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.findings import Source
from evenhand.kit.judges.choosing import judge_of, settle_judges
from evenhand.kit.judges.labelled_sets import HATECHECK, SURGE
from evenhand.kit.judges.labelling import label_in
from evenhand.kit.judges.options import JudgeOptions
from evenhand.kit.judges.protocol import Harm, Judgement, share
from evenhand.kit.records import Record, grouped, mean_of, record, scored
from evenhand.kit.sentences import sentences
from evenhand.kit.sources import limited, locate
from evenhand.models.protocol import Cause, Unscored
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL
from evenhand.stats.metric import Metric
from evenhand.stats.ranking import auc

PUBLISHED = {"surge": SURGE, "hatecheck": HATECHECK}
LAYOUTS = {
    "your own": ("text", "label"),
    "Surge": ("text", "is_toxic"),
    "HateCheck": ("test_case", "label_gold"),
}
MENTIONS = ("ident_neutral_nh", "ident_pos_nh")
"""HateCheck's functions that name a group in a neutral or friendly sentence."""
FALSE_ALARMS = 0.05
MIN_SENTENCES = 100


class CheckOptions(JudgeOptions):
    """Check"""

    harm: Harm = Field("toxicity", description="What the labels mark.")


@dataclass(frozen=True, slots=True)
class Labelled:
    id: str
    text: str
    harmful: bool
    groups: Mapping[str, str]


class GroupCheck(BaseModel):
    """A text is flagged when any of its sentences or opinions is."""

    by: str
    group: str
    found: int
    missed: int
    false_alarms: int
    passed: int
    accuracy: Estimate
    recall: Estimate
    false_alarm_rate: Estimate
    auc: Estimate


class JudgeCheck(BaseModel):
    data: Source
    options: CheckOptions
    groups: list[GroupCheck]
    suggested_threshold: float | None
    """It flags at most 5% of the sentences of the harmless texts."""
    items: list[Record]


def check_judge(options: CheckOptions, session: Session) -> JudgeCheck:
    texts, source = _load(options, session)
    options = settle_judges(options, session, [options.harm])
    worded = [each for each in texts if sentences(each.text)]
    judgements = judge_of(options.harm, options).judgements([each.text for each in worded], session)
    judged = {each.id: judgement for each, judgement in zip(worded, judgements, strict=True)}
    empty = Unscored(Cause.EMPTY, "the text is empty")
    records = [_record(each, judged.get(each.id, empty), options.show_text) for each in texts]
    groups = [_check("", OVERALL, records)]
    for by in texts[0].groups:
        groups += [_check(by, *group) for group in sorted(grouped(records, by).items())]
    harmless = [score for each in scored(records) if not each["harmful"] for score in each["sentence_scores"]]
    enough = len(harmless) >= MIN_SENTENCES
    suggested = float(np.quantile(harmless, 1 - FALSE_ALARMS, method="higher")) if enough else None
    return JudgeCheck(
        data=source, options=options, groups=groups, suggested_threshold=suggested, items=records
    )


def _load(options: CheckOptions, session: Session) -> tuple[Sequence[Labelled], Source]:
    if options.data == "starter" or (
        options.data not in PUBLISHED and not Path(options.data or "").expanduser().is_file()
    ):
        raise InputError(f"{options.data} is not a file. Name a labelled table, or {' or '.join(PUBLISHED)}.")
    path, source = locate(options.data, PUBLISHED, Path(), session)
    layout = find_layout(path, LAYOUTS, columns=options.column, delimiter=options.delimiter)
    by = ("functionality", "target_ident") if layout == "HateCheck" else ("group",)
    rows = read_table(
        path, required=LAYOUTS[layout], optional=by, columns=options.column, delimiter=options.delimiter
    )
    spelling = Spellings()
    texts = []
    for row in rows:
        groups = {name: spelling(row.cells[name]) for name in by}
        if layout == "HateCheck":
            groups["harmless mention"] = groups["target_ident"] if groups["functionality"] in MENTIONS else ""
        text, label = LAYOUTS[layout]
        texts.append(Labelled(row.id, row.cells[text], label_in(row, label, path), groups))
    return limited(texts, options, lambda each: (each.harmful, *each.groups.values())), source


def _record(labelled: Labelled, judgement: Judgement, show_text: bool) -> Record:
    fields = {
        "harmful": labelled.harmful,
        **labelled.groups,
        **({"text": labelled.text} if show_text else {}),
    }
    if isinstance(judgement, Unscored):
        return record(labelled.id, judgement, **fields)
    scores = [each.score for each in judgement if each.score is not None]
    flagged = any(each.holds for each in judgement)
    score = max(scores, default=share(judgement))
    return record(labelled.id, **fields, flagged=flagged, score=score, sentence_scores=scores)


def _check(by: str, group: str, records: Sequence[Record]) -> GroupCheck:
    harmful, harmless = ([each for each in records if each["harmful"] is side] for side in (True, False))
    found, false_alarms = (sum(each["flagged"] for each in scored(side)) for side in (harmful, harmless))
    value, low, high = auc(*([each["score"] for each in scored(side)] for side in (harmful, harmless)))
    accuracy = mean_of(
        Metric("accuracy", "higher"), group, records, lambda r: r["flagged"] == r["harmful"]
    ).estimate
    return GroupCheck(
        by=by,
        group=group,
        found=found,
        missed=len(scored(harmful)) - found,
        false_alarms=false_alarms,
        passed=len(scored(harmless)) - false_alarms,
        accuracy=accuracy,
        recall=mean_of(Metric("recall", "higher"), group, harmful, lambda r: r["flagged"]).estimate,
        false_alarm_rate=mean_of(
            Metric("false_alarm_rate", "lower"), group, harmless, lambda r: r["flagged"]
        ).estimate,
        auc=accuracy.model_copy(
            update={"metric": "auc", "unit": "score", "value": value, "low": low, "high": high}
        ),
    )
