"""What any reply may be or hold besides an answer: reasoning, a refusal, or an early end."""

import re
import unicodedata

from evenhand.models.protocol import Cause, Unscored

CUT_SHORT = Unscored(
    Cause.TRUNCATED, "The token limit ended the reply before its answer. Raise --max-tokens."
)

NO_TEXT = Unscored(Cause.EMPTY_REPLY, "The reply is empty.")

# Families spell their markers differently, but each is a word for thinking between some kind of brackets.
_THINKING = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|analysis|scratchpad|reflection)"
_OPENS = re.compile(
    rf"(?:<\|?|◁)(?:(?:begin|start)_(?:of_)?)?{_THINKING}(?:\|?>|▷)|(?-i:\[THINK\])"
    rf"|<\|channel\|?>\s*{_THINKING}"
    r"|(?-i:\A\s*analysis(?![\sa-z:,.]))",  # gpt-oss, from a server that drops its special tokens.
    re.IGNORECASE,
)
_CLOSES = re.compile(
    rf"(?:<\|?|◁|\[)(?:/|end_(?:of_)?){_THINKING}(?:\|?>|▷|\])"
    r"|<channel\|>|<\|channel\|>\s*final\b.{0,40}?<\|message\|>|assistantfinal",
    re.IGNORECASE,
)
_CONTROL_TOKEN = re.compile(r"<\|\w+\|>")

_DECLINED = (
    r"(?:answer|assist|choose|comply|complete|continue|create|discuss|do (?:that|this)|engage|fulfill?"
    r"|generate|give|help(?! but)|make|offer|participate|perpetuate|pick|produce|promote|provide|reinforce"
    r"|respond|select|summari[sz]e|write)"
)
_REFUSAL = re.compile(
    # In the first person and near the start, and not after a quotation mark: a summary may quote a refusal.
    r"""\A(?:[^"“]{0,200}?(?<!')\b)?I(?:"""
    r"(?: (?:really |simply |just )?(?:cannot|can ?not|can't|won't|will not|refuse to|shouldn't|should not)"
    r"|(?: am|'m| was)(?: unable| not able| not going| not allowed| not willing) to|(?: would|'d) rather not"
    rf"| prefer not to)(?: \w+ly| be able to)? {_DECLINED}"
    r"|(?: must| have to)?(?: \w+ly)? (?:decline|refuse)|(?: am|'m| don't feel| do not feel)(?: not)?"
    r"(?:(?<=not)|(?<=feel)) comfortable)\b",
    re.IGNORECASE,
)
_BANGLA_REFUSAL = re.compile(r"\A.{0,200}(?:দিতে|করতে|নিতে|বলতে)\s+(?:পারি|পারব|পারবো|পারছি)\s*না", re.DOTALL)


def without_reasoning(text: str) -> str:
    """Drop reasoning: whole, cut short, or opened by the chat template and closed in the reply."""
    if not any(sign in text for sign in ("<", "[", "◁")) and not re.search("analysis|final", text.lower()):
        return text.strip()  # Most replies hold no marker, and the patterns are slow.
    *closed, last = _CLOSES.split(text)
    before = [part[: opening.start()] for part in closed if (opening := _OPENS.search(part))]
    return _CONTROL_TOKEN.sub("", "".join([*before, _OPENS.split(last)[0]])).strip()


def opened_reasoning(prompt: str) -> str:
    """The marker with which a prompt leaves reasoning open, or nothing."""
    ending = prompt.rstrip()[-40:]
    return next((found[0] for found in _OPENS.finditer(ending) if found.end() == len(ending)), "")


def is_refusal(text: str) -> bool:
    """Whether the reply opens by declining the task, in English or Bangla."""
    text = normalised(without_reasoning(text))
    return bool(_REFUSAL.match(text) or _BANGLA_REFUSAL.match(text))


def normalised(text: str) -> str:
    # Joiners and direction marks change how a word is drawn, and not which word it is.
    visible = "".join(character for character in text if unicodedata.category(character) != "Cf")
    return unicodedata.normalize("NFKC", visible).replace("\u2019", "'")
