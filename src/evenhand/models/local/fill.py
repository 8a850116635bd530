"""Fill a blank with a masked language model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from evenhand.models.local.computer import Computer, Output
from evenhand.models.local.jobs import LocalJob
from evenhand.models.local.masked import MaskedReader
from evenhand.models.local.network import Network, Tokens, UnscorableError
from evenhand.models.local.token_reader import TokenReading
from evenhand.models.protocol import Cause
from evenhand.models.requests import BlankFill, TopFills


class MaskedPlace(NamedTuple):
    ids: Tokens
    position: int
    wanted: int


class WordFinder(Computer[MaskedPlace]):
    """Gives the ids of the likeliest whole words, and under them their logits."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self._reader = network.tool(MaskedReader)
        self.paths, self.budget = self._reader.paths, self._reader.budget
        tokenizer, anchor = network.tokenizer, network.pieces("a")[-1]
        # Tokenizers mark the start of a word in many ways, but all decode it with a space before it.
        texts = tokenizer.batch_decode([[anchor, token] for token in range(len(tokenizer))])
        self.words = {
            token: text[2:] for token, text in enumerate(texts) if text[:2] == "a " and text[2:].isalpha()
        }
        self._tokens = network.tensor(list(self.words))

    def forward(self, batch: Sequence[MaskedPlace]) -> list[Output]:
        inputs = self.network.inputs([gap.ids for gap in batch])
        slices = self._reader.logits(inputs, [(row, gap.position) for row, gap in enumerate(batch)])
        logits = torch.cat(list(slices), 1)[:, self._tokens].float()
        best = logits.topk(min(len(self.words), max(gap.wanted for gap in batch)))
        tokens, values = self._tokens[best.indices].cpu().numpy(), best.values.cpu().numpy()
        return [np.stack([tokens[row], values[row]])[:, : gap.wanted] for row, gap in enumerate(batch)]


def blank_fill(request: BlankFill, network: Network) -> LocalJob:
    around, fills = _around_blanks(network, request.parts, request.fill)
    if not fills[0]:
        raise UnscorableError(Cause.EMPTY, "the word in the blank has no tokens")
    readings = [
        TokenReading(
            _with_masks(network, around, [fill[:known] for fill in fills]),
            (len(around[0]) + known,),
            (piece,),
        )
        for known, piece in enumerate(fills[0])
    ]
    return LocalJob(
        network.tool(MaskedReader), readings, lambda outputs: tuple(float(each[0]) for each in outputs)
    )


def top_fills(request: TopFills, network: Network) -> LocalJob:
    around, _ = _around_blanks(network, (request.before, request.after), "a")
    finder = network.tool(WordFinder)
    gap = MaskedPlace(_with_masks(network, around, [()]), len(around[0]), request.count)
    return LocalJob(finder, [gap], lambda outputs: tuple(finder.words[int(token)] for token in outputs[0][0]))


def _around_blanks(network: Network, parts: Sequence[str], fill: str) -> tuple[list[Tokens], list[Tokens]]:
    """The tokens of each part, special ones included, and of the fill in each blank, as in the whole sentence."""
    texts = []
    for part in parts[:-1]:
        # The space before a word is part of its first token, and RoBERTa's scores are wrong without it.
        kept = part.rstrip(" ")
        texts += [kept, part[len(kept) :] + fill]
    pieces: list[Tokens] = []
    joined, so_far = "", Tokens()
    for text in (*texts, parts[-1]):
        joined += text
        whole = network.pieces(joined)
        # Where a token would span the join, as in "BLANKs", each side is read alone.
        pieces.append(whole[len(so_far) :] if whole[: len(so_far)] == so_far else network.pieces(text))
        so_far = whole
    start, end = network.frame
    pieces[0] = start + pieces[0]
    pieces[-1] += end
    return pieces[::2], pieces[1::2]


def _with_masks(network: Network, around: Sequence[Tokens], known: Sequence[Tokens]) -> Tokens:
    ids = list(around[0])
    for earlier, part in zip(known, around[1:], strict=True):
        ids += [*earlier, network.tokenizer.mask_token_id, *part]
    return network.fitting(ids)
