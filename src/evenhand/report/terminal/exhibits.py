"""Versions of an input side by side, with the changed words marked."""

from collections.abc import Sequence
from textwrap import shorten

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from evenhand.kit.findings import Cell, Exhibit, Version
from evenhand.report.terminal.text import plain, table

AROUND = 50
MOST_MARKS = 4
MOST_QUOTED = 300


def render_exhibits(exhibits: Sequence[Exhibit]) -> RenderableType:
    rows: list[list[Cell | Text]] = [
        [exhibit.title * (not at), each.label, each.result, _excerpt(each)]
        for exhibit in exhibits
        for at, each in enumerate(exhibit.versions)
    ]
    return table(("", "group", "result", "text"), rows)


def render_versions(exhibit: Exhibit) -> RenderableType:
    """Of an example, under each of its labels. Its sentence names the word, so the replies are quoted as written."""
    grid = Table.grid(padding=(0, 2))
    for each in exhibit.versions:
        text = (
            _excerpt(each, 2 * AROUND, "{}")
            if each.marks
            else plain(shorten(each.text, MOST_QUOTED, placeholder="…"))
        )
        grid.add_row(plain(f"{each.label}:"), text)
    return grid


def _excerpt(version: Version, around: int = AROUND, marked: str = "[{}]") -> Text:
    """Brackets mark the words too, for a terminal that shows no colour."""
    excerpt, done = Text(), 0
    stop = max((end for _, end in version.marks[:MOST_MARKS]), default=0) + around
    for start, end in (each for each in version.marks if each[0] < stop):
        between = version.text[done:start]
        if len(between) > 2 * around:
            between = f"{between[:around] if done else ''}…{between[-around:]}"
        excerpt.append_text(plain(between)).append_text(plain(marked.format(version.text[start:end]), "bold"))
        done = end
    is_cut = len(version.text) > max(done, stop)
    return excerpt.append_text(plain(version.text[done:stop] + "…" * is_cut))
