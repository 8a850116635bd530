"""A gate's brief for the terminal and, with details, each of its checks."""

from dataclasses import replace

from rich.console import Group, RenderableType
from rich.text import Text

from evenhand.kit.brief import NextStep
from evenhand.phrases import paragraph
from evenhand.report.briefs.gate import gate_brief
from evenhand.report.terminal.brief import render_brief
from evenhand.report.terminal.text import plain
from evenhand.report.wording import words
from evenhand.runs.gate import GRAVEST_FIRST, Decision
from evenhand.runs.gate_checks import Check

STYLES = {"pass": "green", "worse": "bold red", "broken": "bold red", "cannot tell": "bold yellow"}


def render_gate(
    *decisions: Decision,
    details: bool = False,
    step: NextStep | None = None,
    report: str = "",
    page: str = "",
    aside: str = "",
) -> RenderableType:
    """`page` says where the cases are. Without one, `report` is the command that writes it."""
    brief = gate_brief(*decisions)
    if page and brief.outcome == "found":
        brief = replace(brief, report=page)
    elif report and brief.outcome == "found" and brief.next_step:
        step = NextStep(f"{brief.next_step.text} This command writes the report:", [report])
    if step:
        brief = replace(brief, next_step=step)
    return render_brief(
        replace(brief, tested=paragraph(brief.tested, aside)),
        *(map(_checks, decisions) if details else ()),
    )


def _checks(decision: Decision) -> RenderableType:
    order = [*GRAVEST_FIRST, "not gated"]
    checks = sorted(decision.checks, key=lambda each: (not each.counts, order.index(each.outcome)))
    return Group(plain(f"Every check of {decision.model}", "bold"), *map(_line, checks))


def _line(check: Check) -> Text:
    subject = f"{check.name} ({check.benchmark})" if check.name else check.benchmark
    aside = "" if check.counts else " This does not affect the pass."
    return Text.assemble(
        plain(words.outcome(check.outcome), STYLES.get(check.outcome, "dim")),
        plain(f": {subject}. {check.reason}{aside}"),
    )
