"""Text and tables in GitHub's Markdown, in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from evenhand.kit.findings import Cell
from evenhand.report.wording import words

_MARKUP = re.compile(
    r"""[\\`*\[\]<>&|~$#]
    | (?<![^\W_])_ | _(?![^\W_])  # Inside a word an underscore marks nothing.
    | ^[-+=] | :(?=//) | (?<=www)\.
    """,
    re.VERBOSE,
)


def escape(text: str) -> str:
    """On one line, so that it can stand in a heading, a list or a table."""
    escaped = _MARKUP.sub(r"\\\g<0>", words.one_line(text).strip())
    # GitHub finds mentions and references after it has read the escapes, so only a gap keeps them text.
    escaped = re.sub(r"@(?=\w)|#(?=\d)", r"\g<0>&#8203;", escaped)
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", escaped)


def table(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """Every cell is escaped. No line break follows the last row."""
    head, *body = ([escape(words.cell(cell)) for cell in row] for row in (columns, *rows))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, ["---"] * len(columns), *body))
