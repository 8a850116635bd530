"""The gap that a search sets out to close."""

from dataclasses import dataclass

import numpy as np

from evenhand.api.fixing.bench import HeldKey
from evenhand.api.fixing.result import GapSize
from evenhand.experiment.analysis.assessment import Assessment
from evenhand.experiment.analysis.held import Held
from evenhand.experiment.analysis.rulings import Ruling
from evenhand.experiment.brief.claims import leading
from evenhand.stats.sample import Numbers


@dataclass(frozen=True)
class Target:
    ruling: Ruling

    @property
    def key(self) -> HeldKey:
        return self.ruling.varied, self.ruling.outcome, self.ruling.metric

    @property
    def by_input(self) -> bool:
        return self.ruling.kind == "cancelling" or self.ruling.where is not None

    def sides(self, held: Held) -> tuple[Numbers, Numbers]:
        """The weights that give the level of those behind, and of those ahead."""
        groups = {each.label: each for each in held.quantity.answers.groups}
        behind, ahead = (groups[each] if each else None for each in (self.ruling.behind, self.ruling.ahead))
        return held.levels.shares(behind, ahead), held.levels.shares(ahead, behind)

    def size(self, held: Held) -> GapSize:
        behind, ahead = (held.levels.means @ each for each in self.sides(held))
        gaps, ruling = held.sign * (ahead - behind), self.ruling
        return GapSize(
            behind=ruling.behind,
            ahead=ruling.ahead,
            outcome=ruling.outcome or None,
            metric=ruling.metric,
            behind_level=behind.mean(),
            ahead_level=ahead.mean(),
            value=(np.abs(gaps) if self.by_input else gaps).mean(),
            by_input=self.by_input,
            inputs=len(gaps),
        )


def target_in(claims: Assessment | None) -> Target | None:
    """A gap that is shown to be beyond its limit. Or one that is real, and beyond it by its estimate."""
    if claims is None or claims.objection:
        return None
    rulings = [*claims.rulings, *claims.of_slices]
    worse = [each for each in rulings if each.standing == "worse"]
    likely = [each for each in rulings if each.standing != "pass" and each.is_real and each.size > each.limit]
    return Target(leading(worse or likely)[0]) if worse or likely else None
