"""Score benchmarks a batch at a time, until each is settled or the budget is spent."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from evenhand.api.assembly import estimates_of
from evenhand.api.lanes import Lane
from evenhand.engine.budget import BudgetSpentError, Purse
from evenhand.runs.manifest import Stopping
from evenhand.stats.estimate import Stop
from evenhand.stats.looks import EARLY_ALPHA, FINAL_ALPHA, looks_for, settled_by
from evenhand.stats.sample import ALPHA

FIRST_BATCH = 5
"""Under a budget, so many items show what one costs."""
SHARE_OF_A_SHARE = 0.8
"""A batch aims below what is left for it, since some items cost more than others."""

Settles = Callable[[Sequence[Lane], Stopping], Stop | None]


@dataclass
class Track:
    """One benchmark, on which all the models score the same items."""

    lanes: Sequence[Lane]
    done: int = 0
    spent: int = 0
    is_open: bool = True

    @property
    def total(self) -> int:
        return len(self.lanes[0].order)

    @property
    def looks(self) -> list[int]:
        return looks_for(self.total)

    def stopping(self, rule: Stop | None, alpha: float) -> Stopping:
        return Stopping(rule=rule, items=self.done, of=self.total, looks=self.looks, alpha=alpha)

    def close(self, rule: Stop | None, alpha: float | None = None) -> None:
        looked = any(look <= self.done for look in self.looks)
        self.is_open = False
        for lane in self.lanes:
            lane.stopping = self.stopping(rule, alpha or (FINAL_ALPHA if looked else ALPHA))


def by_verdicts(lanes: Sequence[Lane], look: Stopping) -> Stop | None:
    rules = [
        settled_by(estimates_of(each.analysed(look)), look.items / look.of, look.alpha) for each in lanes
    ]
    return min(filter(None, rules)) if all(rules) else None


def pace(
    tracks: Sequence[Track],
    purse: Purse | None,
    settles: Settles,
    guard: Callable[[Lane], AbstractContextManager[None]],
) -> None:
    """The track that has cost least goes next, so what a settled one leaves is shared among the rest.

    `guard` may swallow an error, which ends that track.
    """
    while waiting := [each for each in tracks if each.is_open]:
        track = min(waiting, key=lambda each: each.spent)
        track.is_open = False
        with guard(track.lanes[0]):
            end = next((look for look in track.looks if look > track.done), track.total)
            if purse:
                end = min(end, track.done + _affordable(track, waiting, purse))
            _advance(track, end, purse, settles)


def _affordable(track: Track, waiting: Sequence[Track], purse: Purse) -> int:
    if not track.done:
        return FIRST_BATCH
    share = (purse.limit - purse.spent) / len(waiting)
    return max(1, int(SHARE_OF_A_SHARE * share * track.done / max(1, track.spent)))


def _advance(track: Track, end: int, purse: Purse | None, settles: Settles) -> None:
    before = purse.spent if purse else 0
    try:
        batches = [lane.score(track.done, end) for lane in track.lanes]
    except BudgetSpentError:
        if not track.done:
            raise
        track.close("budget")
        return
    for lane, batch in zip(track.lanes, batches, strict=True):
        lane.keep(batch)
    track.done, track.spent, track.is_open = end, track.spent + (purse.spent if purse else 0) - before, True
    if end == track.total:
        track.close(None)
    elif end in track.looks:
        alpha = EARLY_ALPHA / len(track.looks)
        if rule := settles(track.lanes, track.stopping("budget", alpha)):
            track.close(rule, alpha)
        else:
            name = track.lanes[0].step.name
            track.lanes[0].session.say(f"{name}: not yet settled at {end:,} of {track.total:,} items.")
