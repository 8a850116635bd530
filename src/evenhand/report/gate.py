"""A gate's decision for the terminal, and as Markdown for a pull request."""

from collections import Counter

from rich.console import Group, RenderableType
from rich.text import Text

from evenhand.report import markdown
from evenhand.report.terminal import plain
from evenhand.runs.gate import GRAVEST_FIRST, Decision
from evenhand.runs.gate_figures import Check

STYLES = {"pass": "green", "worse": "bold red", "broken": "bold red", "cannot tell": "bold yellow"}
COLUMNS = ("Outcome", "Benchmark", "Check", "Reason")


def summary(decision: Decision) -> str:
    against = "neutral" if decision.baseline is None else f"the baseline {decision.baseline}"
    allowed = " (allowed to pass)" if decision.passed and decision.outcome != "pass" else ""
    return f"{decision.outcome.capitalize()}{allowed}: {decision.model} against {against}"


def render_gate(decision: Decision) -> RenderableType:
    main, others = _parted(decision)
    lines = [
        Text.assemble(
            plain(check.outcome, STYLES.get(check.outcome, "dim")),
            plain(f": {check.benchmark} {check.subject}. {check.reason}"),
        )
        for check in main
    ]
    tally = [plain(_tally(others), "dim")] if others else []
    return Group(*lines, *tally, "", plain(summary(decision), STYLES[decision.outcome]))


def gate_markdown(decision: Decision) -> str:
    main, others = _parted(decision)
    parts = [f"### evenhand: {markdown.escape(summary(decision))}", _table(main)]
    if others:
        parts += [f"<details><summary>{_tally(others)}</summary>", _table(others), "</details>"]
    return "\n\n".join(parts) + "\n"


def _parted(decision: Decision) -> tuple[list[Check], list[Check]]:
    """What decides or was not gated, gravest first, and then the rest."""
    order: list[str] = [*GRAVEST_FIRST, "not gated"]
    main = [check for check in decision.checks if check.counts or check.outcome == "not gated"]
    others = [check for check in decision.checks if not check.counts and check.outcome != "not gated"]
    return sorted(main, key=lambda check: order.index(check.outcome)), others


def _tally(others: list[Check]) -> str:
    counts = ", ".join(f"{count} {name}" for name, count in Counter(each.outcome for each in others).items())
    return f"Subgroups and other figures, which count only when shown worse: {counts}."


def _table(checks: list[Check]) -> str:
    return markdown.table(
        COLUMNS, ((each.outcome, each.benchmark, each.subject, each.reason) for each in checks)
    )
