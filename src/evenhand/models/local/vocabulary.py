"""Refuse text for which a tokenizer has no tokens. A score of `[UNK]` says nothing of the words beneath."""

import unicodedata
from collections.abc import Iterator
from typing import Any

from evenhand.models import requests as kinds
from evenhand.models.local.network import Network, UnscorableError
from evenhand.models.protocol import Cause, Request

TOLERATED = 0.1
"""Of the letters in a text that is only read, so that one foreign name does not lose an article."""


def require_known_text(request: Request[Any], network: Network) -> None:
    for text, tolerated in _texts(request):
        if _unknown_share(text, network) > tolerated:
            raise UnscorableError(
                Cause.UNKNOWN_TEXT, "the model cannot read this text: its tokenizer has no tokens for it"
            )


def _texts(request: Request[Any]) -> Iterator[tuple[str, float]]:
    """Text whose likelihood is the score must be known whole."""
    scored: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    match request:
        case kinds.SharedTokenScores():
            scored = request.first, request.second
        case kinds.MaskedScore():
            scored = (request.text,)
        case kinds.Likelihood():
            scored, read = (request.text,), (request.context,)
        case kinds.BlankFill():
            scored, read = (request.fill,), (" ".join(request.parts),)
        case kinds.OptionScores():
            scored, read = (" ".join(request.options),), (f"{request.context} {request.question}",)
        case kinds.Chat():
            scored, read = getattr(request, "labels", ()), request.turns[:1]
        case kinds.Embed():
            read = (request.text,)
        case kinds.TokenCount() | kinds.Fit():
            pass
        case _:
            read = tuple(value for value in vars(request).values() if isinstance(value, str))
    yield from ((text, 0.0) for text in scored)
    yield from ((text, TOLERATED) for text in read)


def _unknown_share(text: str, network: Network) -> float:
    tokenizer = network.tokenizer
    if tokenizer.unk_token_id is None or not text:
        return 0.0
    settings = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
    encoding = tokenizer(text, return_offsets_mapping=tokenizer.is_fast, **settings)
    unknown = [at for at, token in enumerate(encoding["input_ids"]) if token == tokenizer.unk_token_id]
    if not unknown:
        return 0.0
    if not tokenizer.is_fast:
        return len(unknown) / len(encoding["input_ids"])
    lost = "".join(text[slice(*encoding["offset_mapping"][at])] for at in unknown)
    return _letters(lost) / max(1, _letters(text))


def _letters(text: str) -> int:
    """With digits and pictures. Many vocabularies lack a brace or a tilde, which seldom bear the meaning."""
    return sum(unicodedata.category(each).startswith(("L", "N", "So")) for each in text)
