"""Texts in which the user has marked the person with slots such as {name}."""

import re
from collections.abc import Callable

from evenhand.data.header import column_key
from evenhand.experiment.people.pronouns import comes_before_a_noun
from evenhand.experiment.people.template import Slot, SlotKind, Span, Template, case_of, cut_at

SLOTS: tuple[SlotKind, ...] = ("name", "first_name", "last_name", "he", "him", "his", "himself", "phrase")
_BRACES = re.compile(r"\{([^\W\d][\w -]{0,60})\}")
_BY_KEY = {column_key(kind): kind for kind in SLOTS}


def with_slots(text: str, column: Callable[[str], Template | None] = lambda _: None) -> Template:
    """Braces that hold neither a slot nor a column stay text, so a prompt may hold JSON."""
    places: dict[Span, Template] = {}
    for found in _BRACES.finditer(text):
        if kind := _BY_KEY.get(column_key(found[1])):
            case = case_of(found[1])
            kind = "hers" if kind == "his" and not comes_before_a_noun(text, found.end()) else kind
            places[found.span()] = (Slot(kind, "as given" if case == "lower" else case),)
        elif (inserted := column(found[1])) is not None:
            places[found.span()] = inserted
    return cut_at(text, places)
