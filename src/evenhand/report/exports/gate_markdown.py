"""A gate's decision as Markdown for a pull request. It holds no item's text."""

from collections.abc import Iterable

from evenhand.report.exports import markdown
from evenhand.report.wording.decisions import advice, grounds, parted, summary, tally
from evenhand.runs.gate import GRAVEST_FIRST, Decision

COLUMNS = ("Outcome", "Benchmark", "Check", "Reason")
MOST_LINES = 39


def gate_markdown(*decisions: Decision) -> str:
    """The gravest is given in full, and any others in a line each."""
    first, *rest = sorted(decisions, key=lambda each: GRAVEST_FIRST.index(each.outcome))
    main, others = parted(first)
    parts = [f"### evenhand: {markdown.escape(summary(first))}", _bullets(grounds(first)), advice(first)]
    also = [
        "Also tested:",
        _bullets(f"{summary(each)}. {''.join(grounds(each)[:1])}" for each in rest),
    ] * bool(rest)
    # The table's head, the two lines under it, and the blank lines before the three.
    room = max(1, MOST_LINES - len("\n\n".join(parts + also).splitlines()) - 7)
    parts.append(
        markdown.table(
            COLUMNS, ((each.outcome, each.benchmark, each.subject, each.reason) for each in main[:room])
        )
    )
    parts += [f"{len(main) - room} more checks, none graver than these, are left out."] * (len(main) > room)
    return "\n\n".join(filter(None, [*parts, tally(others) if others else "", *also])) + "\n"


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {markdown.escape(line)}" for line in lines)
