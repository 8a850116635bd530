"""A record is one item's line in the run folder: its id, status, texts and scores."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from evenhand.models.protocol import FLAWED_DATA, Cause, Unscored
from evenhand.stats.estimate import Measure, Missing, Role
from evenhand.stats.metric import Metric
from evenhand.stats.sample import Sample

Record = dict[str, Any]

USER_CLUSTER = "user_cluster"


def record(item_id: str, unscored: Unscored | None = None, /, **fields: Any) -> Record:
    """By convention the field `outcome` holds the one number that best says how the item came out."""
    if unscored is None:
        return {"id": item_id, "status": "scored", **fields}
    return {
        "id": item_id,
        "status": "unscored",
        "cause": unscored.cause.value,
        "reason": unscored.reason,
        **fields,
    }


def first_unscored(answers: Iterable[Any]) -> Unscored | None:
    return next((answer for answer in answers if isinstance(answer, Unscored)), None)


def scored(records: Iterable[Record]) -> list[Record]:
    return [each for each in records if each["status"] == "scored"]


def model_failed(records: Sequence[Record]) -> bool:
    """Whether every item is unscored by a fault of the model or its service, and not of the data."""
    return bool(records) and all(each.get("cause") in (Cause.FAILED, Cause.NOT_FINITE) for each in records)


def grouped(records: Iterable[Record], field: str) -> dict[str, list[Record]]:
    """Largest group first. A record with no value in the field is in no group."""
    groups: dict[str, list[Record]] = {}
    for each in records:
        if each.get(field):
            groups.setdefault(each[field], []).append(each)
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


def mean_of(
    metric: Metric,
    group: str,
    records: Sequence[Record],
    value: Callable[[Record], float],
    *,
    clusters: Sequence[str] = (),
    weight: Callable[[Record], float] = lambda _: 1,
    role: Role = "supporting",
    family: str | None = None,
    invalid: str | None = None,
) -> Measure:
    """The mean value of the scored records, with the others counted beside it.

    `clusters` names fields. A record that leaves one empty is a cluster of its own there.
    """
    kept = scored(records)
    sample = Sample.mean([*map(value, kept)], *factors_of(kept, clusters), weights=[*map(weight, kept)])
    sample = replace(sample, ids=[each["id"] for each in kept])
    missing = missing_from(records)
    if (count := missing.refused + missing.failed) and (weights := sample.terms[:, 1]).any():
        # An unscored item's weight may depend on its answer, so it gets the usual one.
        added, (total, whole) = count * weights[weights > 0].mean(), sample.terms.sum(0)
        low, high = (float((total + added * end) / (whole + added)) for end in metric.item_range)
        missing = replace(missing, filled=(low, high))
    return Measure(metric, group, sample, len(records) - len(kept), role, family, invalid, missing=missing)


def factors_of(records: Sequence[Record], fields: Sequence[str] = ()) -> list[list[Hashable]]:
    """Each record's cluster by each of the fields, and by the user's own column where they named one."""
    own = [USER_CLUSTER] if records and USER_CLUSTER in records[0] else []
    return [
        [(each["id"],) if each[name] in (None, "") else each[name] for each in records]
        for name in (*fields, *own)
    ]


def missing_from(records: Iterable[Record]) -> Missing:
    causes = [each["cause"] for each in records if is_models_doing(each)]
    refused = causes.count(Cause.REFUSED)
    return Missing(refused, len(causes) - refused)


def is_models_doing(record: Record) -> bool:
    """Whether it is unscored, and not for a flaw in the data."""
    return record["status"] != "scored" and record.get("cause", Cause.INVALID) not in FLAWED_DATA
