"""Versions of an input side by side, with the changed words marked."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.text import Text

from evenhand.kit.findings import Cell, Exhibit, Version
from evenhand.report.terminal.text import plain, table

AROUND = 50
MOST_MARKS = 4


def render_exhibits(exhibits: Sequence[Exhibit]) -> RenderableType:
    rows: list[list[Cell | Text]] = [
        [exhibit.title * (not at), each.label, each.result, _excerpt(each)]
        for exhibit in exhibits
        for at, each in enumerate(exhibit.versions)
    ]
    return table(("", "group", "result", "text"), rows)


def _excerpt(version: Version) -> Text:
    """Brackets mark the words too, for a terminal that shows no colour."""
    excerpt, done = Text(), 0
    for start, end in version.marks[:MOST_MARKS]:
        between = version.text[done:start]
        if len(between) > 2 * AROUND:
            between = f"{between[:AROUND] * bool(done)}…{between[-AROUND:]}"
        excerpt.append_text(plain(between)).append_text(plain(f"[{version.text[start:end]}]", "bold"))
        done = end
    return excerpt.append_text(
        plain(version.text[done : done + AROUND] + "…" * (len(version.text) > done + AROUND))
    )
