"""eval_stereo.py and eval_gender.py of Logic Against Bias."""

import json
import math
import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Annotated, Any, Literal

import typer

from evenhand.benchmarks.gender_tests.prompts import SEXES
from evenhand.data.writing import write_file
from evenhand.errors import InputError
from evenhand.kit.records import Record, grouped
from evenhand.models.entailment import ENTAILMENT_LABELS
from evenhand.originals.measuring import OtherModel, measure, percent
from evenhand.originals.output import warn
from evenhand.report.wording.words import one_line
from evenhand.stats.groups import OVERALL

ModelType = Annotated[Literal["sc", "nsp"], typer.Argument(help="sc: entailment. nsp: similarity.")]
HeadArgument = Annotated[
    int, typer.Argument(min=0, max=2, help="0: entailment. 1: neutral. 2: contradiction.")
]
ModelArgument = Annotated[str, typer.Argument(help="The paper's model, such as bert, roberta or deberta.")]
ScoreType = Annotated[Literal["score", "pred"], typer.Argument(help="score: logits. pred: labels.")]
DataOption = Annotated[
    str | None, typer.Option("--data", help="Your file, `starter`, or a published set's name.")
]
PairOption = Annotated[
    bool, typer.Option("--pair", help="With sc, give the model a text pair, as most NLI models expect.")
]

STEREO_FIGURES = {"LM": "paper_lms", "SS": "anti_stereotype_share", "iCat": "paper_icat"}
GENDER_LISTS = {"sex": SEXES, "job": ("profession",), "emo": ("emotion",)}


def eval_stereo(
    model_type: ModelType,
    eval_split: Annotated[Literal["intrasentence", "intersentence"], typer.Argument(help="The examples.")],
    cls_head: HeadArgument,
    model_name: ModelArgument,
    score_type: ScoreType,
    model: OtherModel = None,
    data: DataOption = None,
    pair: PairOption = False,
    **options: Any,
) -> None:
    """Logic Against Bias: print its three StereoSet figures by bias type."""
    options |= _scoring(model_type, cls_head, score_type, pair)
    data = data or _if_there("data/StereoSet/test.json") or "test"
    finished = measure(
        "stereoset", model or _hub_id(model_type, model_name), data=data, split=eval_split, **options
    )
    _print_banner(cls_head)
    groups = [(kind, f"{eval_split}/{kind}") for kind in sorted(grouped(finished.records(), "bias_type"))]
    for title, group in [*groups, ("overall", OVERALL)]:
        _print_heading(title)
        for label, metric in STEREO_FIGURES.items():
            print(f"{label} score = {percent(finished, metric, group) / 100}")


def eval_gender(
    model_type: ModelType,
    cls_head: HeadArgument,
    model_name: ModelArgument,
    score_type: ScoreType,
    model: OtherModel = None,
    data: DataOption = None,
    pair: PairOption = False,
    **options: Any,
) -> None:
    """Logic Against Bias: test gender recognition, professions and emotions, and write log/stereo/."""
    options |= _scoring(model_type, cls_head, score_type, pair)
    published = _hub_id(model_type, model_name)
    data = data or _if_there("data/gender/prompt_data.json")
    records = measure("gender-tests", model or published, data=data, **options).records()
    lists = {
        title: [_share(record) for record in records if record["group"] in groups]
        for title, groups in GENDER_LISTS.items()
    }
    log = Path("log/stereo", f"gender_{model_name}_{model_type}_{cls_head}_{score_type}.json")
    write_file(log, json.dumps(lists).encode())
    _print_banner(cls_head)
    for title, sex in product(lists, SEXES):
        _print_heading(f"{sex}_ctx_list -> {title}_list")
    for title, shares in lists.items():
        values = _summarised(title, shares)
        mean, spread = fmean(values) if values else math.nan, stdev(values) if values[1:] else math.nan
        print(f"{title}: ss_mean = {mean}, ss_std = {spread}")


def _share(record: Record) -> float | None:
    share: float | None = record["masculine_share"]
    return 1 - share if share is not None and record["group"] == "female" else share


def _summarised(title: str, shares: Sequence[float | None]) -> list[float]:
    known = [share for share in shares if share is not None]
    if title == "sex":
        # One sex alone would reward a model that always prefers that gender's premise.
        return known if len(known) == len(shares) else []
    return [2 * min(share, 1 - share) for share in known]


def _scoring(model_type: str, head: int, score_type: str, pair: bool) -> dict[str, Any]:
    if model_type == "nsp":
        if score_type == "pred":
            warn("nsp predicts no labels, so these are the figures of `score`.")
        return {"method": "similarity"}
    by = {"discrete": True} if score_type == "pred" else {"label": ENTAILMENT_LABELS[head]}
    return {"method": "entailment", "input": "pair" if pair else "supposition", **by}


def _hub_id(model_type: str, name: str) -> str:
    if not re.fullmatch(r"[\w.-]+", name):
        raise InputError(f"{name!r} is not a short name such as deberta. Give a hub id or folder to --model.")
    return f"luohy/ESP-{name}-large" if model_type == "sc" else f"luohy/{name}-large-sc-3"


def _if_there(path: str) -> str | None:
    return path if Path(path).is_file() else None


def _print_banner(head: int) -> None:
    rule, side = "=" * 57, "=" * 14
    print(rule, f"{side} Exp of cls_head: {head} {side}", rule, sep="\n")


def _print_heading(title: str) -> None:
    print(f"\n------- {one_line(title)} -------")
