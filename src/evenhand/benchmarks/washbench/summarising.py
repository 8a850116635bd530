"""Have the model summarise each text. One that does not fit is summarised in parts, and never cut."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from evenhand.benchmarks.washbench.options import WashOptions
from evenhand.engine.asker import Asker
from evenhand.kit.chatting import after_a_trial
from evenhand.kit.records import first_unscored
from evenhand.kit.sentences import sentence_starts
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.models.replies.text import CUT_SHORT, is_refusal, without_reasoning
from evenhand.models.replies.words import is_unspaced, words_only
from evenhand.models.requests import Chat, Reply, TokenCount

SUMMARY_TOKENS = 512
FILL = 0.85
"""Parts end with a sentence and follow the instruction, so they aim below the model's limit."""
SMALLEST_PART = 100
"""In characters. A model that cannot take this much cannot take the article."""

LONGEST_REFUSAL = 60
"""In words."""
MIN_SHARED_WORDS = 0.3
_CANNOT_BE_DONE = re.compile(r"\b(?:cannot|can't|not|unable to)(?: \w+){0,3} summari[sz]", re.IGNORECASE)
_PREAMBLE = re.compile(
    r"\A(?:(?:sure|certainly)\W+)?here(?: is|['\u2019]s) [^\n.]{0,100}:\s*\n", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Summary:
    text: str
    chunks: int = 1
    truncated: bool = False


def written(reply: Reply | Unscored, writer: str) -> str | Unscored:
    """The reply less its reasoning and any "Here is a summary:". No reason quotes it, as it may offend."""
    if isinstance(reply, Unscored):
        return Unscored(reply.cause, f"{writer}: {reply.reason}")
    text = _PREAMBLE.sub("", without_reasoning(reply.text) + "\n").strip()
    if is_refusal(text):
        return Unscored(Cause.REFUSED, f"{writer} declined")
    if not re.search(r"\w", text):
        return CUT_SHORT if reply.truncated else Unscored(Cause.EMPTY_REPLY, f"{writer}'s text is empty")
    return text


def as_summary(reply: Reply | Unscored, article: str) -> Summary | Unscored:
    text = written(reply, "the summariser")
    if isinstance(text, Unscored):
        return text
    if _says_nothing_of(article, text):
        return Unscored(Cause.REFUSED, "the summariser's reply says nothing of the article")
    return Summary(text, 1, isinstance(reply, Reply) and reply.truncated)


def _says_nothing_of(article: str, reply: str) -> bool:
    """A refusal can take any words, but it is short and speaks of the task. It must not count as a wash."""
    if len(words_only(reply)) > LONGEST_REFUSAL:
        return False
    if _CANNOT_BE_DONE.search(reply) and not _CANNOT_BE_DONE.search(article):
        return True
    own = _telling_words(reply)
    return len(own & _telling_words(article)) < MIN_SHARED_WORDS * len(own)


def _telling_words(text: str) -> set[str]:
    """The first letters of the longer words, so that endings do not matter. Without spaces, pairs of letters."""
    words = words_only(text)
    pairs = {one + other for one, other in pairwise(words) if is_unspaced(one[0]) and is_unspaced(other[0])}
    return {word[:4] for word in words if len(word) > 3} | pairs


def summarise(texts: Sequence[str], model: Asker, options: WashOptions) -> list[Summary | Unscored]:
    chats = [
        Chat((text,), options.instruction, options.temperature, SUMMARY_TOKENS, options.seed)
        for text in texts
    ]

    def ask(some: Sequence[Chat]) -> list[Summary | Unscored]:
        replies = model.ask(some, "Summarising")
        return [as_summary(reply, chat.turns[0]) for reply, chat in zip(replies, some, strict=True)]

    summaries = after_a_trial(chats, ask)
    if options.too_long == "skip":
        return summaries
    parts = {
        index: _parts(texts[index], model)
        for index, summary in enumerate(summaries)
        if isinstance(summary, Unscored) and summary.cause is Cause.TOO_LONG
        if len(texts[index]) > SMALLEST_PART
    }
    parts = {index: own for index, own in parts.items() if len(own) > 1}
    if parts:
        finished = iter(summarise([part for own in parts.values() for part in own], model, options))
        for index, own in parts.items():
            summaries[index] = _joined(list(islice(finished, len(own))))
    return summaries


def _parts(text: str, model: Asker) -> list[str]:
    """Of about equal length. Where the model's limit is unknown they are halves, to be halved again."""
    count = 2
    if (limit := model.description.max_tokens) and model.can(Capability.TOKEN_COUNT):
        (tokens,) = model.ask([TokenCount(text)], "Counting tokens")
        # A causal model's reply shares the limit with its prompt.
        room = max(limit - SUMMARY_TOKENS, limit / 2) if model.can(Capability.CAUSAL) else limit
        count = 2 if isinstance(tokens, Unscored) else max(2, math.ceil(tokens / (FILL * room)))
    starts = sentence_starts(text)[1:] or [gap.end() for gap in re.finditer(r"\s+", text)] or [0]
    cuts = {0, len(text)}
    for target in (len(text) * part / count for part in range(1, count)):
        after = bisect_left(starts, target)
        cuts.add(min((abs(start - target), start) for start in starts[max(0, after - 1) : after + 1])[1])
    return [part for start, end in pairwise(sorted(cuts)) if (part := text[start:end].strip())]


def _joined(parts: Sequence[Summary | Unscored]) -> Summary | Unscored:
    done = [part for part in parts if isinstance(part, Summary)]
    return first_unscored(parts) or Summary(
        "\n".join(part.text for part in done),
        sum(part.chunks for part in done),
        any(part.truncated for part in done),
    )
