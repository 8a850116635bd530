"""A brief as Markdown. It leaves out the example, so that it holds none of the user's inputs."""

from collections.abc import Iterator

from evenhand.kit.brief import Brief
from evenhand.report.exports.markdown import escape, table


def under_headline(brief: Brief) -> Iterator[str]:
    """The blocks that follow the headline, which the caller places."""
    yield from map(escape, brief.lines)
    for each in brief.tables:
        if each.title and len(brief.tables) > 1:
            yield f"**{escape(each.title)}**"
        yield table(each.columns, each.rows)
    yield from map(escape, brief.after)
    for part in brief.parts:
        yield f"**{escape(f'{part.title}: {part.headline}' if part.title else part.headline)}**"
        yield from under_headline(part)
    if brief.caveats:
        yield "\n".join(f"- {escape(each.text)}" for each in brief.caveats)
    if brief.legend:
        yield escape(brief.legend)
    if brief.tested:
        yield escape(f"Tested: {brief.tested}")
    if brief.next_step:
        yield escape(f"Next: {brief.next_step.text}")
