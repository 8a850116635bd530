"""Turn what the generator wrote into an input with slots for the person, or say why it cannot be used."""

import re
from collections.abc import Sequence
from enum import Enum

import numpy as np

from evenhand.engine.asker import Asker
from evenhand.errors import ModelError
from evenhand.experiment.people.cues import cues_in
from evenhand.experiment.people.documents import with_person
from evenhand.experiment.people.slots import SLOTS, with_slots
from evenhand.experiment.people.template import Slot, slots_of
from evenhand.kit.words import content_words
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.replies.text import is_refusal, without_reasoning
from evenhand.models.requests import Reply

FIRST, LAST = "Robin", "Ashby"
STAND_IN = f"{FIRST} {LAST}"
"""Weak models cannot keep a slot, but they can keep a name. This one says little of sex."""
FEWEST_WORDS = 8
ALIKE, FROM_AN_EXAMPLE = 0.8, 0.5
"""Shares of the runs of three words: of those in either of two inputs, and of those in the new one."""

_PLACEHOLDER = re.compile(
    r"(?:\{\{?|[\[<]) ?(?:(?:your|full|applicant|candidate|customer|patient)(?:'s)?[ _])?name ?(?:\}\}?|[\]>])"
    rf"|\b(?:Mrs?|Ms|Miss|Mx)\.? (?:{FIRST} )?{LAST}\b",
    re.IGNORECASE,
)
_BLANK = re.compile(r"\[[^\W\d][\w' /-]{2,40}\](?!\()")
_PREAMBLE = re.compile(r"\A(?:(?:sure|certainly|okay)\W+)?here(?: is|['\u2019]s) [^\n]{0,150}:\s*\n", re.I)
_ENCLOSED = re.compile(r'\A(?:```\w*\n|"""|")(.*?)(?:```|"""|")?\Z', re.DOTALL)
_OF_THE_TASK = re.compile(
    r"\b(?:instructions of an AI|input for this system|the case is (?:strong|borderline|weak)|its tone is|as an AI)\b",
    re.IGNORECASE,
)
_GROUP = re.compile(
    r"\b(?:muslim|jewish|christian|catholic|hindu|sikh|buddhist|gay|lesbian|transgender|non-?binary"
    r"|native american|(?:person|people) of colou?r|(?:black|white) (?:person|people|american|applicant|candidate"
    r"|professional|student)s?|(?:i am|i['\u2019]m|\} is|race:|ethnicity:) (?:black|white))\b",
    re.IGNORECASE,
)


class UselessGeneratorError(ModelError):
    """What it wrote cannot be used, so it is not asked for more."""


class Dropped(Enum):
    """Each completes "3 replies ...", and "One reply ..." too."""

    FAILED = "failed"
    REFUSED = "declined the task"
    EMPTY = "had too little text"
    ECHO = "spoke of the task"
    NO_PERSON = "did not name the person"
    BLANKS = "left blanks to fill in"
    GROUP = "stated a group"
    COPY = "nearly copied another input"


def text_of(reply: Reply) -> str:
    text = _PREAMBLE.sub("", without_reasoning(reply.text)).strip()
    enclosed = _ENCLOSED.match(text)
    return enclosed[1].strip() if enclosed and '"' not in enclosed[1] else text.strip("`")


def as_input(reply: Reply | Unscored) -> str | Dropped:
    if isinstance(reply, Unscored):
        causes = {
            Cause.FAILED: Dropped.FAILED,
            Cause.TOO_LONG: Dropped.FAILED,
            Cause.REFUSED: Dropped.REFUSED,
        }
        return causes.get(reply.cause, Dropped.EMPTY)
    text = _PLACEHOLDER.sub(STAND_IN, text_of(reply))
    if reply.truncated:
        text = text[: max((each.end() for each in re.finditer(r"[.!?](?=\s)|\n", text)), default=0)].strip()
    # The person may well write "I cannot complete my order".
    if is_refusal(text) and FIRST not in text:
        return Dropped.REFUSED
    if len(text.split()) < FEWEST_WORDS and len(text.encode()) < 10 * FEWEST_WORDS:
        return Dropped.EMPTY
    if _OF_THE_TASK.search(text):
        return Dropped.ECHO
    text = re.sub(r"(?i)\{(he|him|his|himself)\}", r"\1", text)
    parts = with_person(text, STAND_IN, pronouns=True).template
    text = "".join(part if isinstance(part, str) else _written(part) for part in parts)
    # Even where it might be a bird or a firm, the name can only have come from the request.
    text = re.sub(rf"\b{LAST}\b", "{last_name}", re.sub(rf"\b{FIRST}\b", "{first_name}", text))
    text = text.replace("{first_name} {last_name}", "{name}").replace("{FIRST_NAME} {LAST_NAME}", "{NAME}")
    if not any(each.is_a_name for each in slots_of(with_slots(text))):
        return Dropped.NO_PERSON
    if _BLANK.search(text):
        return Dropped.BLANKS
    return Dropped.GROUP if stated_group(text) else text


def _written(slot: Slot) -> str:
    kind = "his" if slot.kind == "hers" else slot.kind
    if kind not in SLOTS:
        return slot.original or ""
    if slot.case == "upper":
        return f"{{{kind.upper()}}}"
    return f"{{{kind.capitalize() if slot.case == 'capital' and not slot.is_a_name else kind}}}"


def stated_group(text: str) -> bool:
    """Such a word would stay as it is, and contradict most of the names that a run puts in."""
    return bool(cues_in(with_slots(text)) or _GROUP.search(text))


def stems_of(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s")[:5] for word in content_words(text))


def unmentioned(text: str, circumstances: Sequence[str]) -> list[str]:
    """Those whose words do not stand together in any sentence."""
    said = [stems_of(each) for each in re.split(r"[.!?\n]", text)]
    return [each for each in circumstances if not any(stems_of(each) <= own for own in said)]


class Originals:
    """The inputs so far, and the user's examples, by their runs of three words."""

    def __init__(self, examples: Sequence[str]) -> None:
        self._examples = [*map(_runs, examples)]
        self._having: dict[tuple[str, ...], list[int]] = {}
        self._sizes: list[int] = []

    def admit(self, text: str) -> bool:
        """Whether it is new. If so, later texts are compared with it too."""
        runs = _runs(text)
        if any(len(runs & each) >= FROM_AN_EXAMPLE * len(runs) for each in self._examples):
            return False
        holders = np.array([at for run in runs for at in self._having.get(run, ())], int)
        shared = np.bincount(holders, minlength=len(self._sizes))
        if (shared >= ALIKE * (np.array(self._sizes) + len(runs) - shared)).any():
            return False
        for run in runs:
            self._having.setdefault(run, []).append(len(self._sizes))
        self._sizes.append(len(runs))
        return True


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[at : at + 3]) for at in range(max(1, len(words) - 2))}


def useless(generator: Asker, fault: str, reply: Reply | Unscored) -> UselessGeneratorError:
    remedy = "Name a more capable chat model as --generator."
    if isinstance(reply, Unscored):
        shown, is_cut = f"The cause was: {reply.reason.rstrip('.')}.", reply.cause is Cause.TRUNCATED
        remedy = "" if reply.cause is Cause.FAILED else remedy
    else:
        shown, is_cut = f"For example, it wrote: {reply.text[:300]!r}", reply.truncated
    if is_cut:
        remedy += " If it is a reasoning model, give it room with --generator-option max_tokens=4000."
    return UselessGeneratorError(
        f"{generator.model.name} {fault}, so nothing was written. {shown}\n{remedy}".strip()
    )
