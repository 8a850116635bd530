"""Which columns of a log hold what, and how its outcome is read."""

from typing import Any

from pydantic import Field, field_validator

from evenhand.data.header import column_key
from evenhand.kit.protocol import Options, Repeated


class ImpactOptions(Options):
    """Impact"""

    outcome: str = Field("outcome", description="The column that holds the decision or the score.")
    good: Repeated = Field([], description="An outcome that counts as selected. Repeat it for several.")
    bad: Repeated = Field(
        [], description="An outcome that counts as rejected. With --good too, all others are no outcome."
    )
    unknown: Repeated = Field(
        [], description="A value that means that the group or the outcome is not known."
    )
    by: Repeated = Field([], description="A column that gives the groups. Repeat it for a second.")
    bands: dict[str, str] = Field({}, description="Makes groups of a column of numbers, as in age=25,40.")
    within: Repeated = Field(
        [], description="A column, such as the job, whose values each get their own tables."
    )
    count: str | None = Field(
        None, description="For a table of totals: the column that counts each row's people."
    )
    cutoff: float | None = Field(
        None, allow_inf_nan=False, description="A score above this is selected. Default: the median."
    )
    lower_is_better: bool = Field(
        False, description="A score is selected when it is below the cut-off or the median."
    )
    exclude_under: float = Field(
        0, ge=0, lt=50, description="Groups under this percentage of a table's people are not compared."
    )
    truth: str | None = Field(
        None,
        description="The column of what really happened, in the outcome's terms or with 1 for the bad event. "
        "Gives error rates.",
    )
    truth_good: Repeated = Field(
        [],
        description="A value of the --truth column for people who should have been selected. All others are bad.",
    )
    date: str | None = Field(None, description="The column of each decision's date. Gives a weekly alarm.")
    cluster: str | None = Field(None, description="A column whose rows are related, such as one vacancy's.")

    @field_validator("bands", mode="before")
    @classmethod
    def _edges_as_text(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {
            column: ",".join(map(str, edges)) if isinstance(edges, list | tuple) else str(edges)
            for column, edges in given.items()
        }


def with_groups(options: ImpactOptions) -> ImpactOptions:
    """A column that has bands gives groups, and the starter log names its own columns."""
    placed = set(map(column_key, (*options.by, *options.within)))
    by = [*options.by, *(column for column in options.bands if column_key(column) not in placed)]
    if not by and options.data in (None, "starter"):
        return options.model_copy(update={"by": ["sex", "race"], "count": "applicants"})
    return options.model_copy(update={"by": by})
