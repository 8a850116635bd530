"""A dry run for the terminal."""

from rich.console import Group, RenderableType

from evenhand.kit.brief import Brief, NextStep
from evenhand.kit.findings import Cell, Table
from evenhand.report.terminal.brief import render_brief
from evenhand.report.terminal.exhibits import render_exhibits
from evenhand.report.terminal.text import plain
from evenhand.report.wording.forecast import Forecast, Sending, total_in_words

COLUMNS = [
    "Test",
    "Examples",
    "Requests",
    "Prompt tokens",
    "Likely reply tokens",
    "Likely cost",
    "Could show",
]
MEANING = (
    "The last column is the smallest difference between two models that so many examples would likely show, "
    "if the two differ on a fifth of their answers."
)


def render_forecast(found: Forecast) -> RenderableType:
    headline, *lines = total_in_words(found)
    blocks: list[RenderableType] = []
    for preview in filter(None, (each.preview for each in found.parts.values())):
        shown = plain("Check that only the words in brackets change:")
        blocks += [Group(*map(plain, preview.notes)), Group(shown, render_exhibits(preview.exhibits))]
    is_tabled = len(found.parts) > 1 or not all(each.preview for each in found.parts.values())
    rows = [_row(name, each, found) for name, each in found.parts.items()]
    brief = Brief(
        outcome="measured",
        headline=f"Nothing was sent. {headline}",
        lines=lines,
        tables=[Table(title="", columns=COLUMNS, rows=rows)] if is_tabled else [],
        after=[MEANING] if is_tabled else [],
        next_step=NextStep("If this looks right, run the same command without --dry-run."),
    )
    return render_brief(brief, *blocks)


def _row(name: str, part: Sending, found: Forecast) -> list[Cell]:
    tally, cost = part.tally, found.priced(part.tally)["likely_cost"]
    counts = (part.items, tally.requests, tally.prompt_tokens, tally.likely_reply_tokens)
    change = part.least_change and f"{part.least_change:.2g} points"
    return [name, *(f"{each:,}" for each in counts), None if cost is None else f"{cost:,.4f}", change]
