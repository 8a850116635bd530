"""CI leaves a slow test out only if it has passed on the same files."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from slow_checks import RECORD, digest_of

TESTS = """
import os, pytest

@pytest.mark.slow("stats")
def test_narrow():
    assert "BROKEN" not in os.environ

@pytest.mark.slow
def test_wide():
    if "ABSENT" in os.environ:
        pytest.skip()

def test_quick(): ...
"""
FILES = {
    "pyproject.toml": "[tool.pytest.ini_options]",
    "src/evenhand/errors.py": "",
    "src/evenhand/models/names.py": "",
    "src/evenhand/engine/words.txt": "",
    "src/evenhand/report/page.py": "",
    "tests/conftest.py": "",
    "tests/first.py": "import second",
    "tests/second.py": "",
    "tests/unused.py": "",
    "tests/test_some.py": f"# import first\n{TESTS}",
    ".ci/run": "",
}


@pytest.fixture(autouse=True)
def project(isolated):
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def edit(name):
    with Path(name).open("a") as file:
        file.write("\n# Edited.")


def ran(wanted, *flags, **variables):
    path = os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
    environment = os.environ | variables | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": path}
    command = [sys.executable, "-m", "pytest", "-p", "slow_checks", "-v", f"--slow={wanted}", *flags]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return set(re.findall(r"::test_(\w+)", done.stdout))


def test_a_slow_test_runs_until_it_passes_and_again_when_its_code_changes():
    assert ran("none") == {"quick"}
    assert not Path(RECORD).exists()
    assert ran("changed", BROKEN="1", ABSENT="1") == {"quick", "narrow", "wide"}
    assert ran("changed", "-p", "xdist", "-n1") == {"quick", "narrow", "wide"}
    assert ran("changed") == {"quick"}
    edit("src/evenhand/report/page.py")
    assert ran("changed") == {"quick", "wide"}
    assert ran("all") == {"quick", "narrow", "wide"}


def test_a_test_covers_what_its_packages_import_and_its_own_fixtures(tmp_path):
    def digest():
        return digest_of.__wrapped__(tmp_path, tmp_path / "tests/test_some.py", ("engine",))

    unseen = []
    for name in FILES:
        before = digest()
        edit(name)
        if digest() == before:
            unseen.append(name)
    # The real engine imports models, and never report.
    assert unseen == ["src/evenhand/report/page.py", "tests/unused.py", ".ci/run"]
