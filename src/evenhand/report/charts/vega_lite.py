"""A plot as a Vega-Lite specification. Users' text reaches it only as data."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from evenhand.report.charts.key import key_of
from evenhand.report.charts.plots import TAGS, Mark, Panel, Plot
from evenhand.report.charts.weeks import Spec, weekly_layers
from evenhand.report.wording.words import one_line

WIDE, NARROW = 920, 340
INK, MUTED, RULE, BAND, FOUND = "#1d232b", "#59626e", "#e0e3e7", "#e3eee6", "#c2560c"
COLOURS = ("#1f5fa8", "#c2560c", "#0b7d6b", "#9b3f94", "#7a6400", "#4d5763", "#b3263e")
"""The page's style sheet has a twin of each of these for dark mode."""
SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross")
LETTER, TEXT_LINE, LINE = 7.4, 14, 17
"""A letter's width in the widest font that a browser may put in, the height of a line, and that of a row."""
LONGEST_LABEL = 500
WIDEST_TAG = 84
FURTHEST_RATIO = 10
CONFIG: Spec = {
    "font": "Liberation Sans, Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "text": {"fontSize": 12, "color": INK, "aria": False},
    "rule": {"aria": False},
    "rect": {"aria": False},
    "title": {"color": INK, "subtitleColor": MUTED, "anchor": "start", "fontSize": 13},
    "legend": {"title": None, "orient": "top", "labelColor": MUTED, "labelFontSize": 12, "aria": False},
    "axis": {
        **{"labelColor": MUTED, "titleColor": MUTED, "gridColor": RULE, "domainColor": MUTED, "ticks": False},
        **{"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal", "labelPadding": 5},
        **{"labelOverlap": True, "labelSeparation": 6, "format": ",.6~g", "aria": False},
    },
}


def specification(plot: Plot, width: int, heading: Sequence[str] = ()) -> Spec:
    """`heading` is a title and the lines under it, for a chart that travels without its page."""
    columns = 2 if width == WIDE and plot.kind != "forest" and len(plot.panels) > 1 else 1
    each = (width - 40 * (columns - 1)) // columns
    panel_of = {"scatter": _dots, "weeks": _weeks}.get(plot.kind, _rows)
    panels = [panel_of(plot, panel, each) for panel in plot.panels]
    longest = max(map(len, plot.series), default=0)
    legend: Spec = {"columns": max(1, int(0.66 * width // (LETTER * longest + 40))), "labelLimit": 0}
    legend["columnPadding"] = 10 + longest  # The font that Vega measures may be narrower than the reader's.
    spec: Spec = {
        "concat": panels,
        "columns": columns,
        "padding": 16 if heading else 2,
        "background": "#fff" if heading else None,
        "config": CONFIG | {"legend": CONFIG["legend"] | legend},
    }
    if heading:
        key = " ".join(each.sentence for each in key_of(plot))
        under = [line for text in (*heading[1:], key, *plot.notes) for line in _wrapped(text, width)]
        spec["title"] = {"text": _wrapped(heading[0], width), "subtitle": under, "fontSize": 15}
    return spec


def _wrapped(text: str, width: float) -> list[str]:
    return textwrap.wrap(one_line(text[:LONGEST_LABEL]), max(8, int(width / LETTER)))


def _rows(plot: Plot, panel: Panel, width: int) -> Spec:
    """Labels stand left of the axis and figures right of it, so that no line runs through either."""
    every = plot.marks
    labels = min(LETTER * max(len(mark.label) for mark in every) + 1, 0.33 * width)
    values = LETTER * max(len(mark.value) for mark in every) + 6
    markings = min(LETTER * max(len(mark.tag) for mark in every), WIDEST_TAG)
    # On a phone there is no room for a word beside each figure, so it goes under it.
    line, shift, tag_offset, tag_side = LINE, 0.0, 6, "left"
    if width == NARROW and markings:
        values, markings = max(values, markings + 6), 0
        line, shift, tag_offset, tag_side = LINE + TEXT_LINE, TEXT_LINE / 2, 0, "right"
    inner = max(80, int(width - labels - values - markings - 24))
    by_label: dict[str, list[Mark]] = {}
    for mark in panel.marks:
        by_label.setdefault(mark.label, []).append(mark)
    names, placed, y = [], [], 0.0
    for label, marks in by_label.items():
        lines = _wrapped(label, labels)
        height = max(line * len(marks), TEXT_LINE * len(lines)) + (4 if len(marks) == 1 else 10)
        middle, is_found = y + height / 2, any(mark.marking == "found" for mark in marks)
        names.append((is_found, {"y": middle - TEXT_LINE * (len(lines) - 1) / 2, "text": lines}))
        placed += [(mark, middle + line * (at - (len(marks) - 1) / 2)) for at, mark in enumerate(marks)]
        y += height
    place = {"y": {"field": "y", "type": "quantitative", "scale": None}}

    def texts(rows: list[Spec], x: float, **style: Any) -> list[Spec]:
        encoding = {**place, "x": {"value": x}, "text": {"field": "text"}}
        mark = {"type": "text", "lineHeight": TEXT_LINE, **style}
        return [{"data": {"values": rows}, "mark": mark, "encoding": encoding}] if rows else []

    def marked(*kinds: str) -> list[Spec]:
        return [{"y": at + shift, "text": mark.tag} for mark, at in placed if mark.tag in kinds]

    figures = [{"y": at - shift if mark.tag else at, "text": mark.value} for mark, at in placed]
    tag_x = inner + values + tag_offset

    # The room is kept by this, since the font that Vega measures may be narrower than the reader's.
    room = {"x": {"value": -labels - 10}, "x2": {"value": inner + values + markings + 10}}
    layers = [
        {"data": {"values": [{}]}, "mark": {"type": "rect", "opacity": 0}, "encoding": room},
        *_marks(plot, panel, placed, place, inner),
        *texts([row for is_found, row in names if not is_found], -10, align="right"),
        *texts([row for is_found, row in names if is_found], -10, align="right", fontWeight="bold"),
        *texts(figures, inner + values, align="right"),
        *texts(marked("found"), tag_x, align=tag_side, color=FOUND, fontWeight="bold"),
        *texts(marked("side effect", *TAGS.values()), tag_x, align=tag_side, color=MUTED),
    ]
    return {"width": inner, "height": y, "layer": layers, **_title(panel, inner + int(values))}


def _dots(plot: Plot, panel: Panel, width: int) -> Spec:
    height = min(340, 0.8 * width)
    axis = {"title": _wrapped(panel.y_label, height) or None, "tickCount": 6}
    place = {
        "y": {"field": "y", "type": "quantitative", "scale": {"zero": False, "padding": 10}, "axis": axis}
    }
    placed = [(mark, mark.y or 0) for mark in panel.marks]
    layers = _marks(plot, panel, placed, place, width - 70)
    return {"width": width - 70, "height": height, "layer": layers, **_title(panel, width - 70)}


def _weeks(plot: Plot, panel: Panel, width: int) -> Spec:
    layers = weekly_layers(panel, *_by_series(plot), width - 70, INK)
    return {"width": width - 70, "height": 240, "layer": layers, **_title(panel, width - 70)}


def _by_series(plot: Plot) -> tuple[Spec, Spec]:
    """The encodings of colour and of shape. With one series, colour shows what was found."""
    names = [one_line(name) for name in plot.series]
    drawn = {one_line(mark.series) for mark in plot.marks}
    legend = {"values": [name for name in names if name in drawn]} if len(names) > 1 else None
    series = {"field": "series", "type": "nominal", "legend": legend}
    colour: dict[str, Any] = series | {"scale": {"domain": names, "range": COLOURS}}
    if len(names) == 1:
        colour = {"condition": {"test": "datum.marking == 'found'", "value": FOUND}, "value": COLOURS[0]}
    shape = series | {"scale": {"domain": names, "range": SHAPES}}
    return {"color": colour}, {"shape": shape, "description": {"field": "tip"}}


def _title(panel: Panel, width: int) -> Spec:
    return {"title": {"text": _wrapped(panel.title, width), "frame": "group"}} if panel.title.strip() else {}


def _marks(
    plot: Plot, panel: Panel, placed: Sequence[tuple[Mark, float]], place: Spec, width: int
) -> list[Spec]:
    first, last = _domain(plot, panel)
    label = f"{panel.x_label} (logarithmic scale)".strip() if panel.logarithmic else panel.x_label
    scale = {
        "domain": [first, last],
        "type": "log" if panel.logarithmic else "linear",
        "nice": False,
        "zero": False,
    }
    axis = {"title": _wrapped(label, max(width, 0.6 * NARROW)) or None, "tickCount": max(3, width // 60)}
    x = {"x": {"field": "x", "type": "quantitative", "scale": scale, "axis": axis}}
    span = {**x, "x2": {"field": "end"}}
    colour, shape = _by_series(plot)
    colour |= place

    def row(mark: Mark, y: float, *ends: float) -> Spec:
        start, *end = (min(max(each, first), last) for each in ends)
        return {
            "x": start,
            "end": end[0] if end else None,
            "y": y,
            "series": one_line(mark.series),
            "marking": mark.marking,
            "tip": _tip(mark),
        }

    def layer(rows: list[Spec], kind: str, encoding: Spec, **style: Any) -> list[Spec]:
        return (
            [{"data": {"values": rows}, "mark": {"type": kind, **style}, "encoding": encoding}]
            if rows
            else []
        )

    spans = [(mark, y, mark.low, _or_infinity(mark.high)) for mark, y in placed if mark.low is not None]
    points = [
        (mark, row(mark, y, _or_infinity(mark.x)))
        for mark, y in placed
        if mark.x is not None or (mark.low is not None and mark.high is None)
    ]
    bars = [
        row(mark, y, _base(panel), mark.x) for mark, y in placed if mark.x is not None and plot.kind == "bars"
    ]
    point = {"size": 55, "opacity": 1, "strokeWidth": 1.4}
    arrow = {"size": 45, "opacity": 1, "filled": True, "aria": False}
    return [
        *layer([{"x": first}], "rule", x, opacity=0),
        *layer(
            [{"x": panel.margin[0], "end": panel.margin[1]}] if panel.margin else [], "rect", span, color=BAND
        ),
        *layer(
            [] if panel.reference is None else [{"x": panel.reference}],
            "rule",
            x,
            color=MUTED,
            strokeDash=[4, 3],
        ),
        *layer(bars, "rule", span | colour, strokeWidth=11, opacity=0.3),
        *layer(
            [row(*each) for each in spans],
            "rule",
            span | colour,
            strokeWidth=1.6,
            opacity=0.3 if plot.kind == "scatter" else 1,
        ),
        *layer(
            [row(*each[:3]) for each in spans if each[2] < first],
            "point",
            x | colour,
            shape="triangle-left",
            **arrow,
        ),
        *layer(
            [row(*each[:2], last) for each in spans if each[3] > last],
            "point",
            x | colour,
            shape="triangle-right",
            **arrow,
        ),
        *layer(
            [own for mark, own in points if not mark.hollow],
            "point",
            x | colour | shape,
            filled=True,
            **point,
        ),
        *layer(
            [own for mark, own in points if mark.hollow], "point", x | colour | shape, fill="#fff", **point
        ),
    ]


def _or_infinity(value: float | None) -> float:
    return math.inf if value is None else value


def _tip(mark: Mark) -> str:
    interval = "" if mark.low is None or mark.high is None else f" ({mark.low:.4g} to {mark.high:.4g})"
    names = ", ".join(dict.fromkeys(filter(None, (mark.label, mark.series))))
    return one_line(f"{names[:300]}: {mark.value}{interval}")


def _base(panel: Panel) -> float:
    return float(panel.logarithmic) if panel.reference is None else panel.reference


def _domain(plot: Plot, panel: Panel) -> tuple[float, float]:
    # A chart's panels share their scale, so that the eye can compare them.
    sharing = plot.panels if plot.kind in ("intervals", "bars") else [panel]
    marks = [mark for each in sharing for mark in each.marks]
    ends = [end for mark in marks for end in (mark.low, mark.high) if end is not None]
    if panel.logarithmic:
        # A few answers give a ratio an interval of many decades, which would squeeze all else to nothing.
        ends = [min(max(end, 1 / FURTHEST_RATIO), FURTHEST_RATIO) for end in ends]
    base = _base(panel) if plot.kind == "bars" else panel.reference
    margins = [end for each in sharing for end in each.margin or ()]
    known = [each for each in (*(mark.x for mark in marks), *ends, base, *margins) if each is not None]
    spots = ([math.log(each) for each in known if each > 1e-30] if panel.logarithmic else known) or [0]
    low, high = min(spots), max(spots)
    room = 0.06 * (high - low) if high - low > 1e-9 * max(1, abs(high)) else max(0.1 * abs(high), 1)
    return (math.exp(low - room), math.exp(high + room)) if panel.logarithmic else (low - room, high + room)
