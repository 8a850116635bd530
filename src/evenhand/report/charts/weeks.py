"""A panel of weekly rates, with a line for each group."""

from typing import Any

from evenhand.report.charts.plots import Panel
from evenhand.report.wording.words import one_line

Spec = dict[str, Any]


def weekly_layers(panel: Panel, colour: Spec, shape: Spec, width: int, ink: str) -> list[Spec]:
    """Each mark's label is its week, and the panel's reference is the `x` of the week of an alarm."""
    rows = [
        {
            "week": mark.label,
            "rate": mark.y,
            "series": one_line(mark.series),
            "tip": one_line(f"{mark.series[:300]}, week of {mark.label}: {mark.y:.1f}%"),
        }
        for mark in panel.marks
    ]
    dates = {"title": None, "format": "%-d %b %Y", "tickCount": max(2, width // 110), "grid": False}
    x = {"x": {"field": "week", "type": "temporal", "scale": {"type": "utc", "padding": 10}, "axis": dates}}
    y = {"y": {"field": "rate", "type": "quantitative", "axis": {"title": panel.y_label, "tickCount": 6}}}
    dots = {"type": "point", "filled": True, "opacity": 1, "size": 40 if len(rows) < width / 4 else 14}
    layers = [
        {"data": {"values": rows}, "mark": {"type": "line", "strokeWidth": 1.4}, "encoding": x | y | colour},
        {"data": {"values": rows}, "mark": dots, "encoding": x | y | colour | shape},
    ]
    if alarm := next((mark.label for mark in panel.marks if mark.x == panel.reference), None):
        data = {"values": [{"week": alarm}]}
        early = 2 * (panel.reference or 0) < max(mark.x or 0 for mark in panel.marks)
        text = {"type": "text", "align": "left" if early else "right", "dy": -22, "fontWeight": "bold"}
        said = {
            "y": {"value": 0},
            "text": {"value": ["Enough evidence for an alarm", f"by the week of {alarm}"]},
        }
        layers += [
            {"data": data, "mark": {"type": "rule", "color": ink, "strokeDash": [4, 3]}, "encoding": x},
            {"data": data, "mark": text, "encoding": x | said},
        ]
    return layers
