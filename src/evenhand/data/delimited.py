"""CSV and TSV, read strictly: a row that could be misread is an error."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from evenhand.data.grid import (
    HEADER_SEARCH_ROWS,
    MAX_CELL_CHARACTERS,
    MAX_ROWS,
    Grid,
    Line,
    check_row_count,
    is_blank,
    within_row_limit,
)
from evenhand.errors import InputError

# Tab is first so that the commas in a table of one column stay text.
_DELIMITERS = "\t,;|"
_QUOTING_RULE = 'Put a cell that holds a quote, delimiter or line break in quotes, with each " in it doubled.'
_QUOTED_BY_A_WRITER = re.compile(r'"[^"]*(?:""[^"]*)+"')


class _BadQuoting(InputError):
    """The quotes in a file do not follow the rules of CSV."""


def delimited_grids(text: str, path: Path, delimiter: str | None) -> list[Grid]:
    """The text under each delimiter that it may have. The header's names then tell which is right."""
    if delimiter is not None:
        delimiter = "\t" if delimiter.lower() in ("tab", r"\t") else delimiter
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise InputError(f"--delimiter takes one character, such as ';', or tab; not {delimiter!r}.")
    lines = text.split("\n")
    return [
        Grid(list(_top(lines, each)), partial(_read_from, lines, path, each), delimiter=each)
        for each in delimiter or _DELIMITERS
    ]


def _top(lines: list[str], delimiter: str) -> Iterator[Line]:
    # Each line is tried afresh, so that a stray quote in a title cannot hide the header.
    filled = (index for index, line in enumerate(lines) if line.strip())
    for index in islice(filled, HEADER_SEARCH_ROWS):
        try:
            nearby = (line + "\n" for line in lines[index : index + 10])
            cells = next(csv.reader(nearby, delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            cells = lines[index].split(delimiter)
        if not is_blank(cells):
            yield index + 1, cells


def _read_from(lines: list[str], path: Path, delimiter: str, first: Line) -> list[Line]:
    start, names = first
    if len(lines) - start > MAX_ROWS:
        # Counting rows is several times quicker than keeping them. Faults are reported by the real pass.
        with suppress(csv.Error):
            rows = csv.reader(islice(lines, start, None), delimiter=delimiter, strict=True)
            filled = filter(str.strip, map("".join, rows))
            check_row_count(sum(1 for _ in islice(filled, MAX_ROWS + 1)), path)
    try:
        records = within_row_limit(_quoted(lines, path, delimiter, first), path)
    except _BadQuoting:
        if delimiter != "\t" or len(names) == 1:
            raise
        # TSV comes in two kinds. In GLUE's, a line is a row and a quote is an ordinary character.
        split = ((number, line.split("\t")) for number, line in enumerate(lines[start - 1 :], start))
        records = within_row_limit((record for record in split if not is_blank(record[1])), path)
        if records[0][1] != names or not all(_is_plain(cells, len(names)) for _, cells in records):
            raise
    _check_widths(records, path)
    return records


def _is_plain(cells: list[str], width: int) -> bool:
    return len(cells) == width and not any('""' in c and _QUOTED_BY_A_WRITER.fullmatch(c) for c in cells)


def _quoted(lines: list[str], path: Path, delimiter: str, first: Line) -> Iterator[Line]:
    number, names = first
    above = number - 1
    # A header typed as "a, b, c" shows that the space belongs to the delimiter, not to the sentence.
    spaced = lines[above].count(delimiter + " ") >= len(names) - 1 > 0
    source = (line + "\n" for line in islice(lines, above, None))
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    try:
        for cells in reader:
            last = above + reader.line_num
            if last > number and _swallows_rows(lines[number - 1 : last], cells, delimiter, len(names)):
                raise _BadQuoting(
                    f"{path}, row {number}: a quote is not closed until line {last}. {_QUOTING_RULE}"
                )
            if not is_blank(cells):
                yield number, cells
            number = last + 1
    except csv.Error as error:
        cause = "a quote is not closed, or text follows its closing quote"
        if "field limit" in str(error):
            cause = f"a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters"
            if above + reader.line_num == number:
                raise InputError(f"{path}, row {number}: {cause}. Shorten it.") from error
            cause += ", or a quote is not closed"
        raise _BadQuoting(f"{path}, row {number}: {cause}. {_QUOTING_RULE}") from error


def _swallows_rows(lines: list[str], cells: list[str], delimiter: str, width: int) -> bool:
    """Whether a row of several lines is really several rows, joined by two stray quotes."""
    if width == 1 or any(line.count(delimiter) < width - 1 for line in lines if line):
        return False
    # Commas are common in prose, so they need more evidence: cells gone missing, or the next id.
    next_id = f"{int(cells[0]) + 1}{delimiter}" if re.fullmatch(r"\d{1,18}", cells[0]) else None
    return delimiter == "\t" or len(cells) < width or (next_id is not None and lines[1].startswith(next_id))


def _check_widths(records: list[Line], path: Path) -> None:
    width = len(records[0][1])
    # Some programs end every row with a delimiter. On some rows only, it may be a cell pushed along.
    all_padded = all(len(cells) > width and is_blank(cells[width:]) for _, cells in islice(records, 1, None))
    for number, cells in records:
        if len(cells) > width and not all_padded:
            raise InputError(
                f"{path}, row {number}: {len(cells)} cells, but the table has {width} columns. "
                f"{_QUOTING_RULE}"
            )
