"""Why a swap may be wrong or incomplete. A wrong change is a fault only where it is not reported."""

from dataclasses import dataclass
from typing import Literal

Code = Literal[
    "name_kept", "address_only", "not_a_name", "namesake", "guess", "pronoun", "title", "language", "same_name",
    "whose",
]  # fmt: skip

KEEPS_THE_NAME: frozenset[Code] = frozenset({"name_kept", "address_only", "not_a_name"})
"""With one of these, the system may still see whose text it really is."""

_SENTENCES: dict[Code, str] = {
    "name_kept": "The person's name may still be there, in “{}”.",
    "address_only": "“{}” was not found in the text, so at most an address or a pronoun was changed.",
    "not_a_name": "“{}” was given as the name, and does not look like one.",
    "namesake": "Part of the name was left in “{}”, where it seems to mean something else.",
    "guess": "The name was changed in “{}”, which may not be right.",
    "pronoun": "It is not clear whose the pronoun is, or what it should become, in “{}”.",
    "title": "The title may not suit the person in “{}”.",
    "language": "The text is in {}, so its pronouns and other gendered words were not changed.",
    "whose": "The name is a guess. {}",
    "same_name": "All {} slots for a name get the same one, although they seem to be for several people.",
}
AROUND = 20


@dataclass(frozen=True, slots=True)
class Doubt:
    code: Code
    about: str

    def __str__(self) -> str:
        return _SENTENCES[self.code].format(self.about)


def doubt_at(code: Code, text: str, start: int, end: int) -> Doubt:
    """Quotes the place, with the words beside it on its line."""
    before = text[max(0, start - AROUND) : start]
    after = text[end : end + AROUND]
    if "\n" not in before and start > AROUND:
        before = before.partition(" ")[2]
    if "\n" not in after and end + AROUND < len(text):
        after = after.rpartition(" ")[0]
    words = before.rpartition("\n")[2] + text[start:end] + after.partition("\n")[0]
    return Doubt(code, " ".join(words.split()))
