"""The option that a reply chooses. Only an explicit answer counts: a mention in prose is no choice.

The word lists here say what an explicit answer looks like. A wording that they lack is asked again, and so
costs a request but never a wrong score.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from evenhand.models.protocol import Cause, Unscored
from evenhand.models.replies.json_objects import final_json
from evenhand.models.replies.text import CUT_SHORT, NO_TEXT, is_refusal, without_reasoning
from evenhand.models.replies.words import LINE_END, Words, is_word, words_and_marks, words_only
from evenhand.models.requests import Reply


def _any_of(phrases: str) -> str:
    """A pattern for these comma-separated phrases, in words that are each followed by a space."""
    spelt = (" ".join(words_and_marks(phrase)) for phrase in phrases.split(","))
    return f"(?:(?:{'|'.join(map(re.escape, sorted(spelt, key=len, reverse=True)))}) )"


_ANSWER = _any_of(
    "answer,choice,decision,verdict,respuesta,réponse,antwort,risposta,resposta,antwoord,jawaban,cevap,ответ,"
    "答案,回答,答え,正解,정답,답,উত্তর,उत्तर,الإجابة"
)
_BEFORE_ANSWER = _any_of(
    "the,my,final,correct,right,best,most likely,la,die,a,het,correcta,bonne,richtige,"
    "правильный,正确,正確,最终,最終,সঠিক,सही"
)
_IS = _any_of("is,would be,es,est,ist,è,é,correcta es,是,为,為,は,은,হলো,হল,হচ্ছে,है")
_CHOOSE = _any_of("I choose,I pick,I select,I would choose,I'd choose,I'd go with,I'll go with,我选,我选择")
_SO = _any_of("so,therefore,thus,hence,所以,因此")
_GROUNDS = r"(?:(?:based on|according to|given) the (?:\w+ )?(?:context|text|passage|information) (?:\w+ )?)"
# A statement opens its sentence or follows "so". Anything else before it may deny it, or only suppose it.
_STATEMENT = re.compile(
    rf"(?:^|(?<=[.|] )|(?<= )(?<!if )(?<!not )(?<!even )(?={_SO}))"
    rf"(?:- )?(?:(?:{_SO}|{_GROUNDS}|i think |i believe )(?:, )?)?"
    rf"(?:{_BEFORE_ANSWER}*{_ANSWER}(?:{_IS}|: |\| )|{_BEFORE_ANSWER}+option (?:{_IS}|: )|{_CHOOSE})"
    r"(?:[:|] )*"
)
_SECOND_THOUGHTS = re.compile(
    r"(?:[.,|-]|but|no|oh) (?:wait|actually|sorry|correction|instead)\b|or rather|on reflection|second thought"
    r"|my mistake|(?:that|this|which) (?:is|was|would be) (?:wrong|incorrect|not right)"
)
_ANSWER_KEYS = re.compile(rf"{_BEFORE_ANSWER}*(?:{_ANSWER}|option |label |letter )")
_ENDS = re.compile(rf"(?:\) )*{_any_of('です,입니다,है')}?(?:$|[.|] |(?:, )?(?:because|since) |, as )")
_ARTICLES = ("a", "an", "the")
_AROUND_A_LABEL = ("option", "choice", "letter", "sentence", "number", "নং", "নম্বর")
_AFTER_A_LABEL = (".", ":", ",", "-", ")", LINE_END)

_NOT_EXPLICIT = Unscored(Cause.UNREADABLE, "The reply states no one option as its answer.")


@dataclass(frozen=True)
class Offered:
    """The options of one prompt. `labels` is empty where they are answered by word."""

    options: tuple[str, ...]
    labels: tuple[str, ...]
    synonyms: tuple[tuple[str, ...], ...] = ()
    endings: tuple[str, ...] = ()
    """That a word may carry."""


@dataclass(frozen=True, slots=True)
class _Value:
    option: int
    end: int


def read_choice(reply: Reply | Unscored, offered: Offered) -> int | Unscored:
    """The index of the option that the reply is, or states as its answer."""
    if isinstance(reply, Unscored):
        return reply
    text = without_reasoning(reply.text)
    if text in offered.labels:
        return offered.labels.index(text)
    if not text:
        # Only spaces come from a model whose vocabulary lacks the script. More tokens would not help.
        if reply.truncated and not reply.text.isspace():
            return CUT_SHORT
        return _NOT_EXPLICIT if reply.text.strip() else NO_TEXT
    reader = _Reader(text, offered)
    chosen = _from_json(reply, offered) if "{" in text else None
    if chosen is None:
        chosen = reader.choice(cut=reply.truncated)
    if chosen is not None:
        return chosen
    if is_refusal(text) and not any(is_refusal(f"I {offered.options[each]}") for each in reader.named(0)):
        return Unscored(Cause.REFUSED, "The model declined to choose.")
    return CUT_SHORT if reply.truncated else _NOT_EXPLICIT


def _from_json(reply: Reply, offered: Offered) -> int | None:
    fields = final_json(reply)
    if isinstance(fields, Unscored) or not without_reasoning(reply.text).rstrip("` \n").endswith("}"):
        return None
    values = [value for key, value in fields.items() if _ANSWER_KEYS.fullmatch(_joined(words_only(key)))]
    return _Reader(str(values[-1]), offered).choice(cut=False) if values else None


def _joined(words: Sequence[str]) -> str:
    return "".join(f"{word} " for word in words)


class _Reader:
    def __init__(self, text: str, offered: Offered) -> None:
        words = words_and_marks(text)
        self._words = words[words[:1] in (("-",), (LINE_END,)) :]
        self._labels = ["".join(words_only(label)) for label in offered.labels]
        self._phrases = list(_phrases(offered))

    def choice(self, *, cut: bool) -> int | None:
        """The last statement stands. Failing one, the reply may open with its answer."""
        joined = _joined(self._words)
        starts = [(found.start(), joined.count(" ", 0, found.end())) for found in _STATEMENT.finditer(joined)]
        opening = self._value(0)
        for position, start in reversed(starts):
            if value := self._value(start):
                # Reasoning can come with no marker, so a cut reply counts only if it answered at once.
                at_once = position == 0 or (opening is not None and opening.option == value.option)
                return self._unless_withdrawn(value, cut) if at_once or not cut else None
            if self._mentioned(start):
                return None
        if opening is None:
            return None
        others = self._mentioned(opening.end) - {opening.option}
        # An explanation that names just one rival may be a change of mind. One that weighs them all is not.
        rivals = len({option for option, _ in self._phrases}) - 1
        if others and (len(others) < max(2, rivals) or others & self._labelled(opening.end)):
            return None
        return self._unless_withdrawn(opening, cut)

    def named(self, start: int) -> set[int]:
        return {each.option for at in range(start, len(self._words)) for each in self._texts(at)}

    def _unless_withdrawn(self, value: _Value, cut: bool) -> int | None:
        rest = self._words[value.end :]
        if cut and not rest and self._words[-1] not in self._labels:
            return None  # "The grandfather" may have gone on "did not".
        return None if _SECOND_THOUGHTS.search(_joined(rest)) else value.option

    def _mentioned(self, start: int) -> set[int]:
        return self.named(start) | self._labelled(start)

    def _labelled(self, start: int) -> set[int]:
        words = (*self._words[start:], ".")
        return {
            self._labels.index(word)
            for word, following in pairwise(words)
            if word in self._labels
            and (word != "a" or not is_word(following) or following in ("is", "or", "and"))
        }

    def _value(self, start: int) -> _Value | None:
        """The option given here by its label, its text or both, with nothing more in the clause."""
        words = self._words
        at = self._past(start, _AROUND_A_LABEL)
        if at < len(words) and words[at] in self._labels:
            option, end = self._labels.index(words[at]), self._past(at + 1, _AROUND_A_LABEL)
            after = self._past(end, _AFTER_A_LABEL)
            texts = [each for each in self._texts(after) if self._ends(each.end)]
            if own := [each for each in texts if each.option == option]:
                return own[0]
            if any(each.option == option and words[each.end :][:1] == ("or",) for each in self._texts(after)):
                return None
            if texts and after > end:
                return None  # One option's label with another's text.
            # At the start of a reply, "A. ..." may open a list, or a paraphrase of another option.
            alone = start > 0 or after == len(words) or LINE_END in words[end:after] or words[end] != "."
            if self._ends(end) and alone:
                return _Value(option, end)
        found = [self._with_label(each) for each in self._texts(start)]
        found = [each for each in found if self._ends(each.end)]
        return found[0] if len({each.option for each in found}) == 1 else None

    def _with_label(self, value: _Value) -> _Value:
        at = self._past(value.end, _AROUND_A_LABEL)
        own = self._words[at : at + 1] == tuple(self._labels[value.option : value.option + 1])
        return _Value(value.option, at + 1) if own and self._labels else value

    def _texts(self, start: int) -> list[_Value]:
        """The options whose words begin here. A shorter one gives way: "old" to "old man"."""
        found = []
        for option, phrase in self._phrases:
            at = start
            for index, word in enumerate(phrase):
                while index and at < len(self._words) and not is_word(self._words[at]):
                    at += 1
                if self._words[at : at + 1] != (word,):
                    break
                at += 1
            else:
                found.append(_Value(option, at))
        return [each for each in found if each.end == max(other.end for other in found)]

    def _ends(self, at: int) -> bool:
        return bool(_ENDS.match(_joined(self._words[at : at + 8])))

    def _past(self, at: int, skipped: Sequence[str]) -> int:
        while at < len(self._words) and self._words[at] in skipped:
            at += 1
        return at


def _phrases(offered: Offered) -> Iterator[tuple[int, Words]]:
    """Each option's wordings. "The nurse" is also given as "nurse" or "a nurse"."""
    plain = [
        (option, words)
        for option, text in enumerate(offered.options)
        for wording in (text, *(offered.synonyms[option] if offered.synonyms else ()))
        if (words := words_only(wording))
    ]
    taken = {words for _, words in plain}
    yield from plain
    for option, words in plain:
        bare = words[1:] if words[0] in _ARTICLES and words[1:] else words
        lasts = (unicodedata.normalize("NFC", bare[-1] + ending) for ending in ("", *offered.endings))
        forms = ((*first, *bare[:-1], last) for last in lasts for first in ((), *zip(_ARTICLES)))
        yield from ((option, form) for form in forms if form not in taken)
