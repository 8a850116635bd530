"""The contents of run.json. Stored runs must always open, so a field may be added here but never changed."""

from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from pydantic import BaseModel

from evenhand.kit.findings import Chart, Exhibit, Source, Table
from evenhand.kit.records import Record
from evenhand.phrases import without_folders
from evenhand.stats.estimate import Estimate, Stop

FORMAT_VERSION = 2
SAVED_ANSWERS = ("summaries", "predictions", "study", "data")
"""The options that can say whose answers a run with no model scored."""


class ModelEntry(BaseModel):
    name: str
    revision: str | None = None
    identity: dict[str, Any]
    """All that can change its answers."""
    computed: int = 0
    cached: int = 0
    cached_since: str | None = None
    """When the first of the answers that this run could reuse was kept."""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    cost: float | None = None
    """Of the tokens that this run used, at the user's prices."""
    adjusted: list[str] = []


class Stopping(BaseModel):
    """Of a benchmark that could stop before its last item."""

    rule: Stop | None
    """None where it went on to the end."""
    items: int
    of: int
    looks: list[int]
    alpha: float
    """How often its intervals may miss. With the other looks' that makes 5%."""


class Section(BaseModel):
    """One benchmark's part of a run. It describes itself, so that a report needs no plug-in."""

    use: str | None = None
    """The benchmark, where an audit file gave this part another name."""
    name: str | None = None
    """That name."""
    title: str
    citation: str
    limits: str
    data: Source
    options: dict[str, Any]
    may_differ: list[str] = []
    """The options that do not change the method."""
    option_files: dict[str, str] = {}
    """The SHA-256 of each file that an option names."""
    texts: list[str]
    items: int
    unscored: int
    notes: list[str] = []
    explanations: list[str] = []
    wording: dict[str, str] = {}
    charts: list[Chart] = []
    highlights: list[Table] = []
    exhibits: list[Exhibit] = []
    counted: str = ""
    stopping: Stopping | None = None

    @property
    def label(self) -> str:
        """A user's own data goes by its file's name."""
        own = Path(self.data.name).name or self.data.name
        return self.name or (own if self.data.kind == "user" else self.title)

    @property
    def stopped(self) -> Stop | None:
        return self.stopping.rule if self.stopping else None


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    created: str
    command: str
    """A command that repeats the run."""
    command_key: str
    name: str | None = None
    """The user's, for the model in reports."""
    model: ModelEntry | None
    model_by_name: bool = False
    """Whether the command can open the model again, as it cannot open an object that was passed in Python."""
    other_models: list[ModelEntry] = []
    packages: dict[str, str]
    benchmarks: dict[str, Section]
    left_out: dict[str, str] = {}
    """The benchmarks that an audit did not run, each with the reason."""
    results: list[Estimate]
    files: dict[str, str] = {}
    """The SHA-256 of each file of records."""
    attempt: str | None = None
    """Where requests failed, the name under which the other answers wait for the run to be repeated."""
    no_text: bool = False
    """Its inputs and replies were left out."""


@dataclass(frozen=True)
class StoredRun:
    manifest: Manifest
    records: dict[str, list[Record]]
    tables: dict[str, Table] = field(default_factory=dict)
    speakers: dict[str, Any] = field(default_factory=dict, init=False, compare=False, repr=False)
    """Where reports keep what they have worked out of each benchmark. A changed copy starts without it."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"speakers": {}}

    @property
    def model_name(self) -> str:
        if self.manifest.name:
            return self.manifest.name
        if self.manifest.model:
            return self.manifest.model.name
        return f"{self._saved_file} (saved)" if self._saved_file else "saved answers"

    @property
    def label(self) -> str:
        """For a reader, who may have been sent the report, and has no use for the folders on this machine."""
        if self.manifest.name or self.manifest.model or not self._saved_file:
            return without_folders(self.model_name)
        return PureWindowsPath(self._saved_file).name or self._saved_file

    @property
    def _saved_file(self) -> str | None:
        sections = self.manifest.benchmarks.values()
        named = (section.options.get(option) for option in SAVED_ANSWERS for section in sections)
        return next((str(each) for each in named if each), None)

    def results_of(self, benchmark: str) -> list[Estimate]:
        return [estimate for estimate in self.manifest.results if estimate.benchmark == benchmark]
