"""Keep the modules that a user's function imports apart from another's, which may have the same names."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType


class OwnModules:
    """Those under `home`. Without this, two versions of an application would both run the first's helpers."""

    def __init__(self, home: Path) -> None:
        self._home, self._paths = home, [str(home)]
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def in_place(self) -> Iterator[None]:
        modules, paths = sys.modules.copy(), sys.path.copy()
        sys.modules.update(self._modules)
        sys.path[:0] = self._paths
        try:
            yield
        finally:
            loaded = sys.modules.copy()
            self._modules |= {
                name: loaded[name] for name in loaded.keys() - modules if self._is_own(loaded[name])
            }
            for name in self._modules:
                sys.modules.pop(name, None)
            sys.modules.update({name: modules[name] for name in self._modules.keys() & modules})
            self._paths = [
                *dict.fromkeys([*(each for each in sys.path if each not in paths), str(self._home)])
            ]
            sys.path[:] = paths

    def checksum(self) -> str:
        """So that an edit does not resume a run with the old answers."""
        with self.in_place():
            files = sorted(
                filter(Path.is_file, {*map(_place, filter(self._is_own, [*sys.modules.values()]))})
            )
        return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()

    def _is_own(self, module: ModuleType) -> bool:
        place = _place(module)
        is_library = "site-packages" in place.parts or place.is_relative_to(Path(__file__).parents[1])
        return place.is_relative_to(self._home) and not is_library and place.suffix in (".py", "")


def _place(module: ModuleType) -> Path:
    """A package with no `__init__.py` has only a folder."""
    members = getattr(module, "__dict__", {})
    return Path(str(members.get("__file__") or next(iter(members.get("__path__") or ()), "")))
