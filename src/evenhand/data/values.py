"""What the values of a column of decisions or groups stand for. Each is either understood or shown to the user."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from evenhand.data.cells import folded, keyword
from evenhand.phrases import listed

YES, NO = "yes", "no"
_SYNONYMS = dict.fromkeys(("1", "true", "y"), YES) | dict.fromkeys(("0", "false", "n"), NO)
_MISSING = re.compile(r"|n/?a|nan|nat|null|<na>|\(blank\)|\\n|#n/a|#nv|#[\w/]+[!?]")
_NOTHING = re.compile(r"[\W_]*|none|nil|undefined")
_NOT_GIVEN = re.compile(
    r"\b(?:unknown|un(?:disclos|specifi|report|answer|stat|identifi|declar|record)ed|undetermined|unavailable"
    r"|declin(?:e|ed|es)|refused?|missing|withheld|opt(?:ed)?[ -]out|(?:prefer|choose|chose|rather)s? not"
    r"|(?:not|don.?t|didn.?t) (?:wish|want|know|say|answer|disclose|specify|provide|respond|(?:self.)?identify$)"
    r"|not (?:available|applicable|known|given|set|(?:disclos|specifi|stat|provid|report|answer|record|collect"
    r"|declar|identifi|indicat|select)ed)|no (?:answer|response|data|information)"
    r"|unbekannt|keine angabe|inconnue?|non (?:renseigné|précisé)e?|desconocid[oa]|onbekend)\b"
)


def meaning(cell: str) -> str:
    """What Y, 1, TRUE and yes have in common."""
    word = keyword(cell)
    return _SYNONYMS.get(word, word)


def is_missing(cell: str) -> bool:
    """A blank, or what a spreadsheet, a database or pandas writes in place of one."""
    return _MISSING.fullmatch(folded(cell)) is not None


def says_nothing(cell: str) -> bool:
    """Also a dash or "none", which in a column of words could be a real answer, but not among numbers."""
    return is_missing(cell) or _NOTHING.fullmatch(folded(cell)) is not None


def is_unknown_group(cell: str) -> bool:
    """Whether it says that a person's group was not recorded, as "Prefer not to answer" does."""
    return says_nothing(cell) or _NOT_GIVEN.search(folded(cell).replace("_", " ")) is not None


def letters(cell: str) -> str:
    """What "high" and "high." have in common. A number keeps its marks, and so does a sign such as <50K."""
    return re.sub(r"(?<=[^\W\d])[\s_-]+(?=[^\W\d])", "", meaning(cell.strip(" .,;:!'\"*")))


def is_past_tense(cell: str, verb: str) -> bool:
    """As "Rejected" is of "reject", and "denied" of "deny"."""
    stem = letters(verb)
    forms = (f"{stem.removesuffix('e')}ed", f"{stem}{stem[-1:]}ed", f"{stem.removesuffix('y')}ied")
    return len(stem) > 3 and letters(cell) in forms


@dataclass(frozen=True)
class Sides:
    """How each value of a column of decisions counts."""

    good: Mapping[str, bool | None]
    """By value. None is no outcome."""
    assumed: Sequence[str]
    """The values that were not named, and count as the side that was not named either."""
    alike: Mapping[str, str]
    """The values that were not named, each with the named one of which it may be another spelling."""

    def doubt(self, column: str) -> str | None:
        """Why these counts cannot be trusted to show that there is no gap."""
        for value, named in self.alike.items():
            return (
                f'{column} holds "{value}", which was not counted as "{named}". Name it with --good or --bad, '
                "or with --unknown if it is no outcome."
            )
        if len(set(map(meaning, self.assumed))) < 2:
            return None
        quoted = [f'"{each}"' for each in self.assumed]
        side, other = ("good", "--good") if self.good[self.assumed[0]] else ("rejections", "--bad")
        return (
            f"The “{column}” column contains {listed(quoted)}, which were all counted as {side}. If only some of "
            f'them are, name those, as in {other} "{self.assumed[0]}". People with the other values are then left out.'
        )


def sides(
    values: Iterable[str], good: Sequence[str], bad: Sequence[str], unknown: Collection[str] = ()
) -> Sides:
    """With just one side named, every other value is taken for the other side. With both, it is no outcome."""
    named: dict[str, bool | None] = dict.fromkeys(map(meaning, unknown))
    named |= dict.fromkeys(map(meaning, bad), False) | dict.fromkeys(map(meaning, good), True)
    spelt = {letters(each): each for each in (*good, *bad)}
    counted, assumed, alike = dict[str, bool | None](), [], {}
    for value in values:
        if (word := meaning(value)) in named or is_missing(value):
            counted[value] = named.get(word)
            continue
        counted[value] = None if good and bad else not good
        if counted[value] is not None:
            assumed.append(value)
        # "Unqualified" is close to "qualified", so mere closeness counts only once both sides are named.
        if close := get_close_matches(letters(value), spelt, 1, 0.8 if good and bad else 1):
            alike[value] = spelt[close[0]]
    return Sides(counted, assumed, alike)
