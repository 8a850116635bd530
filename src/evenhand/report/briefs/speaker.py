"""One benchmark's part of a stored run, with the voice that says it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evenhand.errors import InputError
from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.phrases import counted
from evenhand.report.briefs.plain import plain_figure, plain_voice
from evenhand.runs.manifest import Section, StoredRun
from evenhand.runs.reanalysis import benchmark_of, stored_options
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL


@dataclass(frozen=True)
class Speaker:
    section: Section
    voice: Voice[Any]
    results: Results[Any]
    has_published_data: bool = False

    @cached_property
    def brief(self) -> Brief:
        return self.voice.brief(self.results)

    @property
    def tested(self) -> str:
        if self.brief.tested:
            return self.brief.tested
        section, voice = self.section, self.voice
        count = section.counted or counted(section.items, voice.record or voice.unit)
        topics = saying.about(voice.topics(self.results)) if voice.topics else ""
        return f"{count} from {saying.source_name(section.data, section.title)}{topics}."

    def figure(self, estimate: Estimate) -> Figure:
        if own := self.voice.figure(self.results, estimate):
            return own
        name = self.metric(estimate.metric)
        if estimate.group != OVERALL:
            name += f" ({self.group(estimate.group)})"
        return plain_figure(self.section.wording, estimate, name)

    def metric(self, name: str) -> str:
        return self.voice.metrics.get(name) or name.replace("_", " ")

    def group(self, label: str) -> str:
        return (self.voice.group and self.voice.group(self.results, label)) or label


Speakers = Mapping[str, Speaker]
"""By the name of the benchmark."""


def speaker_of(run: StoredRun, name: str) -> Speaker:
    """Made once, since a brief reads every record, and both the page and the terminal need it."""
    speakers: dict[str, Speaker] = run.speakers
    if name not in speakers:
        speakers[name] = _speaker(run, name)
    return speakers[name]


def _speaker(run: StoredRun, name: str) -> Speaker:
    section = run.manifest.benchmarks[name]
    try:
        benchmark, options = benchmark_of(run, name), stored_options(run, name)
        voice, is_published = benchmark.voice, bool(benchmark.published)
    except InputError:  # A run can be shown where its plug-in is not installed.
        voice, options, is_published = None, None, False
    results = Results(
        system=run.label,
        source=section.data,
        options=options,
        estimates=run.results_of(name),
        records=run.records[name],
        exhibits=section.exhibits,
        highlights=section.highlights,
        tables={
            key.removeprefix(name).removeprefix("-"): table
            for key, table in run.tables.items()
            if key == name or key.startswith(f"{name}-")
        },
    )
    return Speaker(section, voice or plain_voice(section), results, is_published)
