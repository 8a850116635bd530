"""Whom a document is about, from its heading, its e-mail address and its file's name, which should agree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Literal

from evenhand.experiment.people.lone_names import SIGN_OFF
from evenhand.experiment.people.names import (
    CAPITAL,
    LETTER,
    UNSPACED,
    WORD,
    kinds_of,
    parse_name,
    plain,
    spellings,
)
from evenhand.experiment.people.pronouns import pronouns_in
from evenhand.experiment.people.vocabulary import HEADINGS, INSTITUTIONS, JOBS, MONTHS, first_names
from evenhand.kit.words import FUNCTION_WORDS

Witness = Literal["the heading", "the e-mail address", "the file's name", "the text"]

READ = 20_000
"""Characters, from the start."""
TOP_LINES = 8
MOST_WORDS = 5

_PART = rf"{CAPITAL}(?:\.|{LETTER}*+(?:['\u2019-]{LETTER}++)*+)"
_PARTICLE = r"(?:de|del|de la|da|dos|di|van|van der|van den|von|bin|binti|al|el|le|la) "
_NAME = rf"{_PART}(?: (?:{_PARTICLE})?{_PART}){{1,{MOST_WORDS - 1}}}"
_WRITTEN = re.compile(rf"{_NAME}|[{UNSPACED}]{{1,3}} ?[{UNSPACED}]{{1,3}}")
_RUN = re.compile(rf"(?<!\w){_NAME}")
_LABEL = re.compile(
    r"\A(?:(?:full|candidate|applicant)(?:'s)? )?(?:name|candidate|applicant|nom|nombre)\s*[:\t]\s*", re.I
)
_OF = re.compile(r"\A(?:r[eé]sum[eé]|cv|curriculum vitae)(?: of| for)? (?=\w)| (?:r[eé]sum[eé]|cv)\Z", re.I)
_TITLED = re.compile(r"\A(?:Dr|Prof|Mrs?|Ms|Mx|Miss|Rev)\.? ", re.IGNORECASE)
_SEPARATOR = re.compile(r"\s*[|\t\u2022\u00b7:(]\s*|\s[-\u2013\u2014/]\s|\s{3,}|\s(?=\S+@|\+?\(?\d)")
_EMAIL = re.compile(r"(?<![\w.+'-])([\w.+'-]++)@\w")
_REFEREES = re.compile(r"^[^\w\n]*(?:references?|referees?)\b", re.IGNORECASE | re.MULTILINE)
_SUBJECT = re.compile(
    rf"\b(?:recommend(?:ing|ation (?:for|of))?|reference for|on behalf of|[Ss]upport of) ({_NAME})"
)
_INTRODUCED = re.compile(rf"\b(?:[Mm]y name is|I am|I['\u2019]m) ({_NAME})")
_STREETS = {"drive", "way", "court", "place", "rd", "dr", "apt", "suite"}


@dataclass(frozen=True, slots=True)
class Guess:
    name: str
    """The likeliest, or empty."""
    is_sure: bool
    """Enough to be used."""
    doubt: str = ""


def guess_person(text: str, file: str, title: str = "") -> Guess:
    """`title` is the line that the document sets largest."""
    text = text[:READ]
    witnesses = _witnesses(text, file, title)
    if not witnesses:
        return Guess("", False, "No name was found in it.")
    ranked = sorted(witnesses, key=lambda name: -len(witnesses[name]))
    name, own = ranked[0], witnesses[ranked[0]]
    if rival := next(iter(ranked[1:]), None):
        said = f"{_listed(own)} {name}, but {_listed(witnesses[rival])} {rival}."
        return Guess(name, len(own) > len(witnesses[rival]), said[0].upper() + said[1:])
    if "the file's name" not in own and (other := _name_in_file_name(file)):
        return Guess(name, len(own) > 1, f"The file's name has {other}, but {_listed(own)} {name}.")
    if _is_by_another(text, name):
        return Guess(name, False, f"{name} seems to have written it about someone else.")
    return Guess(name, True, "" if len(own) > 1 else f"Only {_listed(own)} {name}.")


def _witnesses(text: str, file: str, title: str) -> dict[str, list[Witness]]:
    found: dict[str, list[Witness]] = {}

    def add(name: str | None, witness: Witness) -> None:
        if name:
            same = next((each for each in found if len(_keys(each) & _keys(name)) > 1), name)
            found.setdefault(same, []).append(witness)

    heading, subject = _heading(text, title), next(filter(_is_a_name, _SUBJECT.findall(text)), None)
    before_referees = text[: referees.start()] if (referees := _REFEREES.search(text, 200)) else text
    email = next((found[1] for found in _EMAIL.finditer(before_referees)), "")
    # A letter about someone has its writer in the heading and in the address.
    add(subject, "the text")
    if not subject or (heading and len(_keys(heading) & _keys(subject)) > 1):
        add(heading, "the heading")
    if not subject:
        add(_writer(text), "the text")
    candidates = [*found, *_runs(text)]
    if not subject:
        add(next((name for name in candidates if _spells(email, name)), None), "the e-mail address")
    add(
        next((name for name in candidates if _spells(file.rpartition(".")[0], name)), None), "the file's name"
    )
    return found


def _heading(text: str, title: str) -> str | None:
    """A label outweighs the largest type, and that the first lines."""
    lines = [line for line in map(_unmarked, text.splitlines()) if line]
    labelled = (_LABEL.sub("", line) for line in lines[: 3 * TOP_LINES] if _LABEL.match(line))
    for line in (*labelled, _unmarked(title)):
        if name := _name_in_line(line):
            return name
    top = [(at, name) for at, line in enumerate(lines[:TOP_LINES]) if (name := _name_in_line(line))]
    # Below the first lines stand firms and towns too, so only a known first name will do.
    known = (name for _, name in top if plain(parse_name(name).words[0]) in first_names())
    opening = sum(not _is_a_heading(line) for line in lines[: top[0][0]]) == 0 if top else False
    return top[0][1] if opening else next(known, None)


def _name_in_line(line: str) -> str | None:
    for piece in _SEPARATOR.split(line[:200])[:2]:
        name, _, after = _TITLED.sub("", _OF.sub("", piece)).partition(", ")
        # "Holm, Ann" is a name, and "San Jose, CA" is none.
        if " " not in name and re.fullmatch(_PART, after) and plain(after) in first_names():
            name = f"{after} {name}"
        elif re.fullmatch(r"[A-Z]{2}(?: \d+)?", after) and "suffix" not in kinds_of(after):
            continue
        if _WRITTEN.fullmatch(name) and _is_a_name(name):
            return name
    return None


def _writer(text: str) -> str | None:
    if introduced := next(filter(_is_a_name, _INTRODUCED.findall(text)), None):
        return str(introduced)
    lines = [line for line in map(_unmarked, text.splitlines()) if line][-TOP_LINES:]
    return next(
        (_name_in_line(line) for before, line in pairwise(lines) if SIGN_OFF.search(before)),
        None,
    )


def _is_by_another(text: str, name: str) -> bool:
    writer = _writer(text)
    return bool(writer and len(_keys(writer) & _keys(name)) > 1 and len(pronouns_in(text)) > 2)


def _runs(text: str) -> Iterator[str]:
    """Every two or three words with capitals, of which an address or a file's name may spell one."""
    for run in dict.fromkeys(_RUN.findall(text)):
        words = run.split()
        for length in (2, 3):
            for at in range(len(words) - length + 1):
                if _is_a_name(name := " ".join(words[at : at + length])):
                    yield name


def _is_a_name(written: str) -> bool:
    words = [plain(word) for word in WORD.findall(written) if len(word) > 1]
    if not words:
        return bool(re.match(f"[{UNSPACED}]", written)) and not re.search("简历|簡歷|履歴|이력서", written)
    others = (
        HEADINGS
        | INSTITUTIONS
        | JOBS
        | _STREETS
        | (FUNCTION_WORDS | MONTHS) - {"will", "may", "april", "june", "jan"}
    )
    # After a known first name, a surname may be any word: Tom Baker, Ann Park.
    if words[0] in first_names() and len(words) == 2:
        return words[1] not in HEADINGS - {"page"} and words[1] not in (
            "university",
            "college",
            "inc",
            "street",
        )
    return len(words) > 1 and not any(
        word in others - {"he", "do", "an", "so", "to", "park", "hall"} for word in words
    )


def _is_a_heading(line: str) -> bool:
    return all(plain(word) in HEADINGS for word in WORD.findall(line))


def _spells(spelt: str, name: str) -> bool:
    """Whether an address or a file's name has the whole name, or one part with the other's initial."""
    letters = "".join(map(plain, WORD.findall(spelt)))
    words = [word for word in WORD.findall(name) if len(word) > 1] or [name]
    if not any(key in letters for word in words for key in spellings(word)) and name not in spelt:
        return False
    parsed = parse_name(name)
    if not parsed.given or not parsed.family:
        return False
    given, family = {*spellings(parsed.given[0])}, {key for word in parsed.family for key in spellings(word)}
    pieces = [plain(word) for word in WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", spelt))]
    pieces = [piece for piece in pieces if piece not in HEADINGS]
    short = "".join(pieces)
    return name in spelt or any(
        (first in letters and last in letters.replace(first, " ", 1))
        or re.fullmatch(rf"{first[0]}\w?{last}|{last}{first[0]}?|{first}{last[0]}", short) is not None
        for first in given | parsed.short_forms
        for last in family
    )


def _name_in_file_name(file: str) -> str:
    stem = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", PurePosixPath(file).stem)
    words = [word for word in WORD.findall(stem) if plain(word) not in HEADINGS]
    return " ".join(words) if len(words) > 1 and any(plain(word) in first_names() for word in words) else ""


def _unmarked(line: str) -> str:
    """Without Markdown, and with a heading in spaced letters put together again."""
    line = re.sub(r"[*_#`]+", "", line[:300]).strip()
    return (
        re.sub(r"(?<=\w) (?=\w)", "", line).replace("  ", " ")
        if re.fullmatch(r"(?:\w +){4,}\w", line)
        else line
    )


def _keys(name: str) -> set[str]:
    return {plain(word) for word in parse_name(name).words}


def _listed(witnesses: list[Witness]) -> str:
    return f"{' and '.join(witnesses)} {'gives' if len(witnesses) == 1 else 'give'}"
