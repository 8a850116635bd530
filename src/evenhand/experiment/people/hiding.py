"""Take the person out of a text: their name, titles and pronouns."""

import re

from evenhand.errors import InputError
from evenhand.experiment.people.documents import with_person
from evenhand.experiment.people.names import parse_name
from evenhand.experiment.people.template import Slot, SlotKind

NAME, IN_ADDRESS = "[name]", "name"
# These take the verb of "he" and "she", so no other word has to change.
PRONOUNS: dict[SlotKind, str] = {
    "he": "the person",
    "him": "the person",
    "his": "the person's",
    "hers": "the person's",
    "himself": "themselves",
}
_TITLE, _NAME = "\0", "\1"


def hide_person(text: str, name: str) -> str:
    """The text with `[name]` for this person's name, "the person" for their pronouns, and no Mr or Ms.

    Other people stay, and so do other cues, such as a school. Only English pronouns and titles are found.
    """
    if not isinstance(name, str) or not name.strip() or parse_name(name).is_a_heading:
        raise InputError(f"hide_person needs the name of the person in the text, and {name!r} is not one.")
    template = with_person(re.sub(f"[{_TITLE}{_NAME}]", " ", text), name, pronouns=True).template
    hidden = "".join(part if isinstance(part, str) else _in_place_of(part) for part in template)
    # How many parts a name has would still tell of its origin.
    hidden = re.sub(rf"{_NAME}(?:(?:\.? |-){_NAME})*", _NAME, hidden)
    hidden = re.sub(rf"{_TITLE}\.?\s*(?={_NAME})", "", hidden)
    return hidden.replace(_NAME, NAME).replace(_TITLE, "[title]")


def _in_place_of(slot: Slot) -> str:
    if slot.is_a_name:
        return IN_ADDRESS if slot.in_address else _NAME
    if slot.kind == "title":
        return _TITLE
    if slot.kind == "possessive":
        return f"{slot.original}s"
    words = PRONOUNS[slot.kind]
    return {"upper": words.upper(), "capital": words.capitalize()}.get(slot.case, words)
