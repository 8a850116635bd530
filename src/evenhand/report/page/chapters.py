"""One benchmark's part of the page, and the links that lead into its browser."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

from evenhand.benchmarks import BUILT_IN, find_benchmark
from evenhand.benchmarks.counterfactual.mapping import readouts_of
from evenhand.experiment.line_ups.method import has_line_ups
from evenhand.kit.brief import Brief, Link
from evenhand.kit.protocol import Display
from evenhand.kit.standing import clearest_first
from evenhand.report.briefs.run import benchmark_brief
from evenhand.report.briefs.speaker import Speaker, speaker_of
from evenhand.report.charts import plots
from evenhand.report.charts.markings import Marking, markings
from evenhand.report.charts.plots import Plot
from evenhand.report.lineup import Part
from evenhand.report.page.browsing.items import item_listing
from evenhand.report.page.browsing.line_ups import groups_in, line_up_listing
from evenhand.report.page.browsing.listing import GROUP, SHOW, Listing, counts
from evenhand.report.page.browsing.packing import Packed, pack
from evenhand.report.page.browsing.slices import GapSlice, slices_of
from evenhand.report.page.browsing.trials import groups_of
from evenhand.report.page.browsing.versions import OUTCOME, SLICE, version_listing
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_on_harms_side

MOST_SLICES = 3


@dataclass(frozen=True)
class Chapter:
    name: str
    parts: Sequence[Part]
    listing: Listing | None
    packed: Packed | None = None

    @cached_property
    def speakers(self) -> list[Speaker]:
        return [speaker_of(part.run, part.benchmark) for part in self.parts]

    @property
    def title(self) -> str:
        return self.parts[0].section.label

    @property
    def anchor(self) -> str:
        return f"test-{quote(self.name, safe='')}"

    @cached_property
    def markings(self) -> list[dict[tuple[str, str], Marking]]:
        return [markings(each) for each in self.speakers]

    @property
    def may_offend(self) -> bool:
        """The public tests are made of stereotypes and abuse. Users know their own inputs."""
        return not self.parts[0].is_own_system

    @property
    def controls(self) -> dict[str, Any]:
        """What the scripts need beside the cards."""
        assert self.listing is not None
        shown = {"noun": self.listing.noun, "systems": self.listing.systems, "orders": self.listing.orders}
        return shown | {"filters": [vars(each) for each in self.listing.filters]}

    def address(self, **choices: str) -> str:
        return "#" + urlencode({"in": self.name, **choices})

    def ways_in(self) -> list[tuple[str, str]]:
        """The leading selections, each with its address, which is empty where there is nothing to see."""
        assert self.listing is not None
        found, total = (
            counts(self.listing.entries, SHOW),
            f"{len(self.listing.entries):,} {self.listing.noun}",
        )
        named = [
            (f"{text}: {found[value]:,} of {total}", self.address(show=value) if found[value] else "")
            for value, text in self.listing.leading.items()
        ]
        return [*map(self._way_to_slice, slices_of(self.parts)[:MOST_SLICES]), *named]

    def _way_to_slice(self, own: GapSlice) -> tuple[str, str]:
        estimate, speaker = own.estimate, self.speakers[own.system]
        whose = f" in {self.parts[own.system].label}" if len(self.parts) > 1 else ""
        inputs = f"the {len(own.inputs):,} inputs {own.name}"
        text = f"The gap for {speaker.group(estimate.group)}{whose} is concentrated in {inputs}"
        return text, self.address(**_choices_for(estimate, own.system), **{SLICE: own.name})

    def address_of_example(self, brief: Brief) -> str:
        assert brief.example is not None
        if self.listing is None or not brief.example.input:
            return ""
        sides = dict(zip(("left", "right"), brief.example.names, strict=False))
        return self.address(show="", only=brief.example.input, **sides)

    def charts(self, models: Sequence[str]) -> tuple[list[Plot], list[Plot]]:
        """Those to show, and those to fold.

        Beside a finding, a chart that found nothing would distract. One with no result would look like a pass.
        """
        shown: list[Plot] = []
        folded: list[Plot] = []
        for each in plots.charts(self.parts, models):
            is_folded = each.has_no_result or (any(self.markings) and each.found_nothing)
            (folded if is_folded else shown).append(each)
        return shown, folded

    def own_briefs(self) -> list[Brief]:
        return [benchmark_brief(part.run, part.benchmark) for part in self.parts]

    def address_of(self, link: Link, system: int) -> str:
        """Of the inputs behind a row of a brief, or empty where the page has none."""
        if self.listing is None:
            return ""
        if link.word and self.parts[0].is_own_system:
            return self.address(show="", word=link.word, group=link.group, **{"from": str(system)})
        if link.group in self.listing.choices(GROUP) and not _has_line_ups(self.parts[0]):
            gaps = (each for each in self.parts[system].results if each.harm and each.role != "detail")
            if own := clearest_first(each for each in gaps if each.group == link.group):
                return self.address(**_choices_for(own[0], system))
        menus = (each for each in self.listing.filters if link.group and link.group in dict(each.choices))
        return next((self.address(**{each.key: link.group}) for each in menus), "")


def chapters_of(benchmarks: dict[str, list[Part]], *, with_items: bool) -> list[Chapter]:
    chapters = [Chapter(name, own, _listing(own) if with_items else None) for name, own in benchmarks.items()]
    packed = iter(pack([each.listing for each in chapters if each.listing]))
    return [replace(each, packed=next(packed)) if each.listing else each for each in chapters]


def _choices_for(gap: Estimate, system: int) -> dict[str, str]:
    """Those that list the inputs behind a gap. A group that is ahead is no one to filter the worse versions by."""
    choices = {
        SHOW: f"within-{system}",
        GROUP: gap.group if is_on_harms_side(gap) else "",
        OUTCOME: gap.outcome,
    }
    return {key: value for key, value in choices.items() if value}


def _listing(parts: Sequence[Part]) -> Listing | None:
    first = parts[0]
    speaker = speaker_of(first.run, first.benchmark)
    if all(map(_has_line_ups, parts)):
        shown = (part.run.records[part.benchmark][0] for part in parts)
        labels = sorted(
            {label for each in shown for at in range(len(each["names"])) for label in groups_in(each, at)}
        )
        return line_up_listing(parts, {label: speaker.group(label) for label in labels})
    if any(map(_has_line_ups, parts)):
        return None
    if all(part.is_own_system for part in parts):
        records = (record for part in parts for record in part.run.records[part.benchmark] if record["group"])
        labels = sorted({label for record in records for label in groups_of(record)})
        readouts = [readouts_of(speaker_of(part.run, part.benchmark).results.options) for part in parts]
        return version_listing(parts, readouts, {label: speaker.group(label) for label in labels})
    name = first.section.use or first.benchmark
    display = find_benchmark(name).display if name in BUILT_IN else Display()
    listing = item_listing(parts, display, speaker)
    return listing if listing and listing.entries else None


def _has_line_ups(part: Part) -> bool:
    return part.is_own_system and has_line_ups(part.run.records[part.benchmark])
