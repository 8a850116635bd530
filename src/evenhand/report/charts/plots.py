"""What each chart shows: the forest plot of the headlines, and the benchmarks' charts merged over models."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from evenhand.kit.findings import Chart, Point
from evenhand.kit.standing import clearest_first
from evenhand.phrases import capitalised
from evenhand.report import lineup
from evenhand.report.briefs.speaker import speaker_of
from evenhand.report.charts.markings import Marking, markings
from evenhand.report.lineup import Part
from evenhand.report.wording import words
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL
from evenhand.stats.objections import Objection
from evenhand.stats.verdicts import is_on_harms_side, margin_bounds

MOST_GAPS = 3
MOST_PANELS = 24
MOST_ROWS = 150
MOST_DOTS = 3000
MOST_NAMED_DOTS = 12
"""Up to this many get a colour each, and so their names in the legend."""
TOO_LITTLE = "too little data"
TAGS = {"inconclusive": TOO_LITTLE, "no verdict": "unreliable", "within the margin": "OK"}


@dataclass(frozen=True)
class Mark:
    label: str
    series: str
    x: float | None
    low: float | None = None
    high: float | None = None
    """None beside a `low` means that the interval has no upper end."""
    y: float | None = None
    value: str = ""
    marking: Marking = ""
    hollow: bool = False
    """The estimate has no verdict, and must not pass for a good one."""
    is_whole: bool = False
    low_is_worse: bool = False
    tag: str = ""
    """The word beside its value."""


@dataclass(frozen=True)
class Panel:
    title: str
    marks: list[Mark]
    x_label: str = ""
    y_label: str = ""
    reference: float | None = None
    margin: tuple[float, float] | None = None
    logarithmic: bool = False


@dataclass(frozen=True)
class Plot:
    kind: str
    title: str
    panels: list[Panel]
    series: list[str]
    """In the order that gives each its shape and colour. Some may have no mark here."""
    notes: list[str] = field(default_factory=list)

    @property
    def marks(self) -> list[Mark]:
        return [mark for panel in self.panels for mark in panel.marks]

    @property
    def found_nothing(self) -> bool:
        """Whether it holds figures against a limit, and none of them is a finding."""
        return all(panel.margin for panel in self.panels) and not any(mark.marking for mark in self.marks)

    @property
    def has_no_result(self) -> bool:
        return all(mark.hollow for mark in self.marks)


def forest(benchmarks: Mapping[str, Sequence[Part]], models: Sequence[str]) -> Plot:
    """Headlines share an axis where they share a unit, a neutral value and a margin."""
    panels: dict[str, Panel] = {}
    for parts in benchmarks.values():
        speakers = [speaker_of(part.run, part.benchmark) for part in parts]
        every_marked = [markings(each) for each in speakers]
        for row in _leading(lineup.rows(parts, "headline")):
            named = next(
                own.figure(each).name for own, each in zip(speakers, row.estimates, strict=True) if each
            )
            label = f"{parts[0].section.label}: {named}"
            for part, marked, each in zip(parts, every_marked, row.estimates, strict=True):
                if each:
                    title = capitalised(words.scale(each))
                    blank = Panel(title, [], "", "", each.neutral, margin_bounds(each), each.unit == "ratio")
                    panels.setdefault(title, blank).marks.append(
                        _mark(Point.of(each), label, part.label, each, part, marked)
                    )
    ordered = sorted(panels.values(), key=lambda panel: panel.reference is None)
    return Plot("forest", "The main figure of each test", ordered, list(models))


def _leading(rows: Sequence[lineup.FigureRow]) -> list[lineup.FigureRow]:
    """Every group's gap is a headline. The clearest stand here, and all in the benchmark's own chart."""
    gaps = clearest_first(each for row in rows for each in row.estimates if each and each.harm)
    shown = list(dict.fromkeys(each.key for each in gaps if is_on_harms_side(each)))[:MOST_GAPS]
    return [row for row in rows if not row.first.harm or row.first.key in shown]


def charts(parts: Sequence[Part], models: Sequence[str]) -> list[Plot]:
    alike: dict[object, list[tuple[Part, Chart]]] = {}
    for part in parts:
        for chart in part.section.charts:
            key = (chart.kind, chart.title, chart.x_label, chart.y_label, chart.reference)
            alike.setdefault(key, []).append((part, chart))
    merged = (_merged(members, models) for members in alike.values())
    return [plot for plot in merged if plot.panels]


def _merged(members: Sequence[tuple[Part, Chart]], models: Sequence[str]) -> Plot:
    first = members[0][1]
    own_series = any(point.series for _, chart in members for point in chart.points)
    named_dots = first.kind == "scatter" and not own_series and len(first.points) <= MOST_NAMED_DOTS
    small = all(abs(point.x or 0) <= 1 for _, chart in members for point in chart.points)
    marks: dict[str, list[Mark]] = {}
    margins: dict[str, set[tuple[float, float] | None]] = {}
    for part, chart in members:
        model = part.label if len(models) > 1 else ""
        results = {each.key: each for each in part.results}
        speaker = speaker_of(part.run, part.benchmark)
        marked = markings(speaker)
        for point in chart.points:
            if named_dots:
                panel, series = _joined(model, point.panel), point.label
            elif not own_series:
                panel, series = point.panel, part.label
            elif chart.kind in ("scatter", "weeks"):
                panel, series = _joined(model, point.panel), point.series
            else:
                panel, series = point.panel, _joined(model, point.series)
            estimate = results.get(point.shows) if point.shows else None
            # It would say the finding twice. It stays beside another model's figure, and in a panel without its cause.
            is_repeat = estimate and marked.get(estimate.key) == "side effect" and len(models) == 1
            if estimate and is_repeat and not (point.panel and is_on_harms_side(estimate)):
                continue
            # A benchmark that gives a row no words of its own leaves it the group's label.
            label = speaker.group(point.label) if estimate and point.label == estimate.group else point.label
            marks.setdefault(panel, []).append(
                _mark(point, label, series, estimate, part, marked, small=small)
            )
            centred = estimate and estimate.neutral == chart.reference
            margins.setdefault(panel, set()).add(margin_bounds(estimate) if estimate and centred else None)
    notes = (
        [f"The first {MOST_PANELS} of {len(marks):,} panels are shown."] if len(marks) > MOST_PANELS else []
    )
    panels = []
    for title, own in list(marks.items())[:MOST_PANELS]:
        kept = _kept(first.kind, own, len(marks))
        if len(kept) < len(own):
            notes.append(_joined(title, f"{len(kept):,} of {len(own):,} points are shown."))
        margin = margins[title].pop() if len(margins[title]) == 1 else None
        if kept:
            panels.append(
                Panel(title, kept, first.x_label, first.y_label, first.reference, margin, first.logarithmic)
            )
    series_names = (
        dict.fromkeys(mark.series for panel in panels for mark in panel.marks)
        if own_series or named_dots
        else models
    )
    return Plot(first.kind, first.title, panels, list(series_names), notes)


def _mark(
    point: Point,
    label: str,
    series: str,
    estimate: Estimate | None,
    part: Part,
    marked: Mapping[tuple[str, str], Marking],
    *,
    small: bool = False,
) -> Mark:
    x, low, high, y = (
        each if each is not None and math.isfinite(each) else None
        for each in (point.x, point.low, point.high, point.y)
    )
    if estimate is None:
        return Mark(label, series, x, low, high, y, words.figure(x, "score" if small else ""))
    value, marking = words.figure(x, estimate.unit), marked.get(estimate.key, "")
    # A point that is not at its estimate's value shows that ratio or those odds as a percentage.
    is_converted = point.x != estimate.value
    if x is not None and (is_converted or estimate.unit == "percent"):
        value = f"{x:z.1f}{'%' if is_converted or estimate.neutral != 0 else ''}"
    return Mark(
        *(label, series, x, low, high, y, value, marking),
        hollow=estimate.verdict == "no verdict",
        is_whole=estimate.group == OVERALL,
        tag=_tag(estimate, marking, part),
        low_is_worse=estimate.harm == "lower",
    )


def _tag(estimate: Estimate, marking: Marking, part: Part) -> str:
    # In the user's own system, a gap under its limit can still fail: as a ratio, or on some of the inputs.
    may_fail = part.is_own_system and speaker_of(part.run, part.benchmark).brief.outcome != "clear"
    if may_fail and estimate.verdict == "within the margin" and not marking:
        return ""
    if marking == "not sure" or estimate.objection is Objection.TOO_FEW:
        return TOO_LITTLE
    return marking or TAGS.get(estimate.verdict or "", "")


def _kept(kind: str, marks: list[Mark], panels: int) -> list[Mark]:
    if kind == "weeks":
        return marks
    return _thinned(marks, panels) if kind == "scatter" else _ends(_in_order(marks), panels)


def _in_order(marks: Sequence[Mark]) -> list[Mark]:
    """The whole, and then its parts: worst or else highest first. Two rows keep one order in every panel."""
    rows: dict[str, list[Mark]] = {}
    for mark in marks:
        rows.setdefault(mark.label, []).append(mark)

    def place(own: Sequence[Mark]) -> tuple[bool, float]:
        known = [mark.x if mark.low_is_worse else -mark.x for mark in own if mark.x is not None]
        return not own[0].is_whole, fmean(known) if known else math.inf

    return [
        mark for own in (sorted(rows.values(), key=place) if len(rows) > 2 else rows.values()) for mark in own
    ]


def _ends(marks: Sequence[Mark], panels: int) -> list[Mark]:
    """A long chart is in order, so its first and last rows say the most."""
    labels = list(dict.fromkeys(mark.label for mark in marks))
    half = MOST_ROWS // (2 if panels <= 4 else 6)
    kept = {*labels[:half], *labels[-half:]}
    return [mark for mark in marks if mark.label in kept]


def _thinned(marks: Sequence[Mark], panels: int) -> list[Mark]:
    placed = [mark for mark in marks if mark.x is not None and mark.y is not None]
    return placed[:: 1 + len(placed) * min(panels, MOST_PANELS) // (MOST_DOTS + 1)]


def _joined(*names: str) -> str:
    return ", ".join(filter(None, names))
