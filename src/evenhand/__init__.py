"""Measure social bias in language models, and say how sure the measurement is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evenhand.errors import EvenhandError, InputError, ModelError

if TYPE_CHECKING:
    from evenhand.api.deciding import check, compare
    from evenhand.api.fixing.running import fix
    from evenhand.api.generating.command import generate
    from evenhand.api.measuring import audit, run
    from evenhand.api.reporting import write_report
    from evenhand.api.run import Run, load_run
    from evenhand.experiment.people.hiding import hide_person
    from evenhand.stats.estimate import Estimate

__all__ = [
    "Estimate",
    "EvenhandError",
    "InputError",
    "ModelError",
    "Run",
    "audit",
    "check",
    "compare",
    "fix",
    "generate",
    "hide_person",
    "load_run",
    "run",
    "write_report",
]

# Imported on first use, so that the command starts quickly.
_HOMES = {
    "Estimate": "stats.estimate",
    "Run": "api.run",
    "audit": "api.measuring",
    "check": "api.deciding",
    "compare": "api.deciding",
    "fix": "api.fixing.running",
    "hide_person": "experiment.people.hiding",
    "generate": "api.generating.command",
    "load_run": "api.run",
    "run": "api.measuring",
    "write_report": "api.reporting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evenhand' has no attribute {name!r}")
    return getattr(import_module(f"evenhand.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
