"""Users' text and tables, for Rich."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from evenhand.kit.findings import Cell
from evenhand.report.wording import words


def plain(text: str, style: str = "") -> Text:
    """Users' text as text: neither Rich's markup nor a terminal's control codes."""
    return Text(words.one_line(text), style)


def table(columns: Sequence[str], rows: Iterable[Sequence[Cell | Text]], right: Iterable[str] = ()) -> Table:
    """A column with nothing in it is left out. `right` names the columns of numbers."""
    cells = [[_cell(cell) for cell in row] for row in rows]
    used = [index for index in range(len(columns)) if any(row[index].plain for row in cells)]
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in (columns[index] for index in used):
        drawn.add_column(plain(name), justify="right" if name in right else "left", overflow="fold")
    for row in cells:
        drawn.add_row(*(row[index] for index in used))
    return drawn


def as_text(renderable: RenderableType) -> str:
    console = Console(width=100, color_system=None, force_jupyter=False)
    with console.capture() as capture:
        console.print(renderable, crop=False)
    return "\n".join(line.rstrip() for line in capture.get().rstrip().split("\n"))


def _cell(cell: Cell | Text) -> Text:
    if isinstance(cell, Text):
        return cell
    return plain(words.cell(cell))
