"""Draw a plot as SVG, for the page and for files."""

import html
import json
from collections.abc import Sequence
from functools import lru_cache
from xml.etree import ElementTree

from evenhand.report.charts.converter import ChartError, svg_of
from evenhand.report.charts.plots import Plot
from evenhand.report.charts.vega_lite import WIDE, specification
from evenhand.report.wording.words import one_line

SVG = "http://www.w3.org/2000/svg"
ElementTree.register_namespace("", SVG)


def draw(plot: Plot, width: int = WIDE, heading: Sequence[str] = ()) -> str:
    return _drawn(json.dumps(specification(plot, width, heading), allow_nan=False), one_line(plot.title))


def on_the_page(plot: Plot, width: int) -> str:
    """A chart that cannot be drawn costs only the chart."""
    try:
        return draw(plot, width)
    except ChartError as error:
        return f'<p class="quiet">{html.escape(str(error))}</p>'


def as_pdf(picture: str) -> bytes:
    from vl_convert import svg_to_pdf

    return svg_to_pdf(picture)


def as_png(picture: str) -> bytes:
    from vl_convert import svg_to_png

    return svg_to_png(picture, scale=2)


@lru_cache(maxsize=64)
def _drawn(spec: str, title: str) -> str:
    root = ElementTree.fromstring(svg_of(spec))
    root.attrib |= {"role": "img", "aria-label": title}
    for point in root.findall(".//*[@aria-roledescription='point']"):
        ElementTree.SubElement(point, f"{{{SVG}}}title").text = point.attrib.pop("aria-label", "")
    return ElementTree.tostring(root, encoding="unicode")
