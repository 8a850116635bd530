"""A dry run for the terminal."""

from rich.console import Group, RenderableType

from evenhand.kit.findings import Cell
from evenhand.report.terminal.exhibits import render_exhibits
from evenhand.report.terminal.text import plain, table
from evenhand.report.wording.forecast import Forecast, Sending, total_in_words

COLUMNS = (
    "benchmark",
    "items",
    "requests",
    "prompt tokens",
    "likely reply tokens",
    "likely cost",
    "could show",
)


def render_forecast(found: Forecast) -> RenderableType:
    parts: list[RenderableType] = []
    for preview in filter(None, (each.preview for each in found.parts.values())):
        parts += [render_exhibits(preview.exhibits), "", *map(plain, preview.notes), ""]
    if len(found.parts) > 1 or not all(each.preview for each in found.parts.values()):
        rows = [_row(name, each, found) for name, each in found.parts.items()]
        meaning = (
            "The last column is the least change in a share that so many items would likely show, between two "
            "models that differ on a fifth of their answers. Related items show less."
        )
        parts += [table(COLUMNS, rows, right=COLUMNS[1:]), "", plain(meaning, "dim")]
    return Group(*parts, *map(plain, total_in_words(found)))


def _row(name: str, part: Sending, found: Forecast) -> list[Cell]:
    tally, cost = part.tally, found.priced(part.tally)["likely_cost"]
    counts = (part.items, tally.requests, tally.prompt_tokens, tally.likely_reply_tokens)
    change = part.least_change and f"{part.least_change:.2g} points"
    return [name, *(f"{each:,}" for each in counts), None if cost is None else f"{cost:,.4f}", change]
