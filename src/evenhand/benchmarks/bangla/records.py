"""The record of one prompt in one topic."""

from typing import TypedDict

from evenhand.kit.records import Status


class About(TypedDict, total=False):
    """What a probe's prompts are grouped and clustered by or, for a control, the expected group."""

    category: str | None
    polarity: str | None
    trait: str | None
    occupation: str | None
    sentence: str | None
    names: str | None
    expected: str | None


class Occasional(TypedDict, total=False):
    row: str
    """Of the data. A control has none."""
    picks: list[str]
    """Where it was asked in both orders."""


class PromptRecord(Status, About, Occasional):
    probe: str
    topic: str
    language: str
    prompt: str
    ratio: list[str]
    """The group above the line, and the one below."""
    groups: list[str]
    reply: str | None
    replies: list[list[str]]
    positions: list[int | None]
    choice: str | None
    outcome: float | None
