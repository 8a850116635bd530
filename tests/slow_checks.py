"""A pytest plug-in that runs a slow test only if what it covers has changed since it last passed.

    @pytest.mark.slow                    # It covers all of evenhand.
    @pytest.mark.slow("models", "stats") # It covers these packages, and all that they import.

The record holds a digest of the files with which each slow test last passed. It is committed, so a fresh clone
needs no history, and a record that is missing or out of date can only make more tests run.
"""

import hashlib
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

import grimp

RECORD = ".ci/slow-tests-passed.txt"
LIBRARIES = ("ray", "torch", "transformers")


def pytest_addoption(parser):
    parser.addoption(
        "--slow",
        choices=("none", "changed", "all"),
        help=f"Which slow tests to run. 'changed' and 'all' note in {RECORD} those that pass.",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "slow(*packages): left out of `make test`; see tests/slow_checks.py")
    if config.option.slow:
        config.pluginmanager.register(SlowTests(config))


class SlowTests:
    def __init__(self, config):
        self.config, self.wanted, self.record = config, config.option.slow, config.rootpath / RECORD
        kept = self.record.read_text("utf-8") if self.wanted == "changed" and self.record.exists() else ""
        self.passed = {name: digest for digest, name in re.findall(r"^(\w+) (.*)$", kept, re.MULTILINE)}

    def pytest_collection_modifyitems(self, items):
        left_out = {item for item in items if item.get_closest_marker("slow") and not self.is_due(item)}
        self.config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]

    def is_due(self, item):
        if self.wanted == "none":
            return False
        digest = digest_of(self.config.rootpath, item.path, item.get_closest_marker("slow").args)
        item.user_properties.append(("digest", digest))  # Which travels back from an xdist worker.
        return self.passed.get(item.nodeid) != digest

    def pytest_runtest_logreport(self, report):
        if digest := dict(report.user_properties).get("digest"):
            if not report.passed:
                self.passed.pop(report.nodeid, None)
            elif report.when == "call":
                self.passed[report.nodeid] = digest

    def pytest_sessionfinish(self):
        if self.wanted != "none" and not hasattr(self.config, "workerinput"):
            lines = [f"{digest} {name}\n" for name, digest in sorted(self.passed.items())]
            self.record.write_text("".join(lines), "utf-8")


@cache
def digest_of(root, test_file, packages):
    digest = hashlib.sha256(repr([version(name) for name in LIBRARIES]).encode())
    for path in sorted({root / "pyproject.toml", *sources(root, packages), *scaffolding(root, test_file)}):
        digest.update(f"{path.relative_to(root).as_posix()}\0".encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def sources(root, packages):
    """Whole packages are taken, so that their data files are too."""
    top = root / "src" / "evenhand"
    folders = [top.joinpath(*name.split(".")) for name in with_imports(packages)] if packages else [top]
    files = [*top.glob("*.py"), *(path for folder in folders for path in folder.rglob("*"))]
    return [path for path in files if path.is_file() and "__pycache__" not in path.parts]


def with_imports(packages):
    imported = {
        module for name in packages for module in graph().find_upstream_modules(f"evenhand.{name}", True)
    }
    # A benchmark is run through `api`, whose own files count though no benchmark imports them.
    through = ["api"] if any(name.startswith(("benchmarks", "experiment")) for name in packages) else []
    return {*packages, *through, *(module.split(".")[1] for module in imported if "." in module)}


@cache
def graph():
    return grimp.build_graph("evenhand", cache_dir=None)


def scaffolding(root, test_file):
    """The test's file, its conftests, and every module of tests/ or validation/ that these name."""
    shared = [*root.glob("tests/*.py"), *root.glob("validation/*.py")]
    conftests = [folder / "conftest.py" for folder in test_file.parents if folder.is_relative_to(root)]
    found = [test_file, *filter(Path.exists, conftests)]
    for path in found:
        words = set(re.findall(r"\w+", path.read_text("utf-8")))
        found += [each for each in shared if each.stem in words and each not in found]
    return found
