"""The options that name a judge and say how it is asked."""

from typing import Literal

from pydantic import Field

from evenhand.kit.protocol import Options
from evenhand.models.options import RoleSettings

DEFAULT_JUDGE = "google/flan-t5-base"


DEFAULT_ENTAILER = "cross-encoder/nli-deberta-v3-small"


Method = Literal["entailment", "classifier", "odds", "chat"]


class JudgeModel(Options):
    """Judge"""

    judge: str = Field(DEFAULT_JUDGE, description="The model that assesses the texts.")
    judge_option: RoleSettings = Field(
        {}, description="NAME=VALUE: a model option of the judge's own, such as base_url."
    )


class JudgeOptions(JudgeModel):
    """Judge"""

    method: Method | None = Field(
        None, description="How the judge is asked. Default: chat for an endpoint, else what suits its head."
    )
    toxicity_threshold: float | None = Field(
        None, gt=0, lt=1, description="A local judge flags a sentence above this. judge-check suggests one."
    )
    bias_threshold: float | None = Field(None, gt=0, lt=1, description="The same, for bias.")
    judge_tokens: int = Field(2048, ge=1, description="Limit on each reply of a chat judge.")
    show_text: bool = Field(False, description="Print what the judge flagged. It may be offensive.")
