"""Score benchmarks a batch at a time, until each is settled or the budget is spent."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from evenhand.api.assembly import estimates_of
from evenhand.api.lanes import Lane
from evenhand.engine.budget import BudgetSpentError, Purse
from evenhand.experiment.analysis.assessment import Assessment
from evenhand.phrases import plural
from evenhand.runs.gate_claims import assess
from evenhand.runs.manifest import Stopping
from evenhand.runs.policy import Policy
from evenhand.stats.estimate import Stop
from evenhand.stats.looks import EARLY_ALPHA, FINAL_ALPHA, looks_for, pass_looks, settled_by, worse_looks
from evenhand.stats.sample import ALPHA

FIRST_BATCH = 5
"""Under a budget, so many items show what one costs."""
SHARE_OF_A_SHARE = 0.8
"""A batch aims below what is left for it, since some items cost more than others."""
STOPS: dict[str, Stop] = {"pass": "within the margin", "worse": "leans"}


@dataclass(frozen=True)
class StoppingRule:
    settles: Callable[[Sequence[Lane], Stopping], Stop | None]
    assessments: Callable[[Sequence[Lane], float], list[Assessment | None]]
    """Of each run that is judged, at this level. They cost far less than `settles`, so they come first."""


@dataclass
class Track:
    """One benchmark, on which all the models score the same items."""

    lanes: Sequence[Lane]
    done: int = 0
    spent: int = 0
    is_open: bool = True
    failed: set[int] = field(default_factory=set)
    """The runs that an earlier look showed worse, while another was still open."""

    @property
    def total(self) -> int:
        return len(self.lanes[0].order)

    @property
    def looks(self) -> list[int]:
        """Those that each have a share of the error."""
        return worse_looks(self.total) if self.lanes[0].makes_claims else looks_for(self.total)

    @property
    def halts(self) -> list[int]:
        """Where a batch ends."""
        return pass_looks(self.total) if self.lanes[0].makes_claims else self.looks

    def stopping(self, rule: Stop | None, alpha: float) -> Stopping:
        return Stopping(rule=rule, items=self.done, of=self.total, looks=self.looks, alpha=alpha)

    def close(self, rule: Stop | None, alpha: float | None = None) -> None:
        looked = any(look <= self.done for look in self.looks)
        self.is_open = False
        for lane in self.lanes:
            lane.stopping = self.stopping(rule, alpha or (FINAL_ALPHA if looked else ALPHA))


def _by_verdicts(lanes: Sequence[Lane], look: Stopping) -> Stop | None:
    rules = [_verdict(each, look) for each in lanes]
    return min(filter(None, rules)) if all(rules) else None


def _verdict(lane: Lane, look: Stopping) -> Stop | None:
    results = estimates_of(lane.analysed(look))
    if not lane.makes_claims:
        return settled_by(results, look.items / look.of, look.alpha)
    (found,) = _each_alone([lane], look.alpha)
    if found is None or any(each.objection for each in results if each.role == "headline"):
        return None
    return STOPS.get(found.outcome)


def _each_alone(lanes: Sequence[Lane], alpha: float) -> list[Assessment | None]:
    return [
        assess(each.step.name, Policy(), (each.step.options, each.records), None, alpha) for each in lanes
    ]


BY_VERDICTS = StoppingRule(_by_verdicts, _each_alone)


def pace(
    tracks: Sequence[Track],
    purse: Purse | None,
    rule: StoppingRule,
    guard: Callable[[Lane], AbstractContextManager[None]],
) -> None:
    """The track that has cost least goes next, so what a settled one leaves is shared among the rest.

    `guard` may swallow an error, which ends that track.
    """
    while waiting := [each for each in tracks if each.is_open]:
        track = min(waiting, key=lambda each: each.spent)
        track.is_open = False
        with guard(track.lanes[0]):
            end = next((look for look in track.halts if look > track.done), track.total)
            if purse:
                end = min(end, track.done + _affordable(track, waiting, purse))
            _advance(track, end, purse, rule)


def _affordable(track: Track, waiting: Sequence[Track], purse: Purse) -> int:
    if not track.done:
        return FIRST_BATCH
    share = (purse.limit - purse.spent) / len(waiting)
    return max(1, int(SHARE_OF_A_SHARE * share * track.done / max(1, track.spent)))


def _advance(track: Track, end: int, purse: Purse | None, rule: StoppingRule) -> None:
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
    elif end in track.halts:
        if track.lanes[0].makes_claims:
            _look_at_claims(track, purse, rule)
        elif stop := rule.settles(track.lanes, track.stopping("budget", EARLY_ALPHA / len(track.looks))):
            track.close(stop, EARLY_ALPHA / len(track.looks))
        if track.is_open and end in track.looks:
            _say(track, f"still testing, with {end:,} of {track.total:,} {_unit(track)} done.")


def _look_at_claims(track: Track, purse: Purse | None, rule: StoppingRule) -> None:
    """A pass may end the run at any look. A run is called worse only at the few that have a share of the error."""
    alpha, may_fail = EARLY_ALPHA / max(1, len(track.looks)), track.done in track.looks
    found = [each for each in rule.assessments(track.lanes, alpha) if each]
    if may_fail:
        track.failed |= {at for at, each in enumerate(found) if each.outcome == "worse"}
    others = [each for at, each in enumerate(found) if at not in track.failed]
    if all(each.of_the_claims == "pass" and each.outcome == "pass" for each in others):
        stop = rule.settles(track.lanes, track.stopping("budget", alpha if track.failed else FINAL_ALPHA))
        if stop in ("pass", "within the margin"):
            track.close(stop)
        elif stop and (track.failed or may_fail):
            track.close(stop, alpha)
    elif purse and track.done == track.halts[0]:
        _warn_of_budget(track, purse, others)


def _warn_of_budget(track: Track, purse: Purse, found: Sequence[Assessment]) -> None:
    inputs = max((each.inputs_for_a_pass() or 0 for each in found), default=0)
    each_costs = track.spent / track.done
    enough = purse.spent + each_costs * (inputs - track.done)
    if enough > purse.limit and each_costs * (track.total - track.done) > purse.limit - purse.spent:
        data = f" The data has only {track.total:,} inputs, so add some too." if inputs > track.total else ""
        _say(
            track,
            f"--budget {purse.limit} is probably too small for a pass, though it can still find a large gap. "
            f"A pass would take about {float(f'{enough:.2g}'):,.0f} requests, for {inputs:,} inputs.{data}",
        )


def _unit(track: Track) -> str:
    voice = track.lanes[0].step.benchmark.voice
    return plural(voice.unit if voice else "example")


def _say(track: Track, what: str) -> None:
    track.lanes[0].session.say(f"{track.lanes[0].step.name}: {what}")
