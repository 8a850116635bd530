"""Lay a figure out as SVG, at any width. The page, the SVG files and the PDF files all come from here."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from evenhand.report import svg
from evenhand.report.axes import Axis
from evenhand.report.figures import Figure, Mark, Panel

WIDE, NARROW = 920, 330
LINE = 15
GAP = 32
ROWS_IN_A_COLUMN = 30
FURTHEST_RATIO = 10
BOLD = 'font-weight="600"'
DASHED = 'stroke-dasharray="4 3"'


@dataclass
class Block:
    """Shapes that grow downward."""

    width: float
    height: float = 0
    shapes: list[str] = field(default_factory=list)

    def write(self, text: str, tone: str = "ink", extra: str = "", centre: float | None = None) -> None:
        room = self.width if centre is None else 2 * min(centre, self.width - centre)
        for line in svg.wrapped(text, room, 4) if text else []:
            anchor = "start" if centre is None else "middle"
            self.shapes.append(svg.text(line, centre or 0, self.height + LINE / 2, anchor, tone, extra))
            self.height += LINE

    def add(self, *side_by_side: "Block") -> None:
        for column, block in enumerate(side_by_side):
            self.shapes.append(svg.moved("".join(block.shapes), column * (block.width + GAP), self.height))
        self.height += max(block.height for block in side_by_side)


def draw(figure: Figure, width: int) -> str:
    """For the page, which gives the title itself."""
    block = _body(figure, width)
    return svg.document("".join(block.shapes), width, block.height, figure.title)


def draw_alone(figure: Figure, subtitles: Sequence[str]) -> str:
    """With a title and a white ground, for a file."""
    block = Block(WIDE)
    block.write(figure.title, extra=f'{BOLD} font-size="14"')
    block.height += 4
    for subtitle in subtitles:
        block.write(subtitle, "muted")
    block.height += 10
    block.add(_body(figure, WIDE))
    body = '<rect width="100%" height="100%" fill="#fff"/>' + svg.moved("".join(block.shapes), 16, 16)
    return svg.document(body, WIDE + 32, block.height + 32, figure.title)


def _body(figure: Figure, width: int) -> Block:
    panels = figure.panels
    paired = width == WIDE and figure.kind != "forest"
    if paired and figure.kind != "scatter" and len(panels) == 1:
        panels = _halved(panels[0])
    columns = 2 if paired and len(panels) > 1 else 1
    each = (width - GAP * (columns - 1)) / columns
    blocks = [(_dots if figure.kind == "scatter" else _rows)(figure, panel, each) for panel in panels]
    body = _legend(figure, width)
    for start in range(0, len(blocks), columns):
        body.height += 12
        body.add(*blocks[start : start + columns])
    for note in figure.notes:
        body.write(note, "muted")
    return body


def _halved(panel: Panel) -> list[Panel]:
    labels = list(dict.fromkeys(mark.label for mark in panel.marks))
    if len(labels) <= ROWS_IN_A_COLUMN:
        return [panel]
    left = set(labels[: math.ceil(len(labels) / 2)])
    return [
        replace(panel, marks=[mark for mark in panel.marks if (mark.label in left) == side])
        for side in (True, False)
    ]


def _legend(figure: Figure, width: int) -> Block:
    marks = [mark for panel in figure.panels for mark in panel.marks]
    used = {mark.series for mark in marks}
    keys = [
        (name, svg.series(number, svg.marker(number, 7, 0)))
        for number, name in enumerate(figure.series)
        if name and name in used and len(figure.series) > 1
    ]
    if any(mark.hollow for mark in marks):
        keys.append(
            ("hollow: no verdict", f'<g class="muted" color="#59626e">{svg.marker(0, 7, 0, True)}</g>')
        )
    if any(panel.margin for panel in figure.panels):
        keys.append(("neutral", svg.line(7, -7, 7, 7, "muted", DASHED)))
        keys.append(("margin", svg.box(0, -6, 14, 6, "band")))
    block, x = Block(width, 18 if keys else 0), 0.0
    for name, key in keys:
        (label,) = svg.wrapped(name, width - 20, 1)
        if x and x + 20 + svg.width_of(label) > width:
            x, block.height = 0, block.height + 18
        block.shapes.append(svg.moved(key + svg.text(label, 19, 0, tone="muted"), x, block.height - 9))
        x += 34 + svg.width_of(label)
    return block


def _x_axis(figure: Figure, panel: Panel) -> Axis:
    # A chart's panels share their scale, so that the eye can compare them.
    sharing = figure.panels if figure.kind in ("intervals", "bars") else [panel]
    marks = [mark for each in sharing for mark in each.marks]
    ends = [end for mark in marks for end in (mark.low, mark.high) if end is not None]
    if panel.logarithmic:
        # A few answers give a ratio an interval of many decades, which would squeeze all else to nothing.
        ends = [min(max(end, 1 / FURTHEST_RATIO), FURTHEST_RATIO) for end in ends]
    base = _base(panel) if figure.kind == "bars" else panel.reference
    margins = [end for each in sharing for end in each.margin or ()]
    return Axis.around([*(mark.x for mark in marks), *ends, base, *margins], panel.logarithmic)


def _base(panel: Panel) -> float:
    return float(panel.logarithmic) if panel.reference is None else panel.reference


def _frame(block: Block, panel: Panel, axis: Axis, left: float, right: float, top: float) -> None:
    """Puts the margin, the grid and the neutral line behind what is drawn, and the axis under it."""
    place, bottom = _placer(axis, left, right), block.height
    ground = (
        [svg.box(place(panel.margin[0]), top, place(panel.margin[1]), bottom, "band")] if panel.margin else []
    )
    for tick in axis.ticks(max(3, int((right - left) / 48))):
        ground.append(svg.line(place(tick), top, place(tick), bottom, "rule"))
        ground.append(svg.text(f"{tick:g}", place(tick), bottom + 11, "middle", "muted"))
    ground.append(svg.line(left, bottom, right, bottom, "muted"))
    if panel.reference is not None:
        ground.append(svg.line(place(panel.reference), top, place(panel.reference), bottom, "muted", DASHED))
    block.shapes[:0] = ground
    block.height += 22
    label = ", ".join(filter(None, (panel.x_label, "logarithmic scale" * panel.logarithmic)))
    block.write(label, "muted", centre=(left + right) / 2 if block.width == WIDE else block.width / 2)


def _placer(axis: Axis, start: float, end: float) -> Callable[[float], float]:
    return lambda value: start + min(max(axis.share(value), 0), 1) * (end - start)


def _rows(figure: Figure, panel: Panel, width: float) -> Block:
    rows: dict[str, list[Mark]] = {}
    for mark in panel.marks:
        rows.setdefault(mark.label, []).append(mark)
    every = [mark for each in figure.panels for mark in each.marks]
    longest = max(map(svg.width_of, {mark.label for mark in every}))
    stacked = width == NARROW and (figure.kind == "forest" or longest > 0.7 * width)
    left = 8 if stacked else min(longest, width * (0.28 if width == WIDE else 0.38)) + 12
    remarks = 0 if stacked else max(svg.width_of(mark.remark) for mark in every)
    right = width - remarks - max(svg.width_of(mark.value) for mark in every) - (20 if remarks else 12)
    axis, block = _x_axis(figure, panel), Block(width)
    place = _placer(axis, left, right)
    block.write(panel.title, extra=BOLD)
    top = block.height = block.height + 4
    for label, marks in rows.items():
        lines = [] if stacked else svg.wrapped(label, left - 12, 3)
        padding = 2 if len(rows) > 16 and len(marks) == 1 else 5
        block.height += padding
        if stacked:
            block.write(label)
        step = 2 * LINE if stacked and marks[0].remark else LINE
        height = max(len(lines) * LINE, len(marks) * step)
        for index, line in enumerate(lines):
            y = block.height + height / 2 + (index - (len(lines) - 1) / 2) * LINE
            block.shapes.append(svg.text(line, left - 12, y, "end"))
        for index, mark in enumerate(marks):
            y = block.height + (height - len(marks) * step + LINE) / 2 + index * step
            block.shapes.append(_estimate(figure, panel, mark, place, y))
            block.shapes.append(svg.text(mark.value, width - remarks - (8 if remarks else 0), y, "end"))
            if mark.remark:
                spot = (width, y + LINE, "end") if stacked else (width - remarks, y, "start")
                block.shapes.append(svg.text(mark.remark, *spot, "muted"))
        block.height += height + padding
    _frame(block, panel, axis, left, right, top)
    return block


def _estimate(figure: Figure, panel: Panel, mark: Mark, place: Callable[[float], float], y: float) -> str:
    number, shapes = figure.series.index(mark.series), []
    if figure.kind == "bars" and mark.x is not None:
        shapes.append(svg.box(place(_base(panel)), y - 5.5, place(mark.x), y + 5.5, extra='opacity=".3"'))
    if mark.low is not None:
        low, high = place(mark.low), place(math.inf if mark.high is None else mark.high)
        weight = 'opacity=".3"' if figure.kind == "scatter" else 'stroke-width="1.6"'
        shapes.append(svg.line(low, y, high, y, extra=weight))
        shapes += [svg.arrow(x, y, way) for x, way in ((low, -1), (high, 1)) if x == place(way * math.inf)]
    if mark.x is not None:
        shapes.append(svg.marker(number, place(mark.x), y, mark.hollow))
    elif mark.low is not None and mark.high is None:  # The estimate itself is infinite.
        shapes.append(svg.marker(number, place(math.inf), y, mark.hollow))
    interval = "" if mark.low is None or mark.high is None else f" ({mark.low:.4g} to {mark.high:.4g})"
    value = mark.value + interval + ("" if mark.y is None else f", {mark.y:.4g}")
    return svg.series(
        number, "".join(shapes), f"{', '.join(filter(None, (mark.label, mark.series)))}: {value}"
    )


def _dots(figure: Figure, panel: Panel, width: float) -> Block:
    block = Block(width)
    block.write(panel.title, extra=BOLD)
    block.write(panel.y_label and f"↑ {panel.y_label}", "muted")
    left, right, top = 44, width - 10, block.height + 6
    bottom = block.height = top + min(340, 0.8 * width)
    x_axis, y_axis = _x_axis(figure, panel), Axis.around(mark.y for mark in panel.marks)
    across, up = _placer(x_axis, left, right), _placer(y_axis, bottom, top)
    for tick in y_axis.ticks(8):
        block.shapes.append(svg.line(left, up(tick), right, up(tick), "rule"))
        block.shapes.append(svg.text(f"{tick:g}", left - 6, up(tick), "end", "muted"))
    spots = [
        (mark, across(mark.x), up(mark.y))
        for mark in panel.marks
        if mark.x is not None and mark.y is not None
    ]
    block.shapes += [_estimate(figure, panel, mark, across, y) for mark, _, y in spots]
    block.shapes += _names(spots, left, right)
    _frame(block, panel, x_axis, left, right, top)
    return block


def _names(spots: Sequence[tuple[Mark, float, float]], left: float, right: float) -> list[str]:
    """A dot is named where the name covers nothing. Every dot also has its name as a tooltip."""
    taken = [(x - 4, x + 4, y) for _, x, y in spots]
    names = []
    for mark, x, y in spots[:: 1 + len(spots) // 200]:
        (name,) = svg.wrapped(mark.label, 170, 1)
        width = svg.width_of(name) * 11 / 12
        beside = [(x + 8, y), (x - 8 - width, y)] if mark.low is None else []
        for start, level in (
            *beside,
            *((x + shift, y + rise) for rise in (-12, 12) for shift in (-width / 2, 0, -width)),
        ):
            end = start + width
            if (
                left <= start
                and end <= right
                and not any(a < end and start < b and abs(c - level) < 11 for a, b, c in taken)
            ):
                taken.append((start, end, level))
                names.append(svg.text(name, start + width / 2, level, "middle", "muted", 'font-size="11"'))
                break
    return names
