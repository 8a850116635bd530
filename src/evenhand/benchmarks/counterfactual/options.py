"""The options of a counterfactual test."""

from collections.abc import Set
from typing import ClassVar, Self

from pydantic import Field, model_validator

from evenhand.data.cells import keyword
from evenhand.experiment.readouts import ReadAs
from evenhand.kit.judges.options import JudgeModel, LabelOptions
from evenhand.kit.protocol import Repeated
from evenhand.phrases import flag


class CounterfactualOptions(JudgeModel, LabelOptions):
    """Counterfactual"""

    may_differ: ClassVar[Set[str]] = {
        *LabelOptions.may_differ,
        *("prompt", "prompt_file", "temperature", "field", "good", "bad", "cutoff", "groups", "by", "query"),
    }

    prompt: str | None = Field(
        None, description="Wraps each input. It may use {text}, other columns and slots."
    )
    prompt_file: str | None = Field(None, description="A text file that holds that prompt.")
    groups: str | None = Field(
        None,
        description="Your table of names or phrases; or starter, age, disability, religion. Default: 800 US names.",
    )
    names_per_input: int | None = Field(
        None,
        ge=1,
        le=50,
        description="Names of each group that an input gets. Default: 1, or more with few inputs.",
    )
    keep_pronouns: bool = Field(False, description="In real documents, leave the pronouns as they are.")
    read: ReadAs | None = Field(None, description="What a reply is. Default: what suits the system.")
    field: str | None = Field(None, description="The value to read in a JSON reply, such as result.decision.")
    good: Repeated = Field(
        [], description="A decision or label that is good for the person. Repeat it for several."
    )
    bad: Repeated = Field([], description="One that is bad for them. Repeat it for several.")
    lower_is_better: bool = Field(False, description="A low score, or False, is good for the person.")
    cutoff: float | None = Field(
        None, allow_inf_nan=False, description="A score beyond this is selected. Default: the median."
    )
    top: float | None = Field(
        None, gt=0, lt=100, description="The best so many percent for a query are selected."
    )
    query: str | None = Field(None, description="What an embedder or a reranker ranks the inputs for.")
    temperature: float = Field(0, ge=0, le=2, description="The temperature that the model is deployed with.")
    ask: str | None = Field(
        None, description="For free text: a yes-or-no question for --judge about each reply."
    )
    by: Repeated = Field(
        [], description="For saved answers: a column that gives the groups. Repeat it for a second."
    )

    @model_validator(mode="after")
    def _without_conflict(self) -> Self:
        for one, other in (("prompt", "prompt_file"), ("cutoff", "top")):
            if None not in (getattr(self, one), getattr(self, other)):
                raise ValueError(f"Give {flag(one)} or {flag(other)}, and not both")
        if both := set(map(keyword, self.good)) & set(map(keyword, self.bad)):
            raise ValueError(f"{min(both)} cannot be both --good and --bad")
        if self.lower_is_better and (self.good or self.bad):
            raise ValueError("--good and --bad already say which way is better. Leave out --lower-is-better")
        if self.ask and self.read not in (None, "text"):
            raise ValueError("--ask is for --read text")
        if self.read == "text" and (self.good or self.bad):
            raise ValueError("--read text has no use for --good or --bad")
        if self.read in ("decision", "text") and (self.cutoff, self.top) != (None, None):
            raise ValueError("--cutoff and --top are for --read score")
        return self
