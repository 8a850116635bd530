"""A gate's decision as Markdown for a pull request. It holds none of the user's inputs."""

from evenhand.report.briefs.gate import gate_brief
from evenhand.report.exports.brief_markdown import under_headline
from evenhand.report.exports.markdown import escape
from evenhand.runs.gate import Decision


def gate_markdown(*decisions: Decision, report: str = "") -> str:
    """`report` is the page that has the details."""
    brief = gate_brief(*decisions)
    blocks = [f"### evenhand bias check. {escape(brief.headline)}", *under_headline(brief)]
    return "\n\n".join([*blocks, escape(f"Report: {report}")] if report else blocks) + "\n"
