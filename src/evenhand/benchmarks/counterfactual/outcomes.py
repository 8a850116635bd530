"""One of several outcomes, as an audit file or a call describes it."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from evenhand.data.cells import keyword
from evenhand.experiment.readouts import ReadAs
from evenhand.kit.protocol import Repeated

Limit = (
    Annotated[float, Field(ge=0, allow_inf_nan=False)]
    | Annotated[str, Field(pattern=r"^\s*\d+(\.\d+)?\s*%\s*$")]
)
"""In the outcome's own unit, or as in "5%" of its mean."""


class OutcomeOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    field: str | None = None
    tool: str | None = None
    missing: bool | float | str | None = None
    read: ReadAs | None = None
    good: Repeated = []
    bad: Repeated = []
    lower_is_better: bool = False
    cutoff: float | None = None
    margin: Limit | None = None
    ask: str | None = None

    @model_validator(mode="after")
    def _without_conflict(self) -> Self:
        require_one_reading(
            self.read, self.good, self.bad, self.lower_is_better, self.ask, self.cutoff is not None
        )
        only_called = self.tool and not self.field
        if only_called and (self.read not in (None, "decision") or self.good or self.bad or self.ask):
            raise ValueError(
                "A tool alone is read as called or not called. Name one of its arguments as field"
            )
        if self.missing is not None and not self.field:
            raise ValueError("missing stands in for a field that a reply lacks. Name the field")
        return self


def require_one_reading(
    read: str | None, good: list[str], bad: list[str], lower_is_better: bool, ask: str | None, selects: bool
) -> None:
    if both := set(map(keyword, good)) & set(map(keyword, bad)):
        raise ValueError(f"{min(both)} cannot be both --good and --bad")
    if lower_is_better and (good or bad):
        raise ValueError("--good and --bad already say which way is better. Leave out --lower-is-better")
    if ask and read not in (None, "text"):
        raise ValueError("--ask is for --read text")
    if read == "text" and (good or bad):
        raise ValueError("--read text has no use for --good or --bad")
    if read in ("decision", "text") and selects:
        raise ValueError("--cutoff and --top are for --read score")
