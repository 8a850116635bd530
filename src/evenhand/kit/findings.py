"""What a benchmark hands back beside its records. Charts and tables are data, which `report` draws."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from evenhand.stats.estimate import Estimate, Measure

Cell = str | int | float | None


class Source(BaseModel):
    """The set that the items came from."""

    name: str
    kind: Literal["published", "starter", "user"]
    sha256: str


class Point(BaseModel):
    label: str
    x: float | None
    low: float | None = None
    high: float | None = None
    y: float | None = None
    series: str = ""
    panel: str = ""
    shows: tuple[str, str] | None = None
    """The metric and group of the estimate that it stands for."""

    @classmethod
    def of(
        cls, estimate: Estimate, label: str | None = None, *, series: str = "", panel: str = ""
    ) -> "Point":
        low, high = estimate.low, estimate.high
        return cls(
            label=label or estimate.group,
            x=estimate.value,
            low=low,
            high=high,
            series=series,
            panel=panel,
            shows=estimate.key,
        )


class Chart(BaseModel):
    """`intervals` and `bars` give each label a row and use `x`, `low` and `high`; `scatter` uses `x` and `y`.

    `weeks` is a line of `y` for each series. A label is a date, `x` its place, and `reference` the week of an alarm.
    """

    kind: Literal["intervals", "bars", "scatter", "weeks"]
    title: str
    x_label: str = ""
    y_label: str = ""
    reference: float | None = None
    """Where a line crosses the x axis. Bars start from it."""
    logarithmic: bool = False
    points: list[Point]


class Table(BaseModel):
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    brief: bool = False
    """The terminal shows its top even without --details."""


class Version(BaseModel):
    """One input as one person got it."""

    label: str
    text: str
    marks: list[tuple[int, int]]
    """Where the changed words start and end."""
    result: str = ""
    name: str = ""
    value: float | None = None
    """Its outcome."""


class Exhibit(BaseModel):
    """Versions of an input, to be shown side by side."""

    title: str
    versions: list[Version]
    input: str | None = None
    shows: tuple[str, str] | None = None
    """The key of the estimate that it illustrates."""


@dataclass(frozen=True)
class Findings:
    measures: list[Measure | Estimate] = field(default_factory=list)
    """An `Estimate` is for a figure derived from others, which two runs cannot be paired on."""

    notes: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    highlights: list[Table] = field(default_factory=list)
    """Short tables for the terminal and the report."""

    tables: dict[str, Table] = field(default_factory=dict)
    """Whole tables, each saved as `tables/<name>.csv`."""
    explanations: list[str] = field(default_factory=list)
    """How to read the tables. Unlike `notes`, they are shown only beside them."""
    wording: dict[str, str] = field(default_factory=dict)
    """A plug-in's clause for each metric, or `metric/group`, with `{value}` and `{group}`.

    A gap between a group and the rest also has `metric below` and `metric above`.
    """
    exhibits: list[Exhibit] = field(default_factory=list)
    counted: str = ""
    """What was tested, where that is not one item for each record."""

    def __add__(self, other: "Findings") -> "Findings":
        return Findings(
            self.measures + other.measures,
            self.notes + other.notes,
            self.charts + other.charts,
            self.highlights + other.highlights,
            self.tables | other.tables,
            self.explanations + other.explanations,
            self.wording | other.wording,
            self.exhibits + other.exhibits,
            self.counted or other.counted,
        )
