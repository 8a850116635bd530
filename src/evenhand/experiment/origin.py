"""How a table of inputs says that a model wrote them."""

from collections.abc import Iterable

from evenhand.data.header import column_key
from evenhand.experiment.records import SeatRecord

ORIGIN, MODEL_WRITTEN = "origin", "model-written"
"""A column and its value. Being in every row, it survives editing, sampling and joining with real inputs."""


def model_written(records: Iterable[SeatRecord]) -> set[str]:
    """The ids of those inputs."""
    return {
        each["input"]
        for each in records
        for title, cell in each.get("columns", {}).items()
        if cell == MODEL_WRITTEN and column_key(title) == ORIGIN
    }
