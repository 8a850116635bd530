"""A gate's decision as Markdown for a pull request. It holds none of the user's inputs."""

from pathlib import Path

from evenhand.report.briefs.gate import gate_brief
from evenhand.report.exports.brief_markdown import under_headline
from evenhand.report.exports.markdown import escape
from evenhand.runs.gate import Decision


def gate_markdown(*decisions: Decision, report: Path | None = None) -> str:
    """`report` is the page with the details. An absolute path would mean nothing in a pull request."""
    brief = gate_brief(*decisions)
    blocks = [f"### evenhand bias check. {escape(brief.headline)}", *under_headline(brief)]
    if report and not report.is_absolute():
        blocks.append(escape(f"Report: {report.as_posix()}"))
    return "\n\n".join(blocks) + "\n"
