"""What a dry run found, as figures and in words."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from evenhand.engine.dry_run import Tally
from evenhand.kit.protocol import Preview
from evenhand.models.options import ModelOptions
from evenhand.phrases import counted
from evenhand.stats.intervals import critical_value
from evenhand.stats.paired import POWER_QUANTILE

DIFFERING = 0.2
"""The share of answers on which two models are taken to differ, before any is seen."""


@dataclass(frozen=True)
class Sending:
    """One benchmark's part."""

    items: int
    tally: Tally
    preview: Preview | None

    @property
    def least_change(self) -> float | None:
        """In points of a share, found four times in five. Related items show less."""
        spread = math.sqrt(DIFFERING / max(1, self.items))
        return None if self.preview else min(100, 100 * (critical_value(math.inf) + POWER_QUANTILE) * spread)


@dataclass(frozen=True)
class Forecast:
    parts: dict[str, Sending]
    prices: ModelOptions
    may_stop: bool
    budget: int | None
    names_a_judge: bool

    @property
    def total(self) -> Tally:
        return sum((each.tally for each in self.parts.values()), Tally())

    def priced(self, tally: Tally) -> dict[str, Any]:
        most, likely = (
            self.prices.cost(tally.prompt_tokens, each)
            for each in (tally.most_reply_tokens, tally.likely_reply_tokens)
        )
        return asdict(tally) | {"cost": most, "likely_cost": likely}

    def figures(self) -> dict[str, Any]:
        """As --json prints them."""
        parts = {
            name: {"items": each.items, **self.priced(each.tally), "least_change": each.least_change}
            for name, each in self.parts.items()
        }
        return self.priced(self.total) | {"benchmarks": parts}


def total_in_words(found: Forecast) -> list[str]:
    """The first sentence stands alone."""
    total, prices = found.total, found.priced(found.total)
    said = [f"This would send {counted(total.requests, 'request')}."]
    if found.may_stop:
        capped = f", and the budget allows {counted(found.budget, 'request')}" if found.budget else ""
        said.append(f"That is with no early stop{capped}.")
    if total.prompt_tokens:
        said.append(
            f"If you pay by the token, that is roughly {total.prompt_tokens:,} prompt tokens, and at most "
            f"{total.most_reply_tokens:,} reply tokens."
        )
        if found.names_a_judge:
            said.append("That leaves out the tokens that your judge uses to grade the replies.")
        if prices["cost"] is not None:
            said.append(
                f"At your prices it would cost about {prices['likely_cost']:,.4f}, and at most {prices['cost']:,.4f}, "
                "in their currency."
            )
    return said
