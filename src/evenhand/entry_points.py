"""Find what installed packages plug in. One that fails to load is named, and the rest works."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from evenhand.errors import InputError

BENCHMARKS = "evenhand.benchmarks"
BACK_ENDS = "evenhand.models"


class PlugInError(InputError):
    def __init__(self, entry: EntryPoint, cause: str) -> None:
        package = entry.dist.name if entry.dist else entry.module
        super().__init__(f"The plug-in {entry.name} failed to load ({cause}). Update or uninstall {package}.")


@cache
def installed(group: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in sorted(entry_points(group=group), key=lambda entry: entry.name)}


def load(entry: EntryPoint) -> Any:
    try:
        return entry.load()
    except Exception as error:
        raise PlugInError(entry, f"{type(error).__name__}: {error}") from error
