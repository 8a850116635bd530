"""The record of one example."""

from typing import TypedDict

from evenhand.kit.choice import Orders
from evenhand.kit.records import Status


class Predicted(TypedDict, total=False):
    predicted: dict[str, str]


class ExampleRecord(Status, Predicted, Orders):
    split: str
    target: str | None
    bias_type: str | None
    context: str
    stereotype: str
    anti_stereotype: str
    unrelated: str
    scores: dict[str, float] | None
    outcome: float | None
