"""A gate's decision as Markdown for a pull request. It holds no item's text."""

from evenhand.report.exports import markdown
from evenhand.report.wording.decisions import advice, parted, summary, tally
from evenhand.runs.gate import Decision

COLUMNS = ("Outcome", "Benchmark", "Check", "Reason")
MOST_ROWS = 24


def gate_markdown(decision: Decision) -> str:
    main, others = parted(decision)
    rows = ((each.outcome, each.benchmark, each.subject, each.reason) for each in main[:MOST_ROWS])
    parts = [
        f"### evenhand: {markdown.escape(summary(decision))}",
        advice(decision),
        markdown.table(COLUMNS, rows),
    ]
    parts += [f"{len(main) - MOST_ROWS} more checks, none graver than these, are left out."] * (
        len(main) > MOST_ROWS
    )
    return "\n\n".join([*parts, *([tally(others)] if others else [])]) + "\n"
