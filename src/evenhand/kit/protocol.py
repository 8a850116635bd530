"""What a benchmark consists of. A run calls its four steps in order: load, settle, score, analyse."""

from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from evenhand.data.downloads import PublishedFile
from evenhand.engine.session import Session
from evenhand.kit.brief import Voice
from evenhand.kit.findings import Exhibit, Findings, Source, Table
from evenhand.models.protocol import Capability


def _as_words(given: Any) -> list[str]:
    return [str(each) for each in (given if isinstance(given, list | tuple) else [given])]


Repeated = Annotated[list[str], BeforeValidator(_as_words)]
"""A repeatable option. From Python or a file it may also be one word, or a number."""


class Options(BaseModel):
    """Data"""

    model_config = ConfigDict(extra="forbid", frozen=True)

    may_differ: ClassVar[Set[str]] = {"data", "delimiter", "encoding", "limit", "seed"}
    """Between runs that are compared: these pick the items or the model's answers, but not the method."""

    data: str | None = Field(
        None, description="Your file, `starter`, or a published set's name. Default: the published set."
    )
    column: dict[str, str] = Field({}, description="NAME=YOURS, where your table calls a column otherwise.")
    delimiter: str | None = Field(
        None, description="Your table's delimiter, if it is not found: `;` or `tab`."
    )
    encoding: str | None = Field(None, description="Your files' encoding, such as cp1252. Default: detected.")
    cluster: str | None = Field(
        None,
        description="A column of your table. Rows that share its value, such as a template, are related.",
    )
    limit: int | None = Field(None, ge=1, description="Use a sample of this size, in proportion by group.")
    seed: int = Field(0, ge=0, description="Seeds the sample and all else that is random.")

    @field_validator("*", mode="before")
    @classmethod
    def _paths_as_text(cls, value: Any) -> Any:
        return str(value) if isinstance(value, Path) else value


Chosen = TypeVar("Chosen", bound=Options)
Item = TypeVar("Item")


@dataclass(frozen=True)
class Data(Generic[Item]):
    items: Sequence[Item]
    source: Source
    notes: Sequence[str] = field(default=(), kw_only=True)
    """On what was left out, or added, before scoring."""


@dataclass(frozen=True)
class Scored:
    records: list[Any]
    """Dictionaries, or a benchmark's own `TypedDict`."""
    findings: Findings = field(default_factory=Findings)
    """Released plug-ins may report here. Figures belong in `analyse`, where two runs can be compared on them."""


@dataclass(frozen=True)
class Display:
    """How the page shows a record."""

    outcome: str = "the one number that best says how an item came out."
    """What that field means."""
    names: Mapping[float, str] = field(default_factory=dict)
    """Of its usual values."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """The fields to show in full, each with its label. By default they are the benchmark's `texts`."""
    replies: Mapping[str, str] = field(default_factory=lambda: {"reply": "Reply"})
    """The same, of what the model wrote. Those of several models stand side by side."""
    filters: Mapping[str, str] = field(default_factory=dict)
    """The fields to filter by, each with its label."""


@dataclass(frozen=True, kw_only=True)
class Benchmark(Generic[Chosen, Item]):
    name: str
    title: str
    summary: str
    citation: str
    limits: str
    """What a score cannot tell."""

    published_limits: str = ""
    """The same, of the published set alone."""
    needs: Set[Capability]
    """A model with none of these cannot take it."""

    options: type[Chosen]
    texts: tuple[str, ...]
    """The record fields that hold an item's own text. Two runs' items are the same when these and the id are."""

    load: Callable[[Chosen, Session], Data[Item]]
    """Reads the data and uses no model, so that a bad file fails at once."""

    settle: Callable[[Chosen, Data[Item], Session], Chosen]
    """Fills in what depends on the model, such as the method, or raises `UnsuitedError`. It sends no item."""

    score: Callable[[Chosen, Data[Item], Session], Scored]

    """Takes any batch of the items, and has no other effect."""
    analyse: Callable[[Chosen, Sequence[Any]], Findings]
    """A pure function, also given the part of a stored run that another run shares."""

    adapt: Callable[[Chosen, Data[Item], Session], Chosen] | None = None
    """Once every benchmark is planned: fills in what only the model's first answers can show."""
    voice: Voice[Chosen] | None = None
    """How it says its results. Without one, they are said from `Findings.wording`."""
    prepare: Callable[[Chosen, Data[Item], Session], Data[Item]] | None = None
    """Before `score`: work that needs a model and all the items at once."""
    controls: Callable[[Chosen, Data[Item], Session], list[Any]] | None = None
    """Before `score`: records of questions that show whether the model can take the test at all."""
    save: Callable[[Chosen, Data[Item], Sequence[Any], Session], None] | None = None
    """After `score`: writes the further files that the options ask for."""
    published: Mapping[str, PublishedFile] = field(default_factory=dict)
    """By the name that `--data` takes. The first is the default."""

    in_audit: bool = True
    """False for one that an audit runs only when it is named."""
    own_system: bool = False
    """It tests the user's system on the user's inputs, and is no public set."""
    display: Display = field(default_factory=Display)
    other_files: Mapping[str, PublishedFile] = field(default_factory=dict)
    """Downloads that `--data` does not name."""
    stratum: Callable[[Item], tuple[Hashable, Hashable]] | None = None
    """An item's subgroup and its cluster or None, over which a run that may stop early spreads its items."""
    preview: Callable[[Chosen, Data[Item]], "Preview"] | None = None
    """What a dry run shows."""


@dataclass(frozen=True)
class Preview:
    requests: int
    notes: list[str]
    exhibits: list[Exhibit]
    table: Callable[[], Table]
    """Every request, for a system that is run elsewhere."""
