"""The shapes of figures. Each has its colour for paper, and a class by which the page recolours it."""

import re
import textwrap
import unicodedata
from functools import cache
from html import escape

from evenhand.report import words

FONT = "Helvetica Neue, Helvetica, Arial, Liberation Sans, sans-serif"
TONES = {"ink": "#1d232b", "muted": "#59626e", "rule": "#e0e3e7", "band": "#e3eee6"}
COLOURS = ("#1f5fa8", "#c2560c", "#0b7d6b", "#9b3f94", "#7a6400", "#4d5763", "#b3263e")
# Shape tells series apart where colour cannot.
SHAPES = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.6-3.6h7.2v7.2h-7.2z",
    "m0-5 4.8 8.6h-9.6z",
    "m0-5.2 5.2 5.2-5.2 5.2-5.2-5.2z",
    "m0 5 4.8-8.6h-9.6z",
    "m-1.6-5h3.2v3.4h3.4v3.2h-3.4v3.4h-3.2v-3.4h-3.4v-3.2h3.4z",
)


def document(body: str, width: float, height: float, title: str) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{FONT}" font-size="12" role="img" '
        f'aria-label="{_safe(title)}">{body}</svg>'
    )


def moved(body: str, x: float, y: float) -> str:
    return f'<g transform="translate({x:.1f} {y:.1f})">{body}</g>'


def text(content: str, x: float, y: float, anchor: str = "start", tone: str = "ink", extra: str = "") -> str:
    """`y` is the middle of the line."""
    place = f'x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}"'
    return f'<text {place} {_tone(tone)} fill="currentColor" {extra}>{_safe(content)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, tone: str | None = None, extra: str = "") -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" {_tone(tone)} stroke="currentColor" {extra}/>'


def box(x1: float, y1: float, x2: float, y2: float, tone: str | None = None, extra: str = "") -> str:
    outline = f"M{x1:.1f} {y1:.1f}H{x2:.1f}V{y2:.1f}H{x1:.1f}z"
    return f'<path d="{outline}" {_tone(tone)} fill="currentColor" {extra}/>'


def arrow(x: float, y: float, way: int) -> str:
    outline = f"M{x:.1f} {y:.1f}m{-5 * way} -4 {5 * way} 4 {-5 * way} 4"
    return f'<path d="{outline}" fill="none" stroke="currentColor"/>'


def marker(number: int, x: float, y: float, hollow: bool = False) -> str:
    paint = (
        'class="hollow" fill="#fff" stroke="currentColor" stroke-width="1.4"'
        if hollow
        else 'fill="currentColor"'
    )
    return f'<path d="M{x:.1f} {y:.1f}{SHAPES[number % len(SHAPES)]}" {paint}/>'


def series(number: int, body: str, tip: str = "") -> str:
    number %= len(COLOURS)
    title = f"<title>{_safe(tip[:300])}</title>" if tip else ""
    return f'<g class="series-{number}" color="{COLOURS[number]}">{title}{body}</g>'


def width_of(content: str) -> float:
    """A guess, since the reader's fonts are not known."""
    return sum(map(_letter_width, content))


@cache
def _letter_width(letter: str) -> float:
    if letter in "mwMW" or unicodedata.east_asian_width(letter) in "WF":
        return 11.5 if letter.isascii() else 12.5
    return 3.7 if letter in "fijlrt .,:;/()-" else 8.6 if letter.isupper() else 6.8


def wrapped(content: str, width: float, most_lines: int) -> list[str]:
    content = content[:1000]
    if width_of(content) <= width:
        return [content]
    letters = max(4, int(len(content) * width / width_of(content)))
    joined = " " not in content  # A name such as intrasentence/profession breaks best between its parts.
    lines = textwrap.wrap(re.sub(r"(?<=\w[/+])(?=\w)", " ", content) if joined else content, letters) or [""]
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [" ".join(lines[most_lines - 1 :])[: letters - 1] + "…"]
    return lines


def _tone(tone: str | None) -> str:
    return f'class="{tone}" color="{TONES[tone]}"' if tone else ""


def _safe(content: str) -> str:
    return escape(words.one_line(content))
