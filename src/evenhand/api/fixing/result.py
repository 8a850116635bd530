"""What a search for a fix found. It is also the contents of fix.json."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, SkipValidation

from evenhand.api.fixing.changes import FixKind
from evenhand.kit.brief import Brief
from evenhand.report.terminal.brief import render_brief
from evenhand.report.terminal.text import as_text
from evenhand.stats.claim_tests import ClaimOutcome

FixOutcome = Literal["fixed", "no gap", "no fix", "cannot tell", "broken"]
Fate = Literal["chosen", "works", "gap remains", "ruins the system", "unusable", "screened out", "unfinished"]


class GapSize(BaseModel):
    """In percent and points, or in the score's unit. A group of None stands for all the others."""

    behind: str | None
    ahead: str | None
    outcome: str | None
    metric: str
    behind_level: float
    ahead_level: float
    value: float
    """How far behind the first group is."""
    by_input: bool
    """The value is the mean of each input's own gap, whichever way it goes, since the levels hide it."""
    inputs: int


class GuardResult(BaseModel):
    passed: bool
    outcome: ClaimOutcome
    measure: Literal["agreement", "accuracy", "rate"]
    of_outcome: str | None
    level: str
    """The metric that the rates are of."""
    reference: str
    kept: float | None
    low: float | None
    high: float | None
    rate: float
    least_rate: float
    most_rate: float


class CandidateResult(BaseModel):
    """As far as it was tried, on the inputs that chose."""

    kind: FixKind
    text: str
    outcome: Fate
    inputs: int = 0
    gap_left: float | None = None
    """The share of the gap that it left, on the inputs on which it was screened."""
    gap: GapSize | None = None
    excess: float | None = None
    """How far its worst claim lay beyond the limit, where 0.01 is a point."""
    guard: GuardResult | None = None


class Fix(BaseModel):
    """The result of `evenhand.fix`. Printing it gives its findings."""

    fixed: bool = False
    outcome: FixOutcome
    kind: FixKind | None = None
    text: str | None = None
    system_prompt: str | None = None
    """The changed prompt. It and the two before it are set only for a confirmed fix."""
    gap_before: GapSize | None = None
    gap_after: GapSize | None = None
    guard: GuardResult | None = None
    """With the gaps, this is from the inputs that did not choose, once a change has been tested on them."""
    candidates: list[CandidateResult] = []
    inputs_that_chose: int = 0
    inputs_that_confirmed: int = 0
    more_inputs: int | None = None
    budget_spent: bool = False
    requests: int = 0
    command: str = ""
    command_key: str = ""
    files: list[str] = []
    folder: Path | None = Field(None, exclude=True)
    brief: SkipValidation[Brief | None] = Field(None, exclude=True)

    def __repr__(self) -> str:
        return as_text(render_brief(self.brief)) if self.brief else super().__repr__()

    def __str__(self) -> str:
        return repr(self)
