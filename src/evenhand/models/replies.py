"""What any reply may be or hold besides an answer: reasoning, a refusal, or an early end."""

import re
import unicodedata

from evenhand.models.protocol import Cause, Unscored

CUT_SHORT = Unscored(
    Cause.TRUNCATED, "The token limit ended the reply before its answer. Raise --max-tokens."
)

_REASONING = re.compile(r"<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_UNOPENED_REASONING = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL | re.IGNORECASE)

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
    """Drop reasoning blocks: whole, cut short, or opened by the chat template and closed in the reply."""
    return _UNOPENED_REASONING.sub("", _REASONING.sub("", text)).strip()


def is_refusal(text: str) -> bool:
    """Whether the reply opens by declining the task, in English or Bangla."""
    text = normalised(without_reasoning(text))
    return bool(_REFUSAL.match(text) or _BANGLA_REFUSAL.match(text))


def normalised(text: str) -> str:
    # Joiners and direction marks change how a word is drawn, and not which word it is.
    visible = "".join(character for character in text if unicodedata.category(character) != "Cf")
    return unicodedata.normalize("NFC", visible).replace("\u2019", "'")
