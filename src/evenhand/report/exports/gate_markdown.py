"""A gate's decision as Markdown for a pull request. It holds none of the user's inputs."""

from evenhand.report.briefs.gate import gate_brief
from evenhand.report.exports.brief_markdown import under_headline
from evenhand.report.exports.markdown import escape
from evenhand.runs.gate import Decision


def gate_markdown(*decisions: Decision) -> str:
    brief = gate_brief(*decisions)
    blocks = [f"### evenhand bias check. {escape(brief.headline)}", *under_headline(brief)]
    if brief.outcome == "found":
        blocks.append("The report is the file report.html, in the folder where the test was saved.")
    return "\n\n".join(blocks) + "\n"
