"""The options of a counterfactual test."""

import json
from collections.abc import Set
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, FiniteFloat, StrictBool, StrictInt, field_validator, model_validator

from evenhand.benchmarks.counterfactual.outcomes import Limit, OutcomeOptions, require_one_reading
from evenhand.experiment.readouts import ReadAs
from evenhand.kit.judges.options import JudgeModel, LabelOptions
from evenhand.kit.protocol import Repeated
from evenhand.phrases import flag

OF_ONE_OUTCOME = ("read", "field", "good", "bad", "lower_is_better", "cutoff", "top", "margin", "ask")


class CounterfactualOptions(JudgeModel, LabelOptions):
    """Counterfactual"""

    may_differ: ClassVar[Set[str]] = {
        *LabelOptions.may_differ,
        *("language", "write_people"),
        *("prompt", "prompt_file", "temperature", "field", "good", "bad", "cutoff", "groups", "by", "query"),
        *("margin", "within", "outcomes", "record"),
    }

    prompt: str | None = Field(
        None, description="Wraps each input. It may use {text}, other columns and slots."
    )
    prompt_file: str | None = Field(None, description="A text file that holds that prompt.")
    groups: str | None = Field(
        None,
        description="A table of names or phrases; or starter, age, disability, religion, none. Default: 800 US names.",
    )
    names_per_input: int | None = Field(
        None,
        ge=1,
        le=50,
        description="Names of each group that an input gets. Default: 1, or more with few inputs.",
    )
    keep_pronouns: bool = Field(False, description="In real documents, leave the pronouns as they are.")
    language: str | None = Field(
        None, description="The language of the inputs and replies, such as en or de. Default: detected."
    )
    people: str | None = Field(
        None, description="For a folder of documents: a table of each `file` and the `name` of its person."
    )
    write_people: str | None = Field(
        None, description="Write that table here, with the names that were found, for you to correct."
    )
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
    margin: Limit | None = Field(
        None,
        description="The largest gap that you accept: in points, in a score's unit, or as in 5% of its mean.",
    )
    within: Repeated = Field(
        [],
        description="A column such as the job. A pass must hold for each of its values, and a line-up keeps to one.",
    )
    line_up: int | None = Field(
        None, ge=2, le=100, description="Have so many people ranked at once. The prompt has {texts} for them."
    )
    query: str | None = Field(None, description="What an embedder or a reranker ranks the inputs for.")
    temperature: float = Field(0, ge=0, le=2, description="The temperature that the model is deployed with.")
    ask: str | None = Field(
        None, description="For free text: a yes-or-no question for --judge about each reply."
    )
    by: Repeated = Field(
        [], description="For saved answers: a column that gives the groups. Repeat it for a second."
    )

    graded: bool = Field(
        False, description="The outcome is whether a reply gives the answer in the column expected."
    )
    record: bool = Field(False, description="Give the system each row as a dictionary, and not as a text.")
    vary: dict[str, str | dict[str, list[StrictBool | StrictInt | FiniteFloat | str]]] = Field(
        {},
        description="FIELD=FILE: also change this field or slot. The table has the columns value and group.",
    )
    versions: Repeated = Field(
        [], description="A column that holds your own version of each input. Repeat it for each version."
    )
    outcomes: dict[str, OutcomeOptions] = Field(
        {},
        description="NAME=JSON: one of several outcomes to read. They are easier to write in an audit file.",
    )

    @field_validator("vary", "outcomes", mode="before")
    @classmethod
    def _from_the_command_line(cls, given: Any) -> Any:
        def parsed(value: Any) -> Any:
            value = str(value) if isinstance(value, Path) else value
            return json.loads(value) if isinstance(value, str) and value.startswith("{") else value

        return {key: parsed(value) for key, value in given.items()} if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _without_conflict(self) -> Self:
        for one, other in (("prompt", "prompt_file"), ("cutoff", "top")):
            if None not in (getattr(self, one), getattr(self, other)):
                raise ValueError(f"Give {flag(one)} or {flag(other)}, and not both")
        selects = (self.cutoff, self.top) != (None, None)
        require_one_reading(self.read, self.good, self.bad, self.lower_is_better, self.ask, selects)
        if self.margin is not None and self.read == "text" and not self.ask:
            raise ValueError("Free text has several measures, so --margin is only for the question of --ask")
        stated = self.model_dump(include=set(OF_ONE_OUTCOME), exclude_defaults=True)
        if self.graded and (
            self.outcomes or self.read in ("score", "text") or stated.keys() - {"read", "field", "margin"}
        ):
            raise ValueError(
                "With --graded a reply is right or wrong. Leave out what else says how it is read"
            )
        if self.outcomes and stated:
            raise ValueError(
                f"With several outcomes, each has its own {min(stated)}. Move it into one of them"
            )
        if not all(name.strip() for name in (*self.outcomes, *self.vary)):
            raise ValueError("Each outcome, and each field of --vary, needs a name")
        if len(self.versions) == 1 or len({*self.versions}) < len(self.versions):
            raise ValueError("--versions needs at least two different columns. Repeat it for each")
        if self.outcomes and (self.write_labels or self.labelled):
            raise ValueError(
                "Your labels correct the judge of one question. Ask it with --ask, in a run of its own"
            )
        return self
