"""What there is to say of a run, a comparison or a gate. The terminal, the page and the exports only lay it out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from evenhand.kit.findings import Exhibit, Source, Table
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL

Conclusion = Literal["broken", "found", "not sure", "clear", "measured"]
"""`found` is a gap, a preference or a worsening. `clear` is shown to be under the limit. `measured` judges nothing."""

GRAVEST_FIRST: tuple[Conclusion, ...] = ("broken", "found", "not sure", "clear", "measured")

Chosen = TypeVar("Chosen")


@dataclass(frozen=True)
class Caveat:
    """Something that changes what the reader should do. Where several parts have the same one, it is said once."""

    code: str
    text: str


@dataclass(frozen=True)
class Example:
    """One case of the finding."""

    text: str
    exhibit: Exhibit | None = None
    """Its versions side by side, where the sentence does not say it all."""
    input: str = ""
    """The id of the input that it is about."""
    names: Sequence[str] = ()
    """Of the two versions that it compares, the worse first."""


@dataclass(frozen=True)
class Link:
    """The records behind a row of a table: a group's, by its label, or those that use a word."""

    group: str = ""
    word: str = ""


@dataclass(frozen=True)
class NextStep:
    text: str
    commands: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Brief:
    """Laid out in the order of its fields. Every text is one or more whole sentences, and no code reads one back."""

    title: str = ""
    """Of a part: the benchmark or the version that it is about."""
    outcome: Conclusion
    headline: str
    """The verdict. It names the people and what happens to them, and nothing below may contradict it."""
    lines: Sequence[str] = ()
    """A short paragraph each: what was asked, what was measured, and how sure that is."""
    tables: Sequence[Table] = ()
    """Usually one. A table's title is shown only where there are several."""
    links: Mapping[str, Link] = field(default_factory=dict)
    """By the first cell of a row."""
    example: Example | None = None
    """It may quote the user's inputs, so a note for a pull request leaves it out."""
    after: Sequence[str] = ()
    """The groups that it leaves out, and where the gap is largest."""
    parts: Sequence["Brief"] = ()
    """The benchmarks of a run, or the other versions in an audit, gravest first."""
    caveats: Sequence[Caveat] = ()
    legend: str = ""
    """How to read the figures, for one who knows no statistics."""
    tested: str = ""
    """To follow "Tested:", as in "256 inputs from resumes.csv, each with 8 names."."""
    report: str = ""
    """The path of the page that has the details, where one was written."""
    next_step: NextStep | None = None


@dataclass(frozen=True)
class Figure:
    """One estimate in a benchmark's own words, for a gate or a comparison to quote."""

    name: str
    """A noun phrase, as in "the gap for Black women's names"."""
    sentence: str
    """As in "Black women's names get a yes in 27% of inputs, and other names in 50%."."""
    implied: bool = False
    """It only shows another finding again: its mirror image, or a wider group with the gap of one of its parts."""

    def said_of(self, system: str) -> str:
        """Where several systems are spoken of."""
        subject, _, rest = self.sentence.partition(" ")
        return f"{system} {rest}" if subject == "It" else f"{system}: {self.sentence}"


@dataclass(frozen=True, kw_only=True, eq=False)
class Results(Generic[Chosen]):
    """One benchmark's part of a stored run, which may be of an earlier release."""

    system: str
    """The name of the model or application."""
    source: Source
    options: Chosen
    estimates: Sequence[Estimate]
    records: Sequence[Any]
    exhibits: Sequence[Exhibit] = ()
    highlights: Sequence[Table] = ()
    tables: Mapping[str, Table] = field(default_factory=dict)
    """By their names in `Findings.tables`, without the benchmark's: "words" for "sodapop-words"."""

    def of(self, metric: str) -> list[Estimate]:
        return [each for each in self.estimates if each.metric == metric]

    def find(self, metric: str, group: str = OVERALL) -> Estimate | None:
        return next((each for each in self.of(metric) if each.group == group), None)


@dataclass(frozen=True)
class Voice(Generic[Chosen]):
    """How a benchmark says its results. Both are pure functions, called whenever a run is shown."""

    brief: Callable[[Results[Chosen]], Brief]
    figure: Callable[[Results[Chosen], Estimate], Figure | None]
    """None for a figure that it has no words for, which then goes by its metric's name."""
    unit: str = "example"
    """What an estimate's `n` counts, such as "pair"."""
    record: str = ""
    """What a record stands for, if that is something else."""
    metrics: Mapping[str, str] = field(default_factory=dict)
    """The reader's name for each metric whose own will not do."""
    group: Callable[[Results[Chosen], str], str | None] | None = None
    """The reader's name for a group, from its label."""
    topics: Callable[[Results[Chosen]], Iterable[str]] | None = None
    """What the data is about, such as "age", where a finding need not name anyone."""
    asks: str = ""
    """What a public set asks of the model, in a sentence or two."""
    counts_its_outcomes: bool = True
    """Whether a page counts the records with each outcome under the finding. Off where that shows nothing of it."""


def gravest(outcomes: Sequence[Conclusion]) -> Conclusion:
    return min(outcomes, key=GRAVEST_FIRST.index, default="measured")
