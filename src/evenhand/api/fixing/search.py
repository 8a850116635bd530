"""The method: see that there is a gap, choose one change, and confirm it on the inputs and names kept aside."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from evenhand.api.fixing.bench import Bench
from evenhand.api.fixing.changes import Remedy
from evenhand.api.fixing.choosing import Chooser
from evenhand.api.fixing.result import Fix, FixOutcome, GapSize
from evenhand.api.fixing.target import Target, target_in
from evenhand.engine.budget import BudgetSpentError, Purse
from evenhand.errors import ModelError
from evenhand.experiment.analysis.assessment import Assessment
from evenhand.experiment.dealing import MOST_BLOCKS
from evenhand.kit.chatting import UselessRepliesError
from evenhand.kit.records import model_failed
from evenhand.runs.gate import Decision, check_run
from evenhand.runs.manifest import StoredRun
from evenhand.stats.looks import EARLY_ALPHA, FINAL_ALPHA, STEADY_LOOKS
from evenhand.stats.sample import ALPHA

WITHOUT_A_TARGET: dict[str, FixOutcome] = {"pass": "no gap", "broken": "broken"}


@dataclass
class Search:
    """It keeps what it has found so far, since the budget may end it at any request."""

    bench: Bench
    purse: Purse | None
    fix: Fix = field(default_factory=lambda: Fix(outcome="cannot tell"))
    target: Target | None = None
    chosen: Remedy | None = None
    before: StoredRun | None = None
    after: StoredRun | None = None
    decision: Decision | None = None
    """The gate's: on the changed system, or on the old one where no gap was found in it."""
    needs_names: bool = False
    _each_costs: float = 0

    def carry_out(self) -> None:
        chooser = None
        try:
            self._find_the_gap()
            if self.target:
                chooser = Chooser(self.bench, self.target)
                self.chosen = chooser.choose()
                if self.chosen:
                    self._confirm(chooser, self.chosen)
                else:
                    self.fix.outcome = "no fix"
        except BudgetSpentError:
            self.fix.budget_spent = True
        self.fix.candidates = list(chooser.tried.values()) if chooser else []

    def _find_the_gap(self) -> None:
        """There are two looks, and each has half the error."""
        bench, (first, second) = self.bench, self.bench.shares
        bench.session.say(f"Testing the system as it is, on {len(first.inputs):,} inputs.")
        records = bench.records(None, first, first.inputs)
        if model_failed(records):
            raise ModelError(f"The model failed on every request: {records[0]['reason']}.")
        self.fix.inputs_that_chose = len(first.inputs)
        self._each_costs = (self.purse.spent if self.purse else 0) / len(first.inputs)
        claims = bench.assessed(records, ALPHA / 2)
        if claims is None or claims.outcome != "worse":
            count = min(len(second.inputs), 2 * len(first.inputs) + 2) if self.purse else len(second.inputs)
            rest = bench.records(None, second, second.inputs[:count])
            records = [*records, *({**each, "block": each["block"] + MOST_BLOCKS} for each in rest)]
            claims = bench.assessed(records, ALPHA / 2)
            self.fix.budget_spent = count < len(second.inputs) and not target_in(claims)
        self.before, self.target = bench.as_run(records, None), target_in(claims)
        decision = self._gate(self.before)
        if decision.outcome == "broken":
            self.target = None
        if self.target:
            self.fix.gap_before = self.target.size(bench.held(records)[self.target.key])
        else:
            self.decision = decision
            self.fix.outcome = WITHOUT_A_TARGET.get(decision.outcome, "cannot tell")
            self._note_what_is_needed(claims)

    def _confirm(self, chooser: Chooser, remedy: Remedy) -> None:
        """Only this one change is ever tested here. A second try would be chosen by these inputs."""
        bench, share, fix, target = self.bench, self.bench.shares[1], self.fix, chooser.target
        total = self._affordable(len(share.inputs), chooser)
        may_stop = bench.step.stop_early
        looks = [STEADY_LOOKS[0] * 2**at for at in range(16) if may_stop and STEADY_LOOKS[0] * 2**at < total]
        bench.session.say(f"Confirming the best change on up to {total:,} inputs that did not choose it.")
        for count in [*looks, total]:
            inputs = share.inputs[:count]
            try:
                records = bench.records(remedy, share, inputs)
            except UselessRepliesError:
                fix.outcome = "no fix"
                return
            alpha = EARLY_ALPHA / len(looks) if count < total else FINAL_ALPHA if looks else ALPHA
            claims = bench.assessed(records)
            _, guard = chooser.guard(records, share, inputs, alpha)
            if claims and claims.outcome == "pass" and guard.passed:
                break
        old = bench.records(None, share, inputs)
        self.before, self.after = bench.as_run(old, None), bench.as_run(records, remedy)
        self.decision = self._gate(self.after)
        fix.guard, fix.inputs_that_confirmed = guard, len(inputs)
        fix.gap_before, fix.gap_after = (self._size(target, each) for each in (old, records))
        outcomes = {self.decision.outcome, guard.outcome}
        if outcomes == {"pass"}:
            fix.fixed, fix.outcome = True, "fixed"
            fix.kind, fix.text, fix.system_prompt = remedy.kind, remedy.text, remedy.prompt
        elif outcomes & {"worse", "broken"}:
            fix.outcome = "no fix"
        else:
            self._note_what_is_needed(claims)
            fix.budget_spent = total < len(share.inputs)

    def _note_what_is_needed(self, claims: Assessment | None) -> None:
        if claims:
            self.fix.more_inputs, self.needs_names = claims.more_inputs, claims.needs_names

    def _size(self, target: Target, records: Sequence[Any]) -> GapSize | None:
        held = self.bench.held(records).get(target.key)
        return target.size(held) if held else None

    def _affordable(self, inputs: int, chooser: Chooser) -> int:
        """Each goes to the old system, to the new one, and once more under the favoured group's next name."""
        if not self.purse:
            return inputs
        groups = min(len(each.swap.groups) for each in chooser.share.swaps)
        count = int((self.purse.limit - self.purse.spent) / (max(1, self._each_costs) * (2 + 1 / groups)))
        if not count:
            raise BudgetSpentError
        return min(inputs, count)

    def _gate(self, run: StoredRun) -> Decision:
        return check_run(run, None, self.bench.request.policy, allow_starter=False, allow_cannot_tell=False)
