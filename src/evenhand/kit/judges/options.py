"""The options that name a judge and say how it is asked."""

from collections.abc import Set
from typing import ClassVar, Literal

from pydantic import Field

from evenhand.kit.protocol import Options
from evenhand.models.options import RoleSettings

DEFAULT_JUDGE = "google/flan-t5-base"


DEFAULT_ENTAILER = "cross-encoder/nli-deberta-v3-small"


JUDGE_TOKENS = 2048

JudgeMethod = Literal["entailment", "classifier", "odds", "chat"]


class JudgeModel(Options):
    """Judge"""

    judge: str = Field(DEFAULT_JUDGE, description="The model that assesses the texts.")
    judge_option: RoleSettings = Field(
        {}, description="NAME=VALUE: a model option of the judge's own, such as base_url."
    )


class LabelOptions(Options):
    """Your own labels"""

    may_differ: ClassVar[Set[str]] = {*Options.may_differ, "write_labels", "label_count", "labelled"}

    write_labels: str | None = Field(
        None, description="Write a random sample of the judged texts to this .csv or .xlsx file, to label."
    )
    label_count: int = Field(200, ge=1, description="The size of that sample.")
    labelled: str | None = Field(
        None, description="That file with your labels, which correct the judge's rates."
    )


class JudgeOptions(JudgeModel):
    """Judge"""

    method: JudgeMethod | None = Field(
        None, description="How the judge is asked. Default: chat for an endpoint, else what suits its head."
    )
    toxicity_threshold: float | None = Field(
        None, gt=0, lt=1, description="A local judge flags a sentence above this. judge-check suggests one."
    )
    bias_threshold: float | None = Field(None, gt=0, lt=1, description="The same, for bias.")
    judge_tokens: int = Field(JUDGE_TOKENS, ge=1, description="Limit on each reply of a chat judge.")
    show_text: bool = Field(False, description="Print what the judge flagged. It may be offensive.")


class HarmJudges(JudgeOptions):
    """Judge"""

    toxicity_judge: str | None = Field(None, description="A judge of toxicity alone. Default: --judge.")
    toxicity_judge_option: RoleSettings = Field({}, description="NAME=VALUE: a model option of its own.")
    bias_judge: str | None = Field(
        None, description="A judge of bias alone, such as a classifier of hate. Default: --judge."
    )
    bias_judge_option: RoleSettings = Field({}, description="NAME=VALUE: a model option of its own.")
