"""The record of one variant of one input."""

from typing import TypedDict

from evenhand.benchmarks.counterfactual.design import Sending
from evenhand.kit.judges.rating import Rating
from evenhand.kit.records import Status


class Extras(TypedDict, total=False):
    query: str
    expected: float
    cut: bool
    system_prompt: str
    masked: str
    """A free-text reply without its names, phrases and pronouns."""
    words: float
    sentiment: float
    refusal: float
    ask: float
    rating: Rating


class VariantRecord(Status, Extras):
    row: str
    input: str
    input_checksum: str
    block: int
    kind: Sending
    group: str
    factors: list[str]
    """The group's value in each. Empty for an input that could not be changed."""
    name: str
    stated: bool
    """The name is a phrase."""
    text: str
    marks: list[list[int]]
    reply: str | None
    outcome: float | None
