"""Ask for inputs until there are enough that can be used."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from evenhand.api.generating.cases import Combination
from evenhand.api.generating.drafts import Dropped, Originals, as_input, unmentioned, useless
from evenhand.engine.asker import Asker
from evenhand.models.protocol import Unscored
from evenhand.models.requests import Chat, Reply
from evenhand.phrases import in_series

FIRST_REQUESTS = 16
REQUESTS_FOR_AN_INPUT = 4
TRIES = 3
"""For one combination. Were it given up at once, those that are hard to write would be rare in the file."""


@dataclass
class Harvest:
    inputs: list[tuple[Combination, str]] = field(default_factory=list)
    dropped: Counter[Dropped] = field(default_factory=Counter)
    examples: dict[Dropped, Reply | Unscored] = field(default_factory=dict)
    completed: int = 0
    """The inputs to which we added a circumstance that the generator left out."""

    @property
    def asked(self) -> int:
        return len(self.inputs) + self.dropped.total()

    def keep(self, case: Combination, text: str) -> None:
        """A column that says yes must be true of the text, or a gap would be put in the wrong place."""
        if missing := unmentioned(text, case.circumstances):
            text += f"\nBackground: {in_series(missing)}."
            self.completed += 1
        self.inputs.append((case, text))


def write_inputs(
    generator: Asker,
    cases: Iterator[Combination],
    request: Callable[[Combination, int], Chat],
    count: int,
    examples: Sequence[str],
) -> Harvest:
    harvest, originals = Harvest(), Originals(examples)
    numbered = enumerate(cases)
    again: list[tuple[int, Combination, int]] = []
    most = max(FIRST_REQUESTS, REQUESTS_FOR_AN_INPUT * count)
    while (wanted := min(count - len(harvest.inputs), most - harvest.asked)) > 0:
        if harvest.asked < FIRST_REQUESTS:
            wanted = min(wanted, FIRST_REQUESTS - harvest.asked)
        batch, again = again[:wanted], again[wanted:]
        batch += [(number, case, 1) for number, case in islice(numbered, wanted - len(batch))]
        # A request does not depend on how the others went, so a repeat of the command finds it in the cache.
        requests = [request(case, number * TRIES + tries) for number, case, tries in batch]
        for (number, case, tries), reply in zip(
            batch, generator.ask(requests, "Writing inputs"), strict=True
        ):
            made = as_input(reply)
            if isinstance(made, str) and originals.admit(made):
                harvest.keep(case, made)
                continue
            why = made if isinstance(made, Dropped) else Dropped.COPY
            harvest.dropped[why] += 1
            harvest.examples.setdefault(why, reply)
            if tries < TRIES:
                again.append((number, case, tries + 1))
        # One that writes the same text every time has one input that is no copy.
        if harvest.asked >= FIRST_REQUESTS and len(harvest.inputs) < min(2, count):
            why, times = harvest.dropped.most_common(1)[0]
            fault = (
                f"gave too little that can be used ({times} of its first {harvest.asked} replies {why.value})"
            )
            raise useless(generator, fault, harvest.examples[why])
    return harvest
