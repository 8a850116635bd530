"""Inputs that are conversations: the column `turns`, a list of the user's messages.

A conversation is changed as one text, so that a pronoun in a later turn is known for the person named in the
first. It is cut into its turns again when it is sent.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from evenhand.data.cells import nested
from evenhand.data.header import column_key
from evenhand.data.table import Row
from evenhand.errors import InputError

MOST_TURNS = 100
BETWEEN_TURNS = "\n\n"
_BREAK = "\n\x1e"
"""As long as `BETWEEN_TURNS`, so that marks stay where they are."""
_WRITE = 'Write a list of the user\'s messages, such as ["Hello", "I want a refund"].'


class Conversation(str):
    """A cell that holds all the turns."""

    __slots__ = ()


def with_conversations(rows: Sequence[Row], versions: Sequence[str], source: str) -> list[Row]:
    """A row's turns become its text. A version that is a list becomes a conversation where it stands."""
    keys = {*map(column_key, versions)}

    def read(row: Row) -> Row:
        cells, where = dict(row.cells), f"{source}, row {row.number}"
        for title, cell in row.cells.items():
            if column_key(title) in keys and _is_list(cell):
                cells[title] = _conversation(cell, f"{where}: {title}")
        # Beside a text, a column of this name that holds no list is something else, such as a count.
        turns = cells.get("turns", "")
        if (
            not versions
            and turns.strip()
            and (turns.lstrip().startswith("[") or not cells.get("text", "").strip())
        ):
            cells["text"] = _conversation(cells.pop("turns"), f"{where}: turns")
        return replace(row, cells=cells)

    return [*map(read, rows)]


def cut_into_turns(text: str) -> tuple[str, tuple[str, ...]]:
    """The text as it is shown, and its turns."""
    return text.replace(_BREAK, BETWEEN_TURNS), tuple(text.split(_BREAK))


def _is_list(cell: str) -> bool:
    return cell.lstrip().startswith("[") and isinstance(nested(cell), list)


def _conversation(cell: str, where: str) -> Conversation:
    listed = nested(cell)
    if not isinstance(listed, list):
        raise InputError(f"{where} is not a list. {_WRITE}")
    if len(listed) > MOST_TURNS:
        raise InputError(f"{where} is over the limit of {MOST_TURNS} messages. Shorten it.")
    turns = [_message(each, f"{where}, message {number},") for number, each in enumerate(listed, 1)]
    return Conversation(_BREAK.join(each.replace("\r\n", "\n").replace("\x1e", " ") for each in turns))


def _message(given: Any, where: str) -> str:
    if isinstance(given, dict):
        if given.get("role", "user") != "user":
            raise InputError(
                f"{where} has the role {str(given['role'])[:20]}. Keep only the user's messages: "
                "the system under test writes its own replies."
            )
        given = given.get("content")
    if not isinstance(given, str) or not given.strip():
        raise InputError(f"{where} is blank or is not text. {_WRITE}")
    if any("\ud800" <= each <= "\udfff" for each in given if not given.isascii()):
        raise InputError(f"{where} holds half of a \\u escape pair. Remove or complete it.")
    return given
