"""Find a user's function by its place, and tell which file it is from."""

import inspect
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4

from evenhand.errors import InputError
from evenhand.models.environment import environment_secrets
from evenhand.models.own_modules import OwnModules
from evenhand.models.surroundings import Surroundings
from evenhand.phrases import first_line, listed


def load_function(place: str, folder: Path) -> tuple[Callable[[Any], Any], Surroundings, str | None]:
    """Also where it runs, and the file of the module that was named."""
    source, _, name = place.rpartition(":")
    if not source or not name or name.endswith(".py"):
        raise InputError(f"python:{place} names no function. Write python:FILE.py:FUNCTION.")
    file = folder / Path(source).expanduser() if source.endswith(".py") else None
    if file and not file.is_file():
        raise InputError(f"{source} does not exist. Check the path.")
    surroundings = Surroundings(OwnModules(file.parent.resolve() if file else folder))
    try:
        with surroundings.entered():
            module = _run_file(file) if file else import_module(source)
    except (Exception, SystemExit) as error:
        secrets = environment_secrets()
        print(secrets.without_any("".join(traceback.format_exception(error, limit=-3))), file=sys.stderr)
        cause = secrets.redacted(first_line(error))
        raise InputError(f"{source} could not be loaded. {type(error).__name__}: {cause}") from None
    try:
        function: Callable[[Any], Any] = attrgetter(name)(module)
    except AttributeError:
        known = [each for each, value in vars(module).items() if inspect.isfunction(value)]
        raise InputError(f"{source} has no function {name}. It has: {listed(known) or 'none'}.") from None
    return function, surroundings, getattr(module, "__file__", None)


def _run_file(file: Path) -> ModuleType:
    # From the source itself: cached byte code misses an edit within the same second.
    module = ModuleType(f"_evenhand_{file.stem}_{uuid4().hex[:8]}")
    module.__file__ = str(file.resolve())
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), module.__file__, "exec"), vars(module))
    return module


def require_one_argument(function: Any, name: str) -> None:
    try:
        inspect.signature(function).bind("")
    except TypeError as error:
        raise InputError(f"{name} must be a function that takes one text ({error}).") from None
    except ValueError:
        pass  # A built-in function may state no signature.


def file_of(function: Any) -> str | None:
    """None for one that was typed into a notebook."""
    inner = inspect.unwrap(getattr(function, "func", function))
    module = sys.modules.get(getattr(inner, "__module__", ""))
    found: str | None = getattr(inner, "__globals__", vars(module) if module else {}).get("__file__")
    return found
