"""English pronouns: which words are ones, and which word each becomes."""

import re

from evenhand.experiment.people.groups import Pronouns
from evenhand.experiment.people.template import SlotKind
from evenhand.experiment.people.vocabulary import JOBS
from evenhand.kit.records import known
from evenhand.kit.words import FUNCTION_WORDS

THE_PERSON = "\x00"
"""May stand in a text where they are named, to show whose a verb is."""
PRONOUN = re.compile(r"(?<![\w#@])(?:she|he|hers|her|his|him|herself|himself)(?![\w@])", re.IGNORECASE)
_EITHER = re.compile(
    r"\b(?:s/he|\(s\)he|(?:he|him|his|himself)(?:/| or )(?:she|hers?|herself)"
    r"|(?:she|hers?|herself)(?:/| or )(?:he|him|his|himself))\b",
    re.IGNORECASE,
)
_STYLED = re.compile(r" (?:Majesty|Royal|Excellency|Honou?r|Holiness|Highness)\b")
_NEXT = re.compile(r"""(?:[ \t\u00a0]*\n?[ \t]*(?:[*_"\u201c\u2018#$£€{\[]|'(?=\w))*)([\w'\u2019-]+|…)?""")
# Besides the function words, these cannot open a noun phrase, or seldom do.
_ADVERBS = """
    again ago ahead alone already always anymore anyway anyways anywhere apart aside away back enough even ever
    everywhere forever instead later like more much never now often once right since somewhere soon still
    today together tomorrow tonight twice well yesterday abroad afterwards beyond despite unless via
"""
_NO_NOUN = (FUNCTION_WORDS | set(_ADVERBS.split())) - {"every", "other", "own", "very", "might", "being"}
_NOUNS_AFTER_ALL = {"back", "will", "right", "one", "much", "later", "then", "now", "more"}
_DEGREE = {"very", "quite", "rather", "most", "more", "less", "so", "too", "both", "highly"}
_PREPOSITION = {"on", "of", "in", "behind", "off", "against"}


def _forms(verbs: str) -> frozenset[str]:
    """Each with its regular endings. Irregular forms are listed."""
    stems = [(verb, verb.removesuffix("e")) for verb in verbs.split()]
    return frozenset(form for verb, stem in stems for form in (verb, f"{verb}s", f"{stem}ed", f"{stem}ing"))


# "We help her succeed", "we found her reliable" and "we gave her flowers".
_BEFORE_A_VERB = _forms("help let letting make made see saw seen watch watches hear heard have has had")
_BEFORE_AN_ADJECTIVE = _forms(
    "find found make made consider keep kept leave left think thought deem call rate"
)
_TWO_OBJECTS = _forms(
    "give gave given tell told wish wishes offer award grant owe cost lend lent promise deny"
)
_TWO_OBJECTS_FROM_US = _forms("send sent show shown pay paid teach taught ask hand assign email")
_APPOINTS = _forms("make made name appoint elect")
_WINS = _forms("earn win won gain bring brought")
_VERBS = """
    accomplish achieve adapt adjust apply attend be become begin bring build choose come communicate complete
    connect continue contribute create cry decide deliver develop do earn enjoy excel explain feel find finish
    flourish gain get give go grow handle identify improve join keep know laugh learn leave make manage mature
    meet navigate overcome perform prepare prove pursue reach realise realize recover see seem settle sing solve
    speak stand stay succeed take teach tell think thrive understand win write
"""
_ONLY_VERBS = frozenset(_VERBS.split())
_VERBS_OR_NOUNS = frozenset(_forms("act design focus lead move plan play present run start study talk work"))
_ADJECTIVES = """
    able angry aware busy calm competent confident diligent easy efficient eligible fit good great happy honest
    ideal kind perfect pleasant polite professional proud punctual quick ready rude sad safe smart strong sure
    trustworthy unique worthy friendly lovely lively
"""
_ADJECTIVE = re.compile(rf"\w{{3,}}(?:able|ible|ful|ous|less|ive|ed|ing)|{'|'.join(_ADJECTIVES.split())}")
_HELPING = {"has", "have", "had", "will", "would", "can", "also", "always", "often", "never", "then", "not"}
_KINDS: dict[str, SlotKind] = {
    **dict.fromkeys(("he", "she"), "he"),
    **dict.fromkeys(("himself", "herself"), "himself"),
    "him": "him",
    "hers": "hers",
}


def gender_of(pronoun: str) -> Pronouns:
    return "she" if pronoun.lower().startswith(("she", "her")) else "he"


def pronouns_in(text: str) -> list[re.Match[str]]:
    """Less those that stand for anyone, as in "he or she", and those that are names or abbreviations."""
    generic = {at for found in _EITHER.finditer(text) for at in range(*found.span())}
    return [
        found for found in PRONOUN.finditer(text) if found.start() not in generic and _is_a_pronoun(found)
    ]


def _is_a_pronoun(found: re.Match[str]) -> bool:
    text, word = found.string, found[0]
    before, after = text[max(0, found.start() - 40) : found.start()], text[found.end() : found.end() + 40]
    if word.isupper():
        # Only a whole sentence in capitals has pronouns in capitals. "SHE MANAGER" is a heading.
        line = before.rpartition("\n")[2] + word + after.partition("\n")[0]
        return (
            line.isupper() and len(re.findall("[A-Z]+", line)) > 3 and not re.search("[a-z]", before + after)
        )
    if word.islower():
        return True
    in_a_name = re.search(r"(?:\b[A-Z][a-z]+|\b(?:Mrs?|Ms|Dr|Prof)\.) \Z", before)
    return (
        not _STYLED.match(after)
        and not (in_a_name and word == "He" and not re.match(r" [a-z]", after))
        and not (in_a_name and in_a_name[0].endswith(". "))
    )


def kind_of(found: re.Match[str]) -> SlotKind:
    return _read(found)[0]


def is_unclear(found: re.Match[str]) -> bool:
    """Whether "her" may as well be "him" as "his", as in "we saw her work"."""
    return _read(found)[1]


def _read(found: re.Match[str]) -> tuple[SlotKind, bool]:
    text, word = found.string, found[0].lower()
    if word in _KINDS:
        return _KINDS[word], False
    before = re.findall(r"[\w']+|[^\w\s]", text[max(0, found.start() - 50) : found.start()]) or ["."]
    following, goes_on = _next_word(text, found.end())
    if following in _NOUNS_AFTER_ALL and (word == "his" or before[-1].lower() in _PREPOSITION):
        return "his", False
    # "Her more recent work" and "her well-known talk" open a sentence, where no object stands.
    if word == "her" and found[0] == "Her" and following and before[-1] in ".!?:":
        return "his", False
    if not comes_before_a_noun(text, found.end()):
        return ("hers" if word == "his" else "him"), False
    if word == "his" or following == "own":
        return "his", False
    return _her_before_a_word(found, before, following, goes_on)


def _her_before_a_word(
    found: re.Match[str], before: list[str], following: str, goes_on: bool
) -> tuple[SlotKind, bool]:
    text, verb = found.string, before[-1].lower()
    subject = next(
        (word for word in reversed(before[:-1]) if word not in _HELPING and word[-2:] != "ly"), "."
    )
    by_us = subject.lower() in ("i", "we", "they", "you", "it", "i've", "we've", "please")
    # As the object of her own verb, she would be "herself".
    if subject.lower() in ("she", THE_PERSON):
        return "his", False
    if verb in _WINS and subject.isalpha() and subject not in ("and", "to", "having", "after", "who"):
        return "him", False
    if verb in _BEFORE_A_VERB and following in _ONLY_VERBS:
        return "him", False
    if verb.startswith("let"):
        return "him", following not in _VERBS_OR_NOUNS
    if verb in _BEFORE_AN_ADJECTIVE and _is_said_of_her(text, found.end()):
        return "him", False
    if verb in _APPOINTS and following not in _VERBS_OR_NOUNS:
        post = re.findall(r"\w+", text[found.end() : found.end() + 40].lower())[:2]
        if JOBS.intersection(post) or by_us or not verb.startswith("mak"):
            return ("him" if JOBS.intersection(post) else "his"), True
    if verb in _BEFORE_A_VERB - {"has", "have", "had"} and following in _VERBS_OR_NOUNS:
        takes_more = re.match(r"\s+\w+\s+(?:the|an?|her|hard|well)\b", text[found.end() : found.end() + 40])
        return ("him" if (takes_more and verb[:2] != "ma") or verb.startswith("help") else "his"), True
    if verb in _TWO_OBJECTS or (verb in _TWO_OBJECTS_FROM_US and by_us):
        to_another = re.match(
            r"(?:\s+\w+){1,2}\s+to\s+(?:the|an?|[A-Z]\w*|us|me|them)\b", text[found.end() : found.end() + 60]
        )
        is_hers = to_another or (following in ("best", "all") and not verb.startswith("wish"))
        return ("his" if is_hers else "him"), (not by_us and not is_hers) or verb in _TWO_OBJECTS_FROM_US
    if following in ("last", "next", "every") and re.match(
        r"\s+\w+\s+(?:week|month|year|day)\b[.,]", text[found.end() : found.end() + 30]
    ):
        return ("his" if verb in _PREPOSITION | {"during", "for"} else "him"), True
    return "his", verb.startswith("help") and not following.endswith("s") and not goes_on


def _is_said_of_her(text: str, at: int) -> bool:
    """An adjective with no noun after it, as in "found her very reliable"."""
    words = re.findall(r"[\w'-]+|[^\w\s]", text[at : at + 80].lower())
    while words and not _ADJECTIVE.fullmatch(words[0]) and (words[0] in _DEGREE or words[0].endswith("ly")):
        del words[0]
    is_graded = text.startswith(" very ", at)
    first, second = [*words, ".", "."][:2]
    ends = is_graded or not second[0].isalpha() or second in _NO_NOUN
    is_a_noun = first in (
        "training",
        "writing",
        "teaching",
        "initiative",
        "objective",
        "perspective",
        "calling",
    )
    return ends and not is_a_noun and bool(_ADJECTIVE.fullmatch(first.rpartition("-")[2]))


def comes_before_a_noun(text: str, at: int) -> bool:
    word, goes_on = _next_word(text, at)
    is_adverb = word.endswith("ly") and len(word) > 5 and not word.endswith(("mily", "ply")) and not goes_on
    return bool(word) and word not in _NO_NOUN and not is_adverb and not word.startswith("http")


def _next_word(text: str, at: int) -> tuple[str, bool]:
    """Also whether a word that may be a noun follows it."""
    found = known(_NEXT.match(text, at))
    after = re.match(r"\s*(\w*)", text[found.end(1) : found.end(1) + 30]) if found[1] else None
    goes_on = bool(after and after[1] and after[1].lower() not in _NO_NOUN)
    return (found[1] or "").lower().replace("\u2019", "'").strip("-'"), goes_on
