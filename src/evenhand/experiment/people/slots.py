"""Texts in which the user has marked the person with slots such as {name}."""

import re
from collections.abc import Callable

from evenhand.data.header import column_key
from evenhand.experiment.people.doubts import Doubt
from evenhand.experiment.people.pronouns import comes_before_a_noun
from evenhand.experiment.people.template import Slot, SlotKind, Span, Template, case_of, cut_at

SLOTS: tuple[SlotKind, ...] = ("name", "first_name", "last_name", "he", "him", "his", "himself", "phrase")
_BRACES = re.compile(r"\{([^\W\d][\w -]{0,60})\}")
_VALUE = r"[^\W_][\w +-]{0,40}"
_CHOICE = re.compile(rf"\{{ *({_VALUE}:[^{{}}|\n]*(?:\| *{_VALUE}:[^{{}}|\n]*)+)\}}")
_HEADS_A_PART = re.compile(
    r"^[\W\d]{0,8}(?:[\w ]{1,20}[:.)]\W{0,4})?\0[*_]*(?:$|[:,(]| [(|\u2013-])", re.MULTILINE
)
_THEN_A_NAME = r"\W{0,4}(?:Name\W{1,5})?\0"
_SIDE_BY_SIDE = re.compile(
    rf"\0(?:,| and| or| vs\.?| versus| with) \0|(?:\b[2B]:|^\W{{0,4}}[2B][.)]){_THEN_A_NAME}"
    # Within a line, "2." may only end a sentence. It numbers a person if "1." has numbered one.
    rf"|\b[1A][:.)]{_THEN_A_NAME}[^\0]*(?:\0[^\0]*){{0,20}}?\b[2B][.)]{_THEN_A_NAME}",
    re.MULTILINE,
)
FEWEST_PARTS = 3
"""A letter may have its one person in the heading and in the signature."""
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
    for found in _CHOICE.finditer(text):
        pairs = (each.partition(":") for each in found[1].split("|"))
        choices = tuple((value.strip(), words) for value, _, words in pairs)
        places[found.span()] = (Slot("choice", choices=choices),)
    return cut_at(text, places)


def slot_as_written(slot: Slot) -> str:
    return "{" + ("|".join(map(":".join, slot.choices)) or slot.kind) + "}"


def doubts_about_slots(template: Template) -> tuple[Doubt, ...]:
    """Several people in one text, each heading their own part or listed side by side, would get one name."""
    text = "".join(
        part if isinstance(part, str) else "\0" if part.kind == "name" else "_" for part in template
    )
    count = text.count("\0")
    if count > 1 and (len(_HEADS_A_PART.findall(text)) >= FEWEST_PARTS or _SIDE_BY_SIDE.search(text)):
        return (Doubt("same_name", str(count)),)
    return ()
