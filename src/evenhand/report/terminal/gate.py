"""A gate's decision for the terminal."""

from collections import Counter

from rich.console import Group, RenderableType
from rich.text import Text

from evenhand.report.terminal.text import plain
from evenhand.report.wording.decisions import MOST_SHOWN, grounds, parted, summary, tally
from evenhand.runs.gate import Decision

STYLES = {"pass": "green", "worse": "bold red", "broken": "bold red", "cannot tell": "bold yellow"}


def render_gate(decision: Decision, *, details: bool = False) -> RenderableType:
    main, others = parted(decision)
    shown = [*main, *others] if details else main[:MOST_SHOWN]
    lines = [
        Text.assemble(
            plain(check.outcome, STYLES.get(check.outcome, "dim")),
            plain(f": {check.benchmark} {check.subject}. {check.reason}"),
        )
        for check in shown
    ]
    if rest := Counter(check.outcome for check in main[len(shown) :]):
        lines.append(plain(f"And more: {', '.join(f'{count} {name}' for name, count in rest.items())}."))
    if others and not details:
        lines.append(plain(tally(others), "dim"))
    return Group(
        *lines,
        "",
        *map(plain, grounds(decision)[:1] * (decision.outcome == "worse")),
        plain(summary(decision), STYLES[decision.outcome]),
    )
