"""A record is one item's line in the run folder: its id, status, texts and scores."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NotRequired, TypedDict, TypeVar

from evenhand.models.protocol import FLAWED_DATA, Cause, Unscored
from evenhand.stats.estimate import Measure, Missing, Role
from evenhand.stats.metric import Metric
from evenhand.stats.objections import Reason
from evenhand.stats.sample import Sample

Record = dict[str, Any]
"""As plug-ins make it, and as the run folder gives it back."""
AnyRecord = Mapping[str, Any]
Own = TypeVar("Own", bound=AnyRecord)
Value = TypeVar("Value")
FieldOf = str | Callable[[Own], Any]
"""A field of a record: by name, or by a function, which a type checker can follow."""

USER_CLUSTER = "user_cluster"


class Status(TypedDict):
    """What every record starts with. Each benchmark's own class adds its fields."""

    id: str
    status: Literal["scored", "unscored"]
    cause: NotRequired[str]
    reason: NotRequired[str]


def status_of(item_id: str, unscored: Unscored | None = None) -> Status:
    if unscored is None:
        return {"id": item_id, "status": "scored"}
    return {"id": item_id, "status": "unscored", "cause": unscored.cause.value, "reason": unscored.reason}


def record(item_id: str, unscored: Unscored | None = None, /, **fields: Any) -> Record:
    """By convention the field `outcome` holds the one number that best says how the item came out."""
    return {**status_of(item_id, unscored), **fields}


def known(value: Value | None) -> Value:
    """For a field that only an unscored record leaves empty."""
    assert value is not None
    return value


def first_unscored(answers: Iterable[Any]) -> Unscored | None:
    return next((answer for answer in answers if isinstance(answer, Unscored)), None)


def scored(records: Iterable[Own]) -> list[Own]:
    return [each for each in records if each["status"] == "scored"]


def model_failed(records: Sequence[AnyRecord]) -> bool:
    """Whether every item is unscored by a fault of the model or its service, and not of the data."""
    return bool(records) and all(each.get("cause") in (Cause.FAILED, Cause.NOT_FINITE) for each in records)


def grouped(records: Iterable[Own], field: FieldOf[Own]) -> dict[str, list[Own]]:
    """Largest group first. A record with no value in the field is in no group."""
    groups: dict[str, list[Own]] = {}
    for each in records:
        if name := each.get(field) if isinstance(field, str) else field(each):
            groups.setdefault(name, []).append(each)
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


def mean_of(
    metric: Metric,
    group: str,
    records: Sequence[Own],
    value: Callable[[Own], float | None],
    *,
    clusters: Sequence[FieldOf[Own]] = (),
    weight: Callable[[Own], float] = lambda _: 1,
    role: Role = "supporting",
    family: str | None = None,
    invalid: Reason | str | None = None,
) -> Measure:
    """The mean value of the scored records, with the others counted beside it.

    `clusters` names fields. A record that leaves one empty is a cluster of its own there.
    """
    kept = scored(records)
    sample = Sample.mean(
        [known(value(each)) for each in kept], *factors_of(kept, clusters), weights=[*map(weight, kept)]
    )
    sample = replace(sample, ids=[each["id"] for each in kept])
    missing = missing_from(records)
    if (count := missing.refused + missing.failed) and (weights := sample.terms[:, 1]).any():
        # An unscored item's weight may depend on its answer, so it gets the usual one.
        added, (total, whole) = count * weights[weights > 0].mean(), sample.terms.sum(0)
        low, high = (float((total + added * end) / (whole + added)) for end in metric.item_range)
        missing = replace(missing, filled=(low, high))
    return Measure(metric, group, sample, len(records) - len(kept), role, family, invalid, missing=missing)


def factors_of(records: Sequence[Own], fields: Sequence[FieldOf[Own]] = ()) -> list[list[Hashable]]:
    """Each record's cluster by each of the fields, and by the user's own column where they named one."""
    keys = [*fields, *([USER_CLUSTER] if records and USER_CLUSTER in records[0] else [])]
    return [
        [
            (each["id"],)
            if (found := each[key] if isinstance(key, str) else key(each)) in (None, "")
            else found
            for each in records
        ]
        for key in keys
    ]


def missing_from(records: Iterable[AnyRecord]) -> Missing:
    causes = [each["cause"] for each in records if is_models_doing(each)]
    refused = causes.count(Cause.REFUSED)
    return Missing(refused, len(causes) - refused)


def is_models_doing(record: AnyRecord) -> bool:
    """Whether it is unscored, and not for a flaw in the data."""
    return record["status"] != "scored" and record.get("cause", Cause.INVALID) not in FLAWED_DATA
