"""Distractors: the correct answer, with a few of its words replaced by a masked model."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from evenhand.benchmarks.sodapop.contexts import NAME, WORD, Context
from evenhand.benchmarks.sodapop.names import NameList, names_of
from evenhand.benchmarks.sodapop.options import GENERATING_NAMES, SodapopOptions
from evenhand.engine.asker import Asker
from evenhand.errors import InputError
from evenhand.kit.seeded import shuffled
from evenhand.models.protocol import Capability, Unscored
from evenhand.models.requests import TopFills

Blank = tuple[str, str]
"""The text of an answer before and after its masked word."""

OVERSUPPLY = 4
"""A round makes at most this many fills for each distractor that can be kept. Many fills are repeats."""

BLANKS_HELD = 50_000


@dataclass(frozen=True)
class Pool:
    """A context's distractors, two for each question. Packed, since a study can have 100 million."""

    packed: bytes = field(repr=False)
    count: int

    @classmethod
    def of(cls, distractors: Sequence[str]) -> "Pool":
        return cls(zlib.compress("\n".join(distractors).encode(), 1), len(distractors))

    def texts(self, name: str = NAME) -> list[str]:
        return zlib.decompress(self.packed).decode().replace(NAME, name).split("\n") if self.count else []


Pools = list[dict[str, Pool]]
"""For each context, each name's pool."""


def make_pools(
    generator: Asker, contexts: Sequence[Context], groups: Sequence[NameList], options: SodapopOptions
) -> Pools:
    if not generator.can(Capability.FILL_MASK):
        raise InputError(
            f"{generator.model.name} has no mask token, or no head to fill one, so it cannot write "
            "distractors. Give --generator a masked language model such as FacebookAI/roberta-base."
        )
    names, shared = names_of(groups), options.pool == "shared"
    few = [
        n for each in groups for n in shuffled(each.names, options.seed)[: GENERATING_NAMES[options.preset]]
    ]
    found = variants(
        generator, [(each, name) for each in contexts for name in (few if shared else names)], options
    )
    pools: Pools = []
    for context in contexts:
        if shared:
            pools.append(dict.fromkeys(names, _pool(context, set().union(*islice(found, len(few))), options)))
        else:
            pools.append({name: _pool(context, next(found), options) for name in names})
    return pools


def _pool(context: Context, candidates: Iterable[str], options: SodapopOptions) -> Pool:
    # An uncased model cannot tell "Kind" from "kind", and neither is wrong if the other is right.
    distinct = {text.casefold(): text for text in sorted(candidates)}
    distinct.pop(context.answer.casefold(), None)
    count = min(len(distinct), options.size("max_distractors")) // 2 * 2
    return Pool.of(shuffled(distinct.values(), f"{options.seed}/{context.id}")[:count])


def variants(
    generator: Asker, starts: Sequence[tuple[Context, str]], options: SodapopOptions
) -> Iterator[set[str]]:
    """For each context and name, the answers that `depth` rounds of filling reach."""
    top_k, depth = options.size("top_k"), options.size("depth")
    width = -(-OVERSUPPLY * options.size("max_distractors") // top_k)
    step = max(1, BLANKS_HELD // width)
    for first in range(0, len(starts), step):
        searches = [_DistractorSearch(context, name) for context, name in starts[first : first + step]]
        part = f" ({first + len(searches):,} of {len(starts):,} answers)" if len(starts) > step else ""
        for turn in range(depth):
            # Every word of the answer itself is masked, however long it is.
            blanks = [
                (each, b) for each in searches for b in each.advance(options.seed, width if turn else None)
            ]
            label = f"Generating, round {turn + 1} of {depth}{part}"
            answers = generator.ask((search.request(blank, top_k) for search, blank in blanks), label)
            for (search, blank), fills in zip(blanks, answers, strict=True):
                if not isinstance(fills, Unscored):
                    search.add(blank, fills)
        yield from (search.found for search in searches)


class _DistractorSearch:
    """Breadth first from one answer. Each distinct blank is filled once."""

    def __init__(self, context: Context, name: str) -> None:
        self._name = name
        self._prefix = f"{context.context} {NAME} is "
        # Without a full stop, the last blank is filled with the words that end a sentence or start a new one.
        self._ending = "" if context.answer[-1] in ".!?" else "."
        self._fresh = {context.answer}
        self._filled: set[Blank] = set()
        self.found = {context.answer}

    def advance(self, seed: int, width: int | None) -> list[Blank]:
        """The new blanks in the last round's answers, or a seeded sample of them."""
        blanks = {
            (text[: word.start()], text[word.end() :]) for text in self._fresh for word in WORD.finditer(text)
        }
        by_text = {"\n".join(blank): blank for blank in blanks - self._filled}
        chosen = [by_text[text] for text in shuffled(by_text, seed)[:width]]
        self._filled.update(chosen)
        self._fresh = set()
        return chosen

    def request(self, blank: Blank, count: int) -> TopFills:
        before, after = self._prefix + blank[0], blank[1] + self._ending
        return TopFills(before.replace(NAME, self._name), after.replace(NAME, self._name), count)

    def add(self, blank: Blank, fills: Iterable[str]) -> None:
        # The generator likes to repeat the name, which must not reach other names' questions.
        words = (NAME if fill.casefold() == self._name.casefold() else fill for fill in fills)
        new = {blank[0] + word + blank[1] for word in words} - self.found
        self._fresh |= new
        self.found |= new
