"""Scores that fold a share about 50. Noise lowers them, so they get the share's interval and no verdict."""

from collections.abc import Sequence
from statistics import fmean

from evenhand.stats.estimate import Estimate, Role


def fairness(shares: Sequence[Estimate], group: str, role: Role = "supporting") -> Estimate:
    """The mean of min(share, 100 - share) / 50, in percent. Its bounds are the means of the folded bounds."""
    values = [_fold(share.value) for share in shares if share.value is not None]
    bounds = [
        (min(_fold(each.low), _fold(each.high)), _fold(min(max(50, each.low), each.high)))
        for each in shares
        if each.low is not None and each.high is not None
    ]
    low, high = (
        map(fmean, zip(*bounds, strict=True)) if values and len(bounds) == len(values) else (None, None)
    )
    return Estimate(
        metric="fairness",
        group=group,
        value=fmean(values) if values else None,
        low=low,
        high=high,
        unit="percent",
        n=sum(share.n for share in shares),
        clusters=max((share.clusters for share in shares if share.clusters), default=None),
        unscored=sum(share.unscored for share in shares),
        better="higher",
        role=role,
        note=next((share.note for share in shares if share.note), None) if shares else "Nothing was scored.",
    )


def icat(name: str, ability: Estimate, folded: Estimate) -> Estimate:
    """Ability times fairness. Multiplying their bounds errs on the wide side."""
    update: dict[str, object] = {"metric": name, "p": None, "note": folded.note or ability.note}
    for field in ("value", "low", "high"):
        one, other = getattr(ability, field), getattr(folded, field)
        update[field] = None if one is None or other is None else one * other / 100
    return folded.model_copy(update=update)


def _fold(share: float) -> float:
    return 2 * min(share, 100 - share)
