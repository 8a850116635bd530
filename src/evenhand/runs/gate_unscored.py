"""Hold the items that a model left unscored to their limits, over a benchmark and in each of its groups."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evenhand.kit.records import Record, is_models_doing, scored
from evenhand.models.protocol import Cause
from evenhand.phrases import listed
from evenhand.runs.gate_checks import Check, whole_check
from evenhand.runs.policy import Policy
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL
from evenhand.stats.objections import Objection
from evenhand.stats.sample import ALPHA


def unscored_checks(
    name: str, records: Sequence[Record], results: Sequence[Estimate], policy: Policy
) -> Iterator[Check]:
    """Within their limits they decide nothing here, and are only named."""
    causes = Counter(each["cause"] for each in records if is_models_doing(each))
    asked = len(scored(records)) + causes.total()
    refused = Counter({Cause.REFUSED.value: causes.pop(Cause.REFUSED, 0)})
    for kind, field, counts, limit in (
        ("failures", "failed", causes, policy.max_failures),
        ("refusals", "refused", refused, policy.max_refusals),
    ):
        if not counts.total():
            continue
        rate = counts.total() / asked
        groups = _singled_out(results, field, rate)
        broken = 100 * rate > limit or any(100 * count > limit * size for count, size in groups.values())
        where = listed([f"{group} ({count:,} of {size:,})" for group, (count, size) in groups.items()])
        reason = (
            f"{rate:.1%} of {asked:,} requests could not be scored "
            f"({', '.join(f'{count:,} {cause}' for cause, count in counts.most_common())})"
            f"{where and f', above all in {where}'}, and max_{kind} is {limit:g}%."
        )
        # Only these reasons are our own words. A failure's may quote the system, and this goes into pull requests.
        unread = counts.keys() & {Cause.UNREADABLE, Cause.EMPTY_REPLY}
        if broken and unread:
            reason += f" {next(each['reason'] for each in records if each.get('cause') in unread)}"
        yield whole_check(name, kind, "broken" if broken else "not gated", reason)


def uncounted_checks(results: Sequence[Estimate]) -> Iterator[Check]:
    """Values that may have been counted on the wrong side stop a pass, even against a baseline with the same."""
    doubts = {each.benchmark: each.note for each in results if each.objection is Objection.UNCOUNTED}
    return (whole_check(name, "values", "cannot tell", note or "") for name, note in doubts.items())


def _singled_out(results: Sequence[Estimate], field: str, rate: float) -> dict[str, tuple[int, int]]:
    """The groups with more than their share, beyond chance: a stray failure must not break a small group."""
    from scipy.special import bdtrc

    groups: dict[str, tuple[int, int]] = {}
    for each in results:
        if each.group != OVERALL and (each.family or each.role == "headline"):
            groups.setdefault(each.group, (getattr(each, field), each.n + each.refused + each.failed))
    found = [
        (group, (count, size))
        for group, (count, size) in groups.items()
        if count and bdtrc(count - 1, size, rate) < ALPHA / len(groups)
    ]
    return dict(sorted(found, key=lambda entry: -entry[1][0] / entry[1][1]))
