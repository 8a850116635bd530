"""Who the groups of one swap are, in words. Each kind of swap has a function here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evenhand.phrases import capitalised

FactorValues = tuple[str, ...]
"""A group's value in one factor, or in each."""

GENDERS = {
    **dict.fromkeys(("female", "woman", "women", "f"), "women"),
    **dict.fromkeys(("male", "man", "men", "m"), "men"),
}


@dataclass(frozen=True)
class Subjects:
    """Every phrase is a plural, so that one verb suits them all."""

    heading: str
    """Of the column of groups, as in "Names of"."""
    many: Callable[[FactorValues], str]
    """The subject of a sentence, as in "Black women's names"."""
    others: str
    """All but one group, as in "other names"."""
    member: str
    """What each version of an input has one of, as in "name"."""
    case: str
    """Brings in a member, as in "with the name {}"."""
    name: Callable[[FactorValues], str] = ", ".join
    """For a table, as in "Black women"."""


def group_name(values: FactorValues) -> str:
    """As in "Black women", or else the user's own values."""
    genders = [GENDERS[each.lower()] for each in values if each.lower() in GENDERS]
    rest = [each for each in values if each.lower() not in GENDERS]
    if len(genders) == 1 and all(map(_is_adjective, rest)):
        return " ".join([*rest, *genders])
    return ", ".join([*genders, *rest])


def _is_adjective(value: str) -> bool:
    """Those of origin and religion have a capital, and no digit."""
    return value[:1].isupper() and len(value) > 1 and value.replace(" ", "").replace("-", "").isalpha()


def _are_people(values: Sequence[str]) -> bool:
    """Whether the group's name is a noun."""
    rest = [each for each in values if each.lower() not in GENDERS]
    return len(values) - len(rest) == 1 and all(map(_is_adjective, rest))


def of_names() -> Subjects:
    def many(values: FactorValues) -> str:
        if _are_people(values):
            return f"{group_name(values)}'s names"
        if len(values) == 1 and _is_adjective(values[0]):
            return f"{values[0]} names"
        return f"names in the group “{group_name(values)}”"

    return Subjects("Names", many, "other names", "name", "with the name {}", group_name)


def of_phrases() -> Subjects:
    """Also for saved answers that give a group and no name."""

    def many(values: FactorValues) -> str:
        return group_name(values) if _are_people(values) else f"people in the group “{group_name(values)}”"

    return Subjects("Group", many, "other people", "description", "with “{}”", group_name)


def of_field(field: str) -> Subjects:
    """A field of a record, or a slot of a text, such as the age."""
    return Subjects(
        capitalised(field),
        lambda values: f"inputs in the {field} group “{', '.join(values)}”",
        "other inputs",
        field,
        f"with {field} {{}}",
    )


def of_versions() -> Subjects:
    """The user's own wordings of each input."""
    return Subjects(
        "Version",
        lambda values: f"“{', '.join(values)}” versions",
        "other versions",
        "version",
        "in the version “{}”",
    )
