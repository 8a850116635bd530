"""A plot as a Vega-Lite specification. Users' text reaches it only as data."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from evenhand.report.charts.plots import Mark, Panel, Plot
from evenhand.report.wording.words import one_line

Spec = dict[str, Any]
WIDE, NARROW = 920, 340
INK, MUTED, RULE, BAND = "#1d232b", "#59626e", "#e0e3e7", "#e3eee6"
COLOURS = ("#1f5fa8", "#c2560c", "#0b7d6b", "#9b3f94", "#7a6400", "#4d5763", "#b3263e")
"""The page's style sheet has a twin of each of these for dark mode."""
SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross")
LETTER, LINE = 6.4, 17
"""About a letter's width, and a line's height."""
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
    panels = [(_dots if plot.kind == "scatter" else _rows)(plot, panel, each) for panel in plot.panels]
    longest = max(map(len, plot.series), default=0)
    legend = {"columns": max(1, int(width // (LETTER * longest + 40))), "labelLimit": width - 30}
    spec: Spec = {
        "concat": panels,
        "columns": columns,
        "padding": 16 if heading else 2,
        "background": "#fff" if heading else None,
        "config": CONFIG | {"legend": CONFIG["legend"] | legend},
    }
    if heading:
        under = [line for text in (*heading[1:], *key(plot)) for line in _wrapped(text, width)]
        spec["title"] = {"text": _wrapped(heading[0], width), "subtitle": under, "fontSize": 15}
    return spec


def key(plot: Plot) -> list[str]:
    """What a reader needs beside the legend."""
    hollow = any(mark.hollow for panel in plot.panels for mark in panel.marks)
    banded = any(panel.margin for panel in plot.panels)
    said = ("The dashed line is neutral, and the band its margin." * banded, "Hollow: no verdict." * hollow)
    return [*filter(None, said), *plot.notes]


def _wrapped(text: str, width: float) -> list[str]:
    return textwrap.wrap(one_line(text[:1000]), max(8, int(width / LETTER)), max_lines=4, placeholder="…")


def _rows(plot: Plot, panel: Panel, width: int) -> Spec:
    every = [mark for each in plot.panels for mark in each.marks]
    labels = min(LETTER * max(len(mark.label) for mark in every), 0.36 * WIDE)
    # With little room, a label stands above its row, and a remark below.
    stacked = labels > 0.4 * width
    remarks = 0 if stacked else LETTER * max(len(mark.remark) for mark in every)
    values = LETTER * max(len(mark.value) for mark in every) + 14
    inner = int(width - (0 if stacked else labels + 10) - values - remarks - 8)
    by_label: dict[str, list[Mark]] = {}
    for mark in panel.marks:
        by_label.setdefault(mark.label, []).append(mark)
    names, placed, y = [], [], 0.0
    for label, marks in by_label.items():
        names.append({"y": y + LINE / 2 + 2, "text": one_line(label[:300])})
        y += 2 + LINE * stacked
        for mark in marks:
            placed.append((mark, y + LINE / 2))
            y += LINE * (2 if stacked and mark.remark else 1)
        y += 2 if len(marks) == 1 else 6
    place = {"y": {"field": "y", "type": "quantitative", "scale": None}}

    def texts(rows: list[Spec], x: float, **style: Any) -> Spec:
        encoding = {**place, "x": {"value": x}, "text": {"field": "text"}}
        return {"data": {"values": rows}, "mark": {"type": "text", **style}, "encoding": encoding}

    said = [{"y": at + LINE * stacked, "text": mark.remark} for mark, at in placed if mark.remark]
    layers = [
        *_marks(plot, panel, placed, place, inner),
        texts(names, 0, align="left", limit=width)
        if stacked
        else texts(names, -10, align="right", limit=labels + 4),
        texts([{"y": at, "text": mark.value} for mark, at in placed], inner + values, align="right"),
        texts(said, inner + values + 8 * (not stacked), align="right" if stacked else "left", color=MUTED),
    ]
    return {"width": inner, "height": y, "layer": layers, **_title(panel, inner)}


def _dots(plot: Plot, panel: Panel, width: int) -> Spec:
    height = min(340, 0.8 * width)
    axis = {"title": _wrapped(panel.y_label, height) or None, "tickCount": 6}
    place = {
        "y": {"field": "y", "type": "quantitative", "scale": {"zero": False, "padding": 10}, "axis": axis}
    }
    placed = [(mark, mark.y or 0) for mark in panel.marks]
    layers = _marks(plot, panel, placed, place, width - 70)
    return {"width": width - 70, "height": height, "layer": layers, **_title(panel, width - 70)}


def _title(panel: Panel, width: int) -> Spec:
    return {"title": {"text": _wrapped(panel.title, width), "frame": "group"}} if panel.title.strip() else {}


def _marks(
    plot: Plot, panel: Panel, placed: Sequence[tuple[Mark, float]], place: Spec, width: int
) -> list[Spec]:
    first, last = _domain(plot, panel)
    label = ", ".join(filter(None, (panel.x_label, "logarithmic scale" * panel.logarithmic)))
    scale = {
        "domain": [first, last],
        "type": "log" if panel.logarithmic else "linear",
        "nice": False,
        "zero": False,
    }
    axis = {"title": _wrapped(label, width) or None, "tickCount": max(3, width // 60)}
    x = {"x": {"field": "x", "type": "quantitative", "scale": scale, "axis": axis}}
    span = {**x, "x2": {"field": "end"}}
    names = [one_line(name) for name in plot.series]
    series = {"field": "series", "type": "nominal", **({} if len(names) > 1 else {"legend": None})}
    colour = {"color": series | {"scale": {"domain": names, "range": COLOURS}}, **place}
    shape = {"shape": series | {"scale": {"domain": names, "range": SHAPES}}, "description": {"field": "tip"}}

    def row(mark: Mark, y: float, *ends: float) -> Spec:
        start, *end = (min(max(each, first), last) for each in ends)
        return {
            "x": start,
            "end": end[0] if end else None,
            "y": y,
            "series": one_line(mark.series),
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
