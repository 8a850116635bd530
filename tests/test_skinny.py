"""evenhand-skinny is the same package, less the libraries that only local models need."""

import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from scripted_server import ScriptedServer, prompt_of

from evenhand.models.local.libraries import REQUIREMENTS

ROOT = Path(__file__).parents[1]
WHOLE, SKINNY = (
    tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
    for folder in (ROOT, ROOT / "skinny")
)
# None in sys.modules makes a module look as if it were not installed.
WITHOUT = (
    "import sys; sys.modules |= dict.fromkeys(sys.argv.pop(1).split()); from evenhand.cli import main; main()"
)


def test_the_two_lists_differ_by_what_the_message_says_to_install():
    assert sorted([*SKINNY["dependencies"], *REQUIREMENTS]) == sorted(WHOLE["dependencies"])
    extras = WHOLE["optional-dependencies"]
    assert SKINNY["optional-dependencies"] == {
        name: extras[name] for name in extras.keys() - {"dev", "peft", "train"}
    }
    for key in ("license", "requires-python", "classifiers", "scripts"):
        assert SKINNY[key] == WHOLE[key]


def test_the_two_wheels_hold_the_same_package(tmp_path):
    def built(folder):
        (wheel,) = WheelBuilder(str(folder)).build(directory=str(tmp_path), versions=["standard"])
        with zipfile.ZipFile(wheel) as archive:
            files = {
                each.filename: each.CRC for each in archive.infolist() if ".dist-info" not in each.filename
            }
        return Path(wheel).name.split("-")[1], files

    version, files = built(ROOT / "skinny")
    assert (version, files) == built(ROOT)
    assert {"evenhand/py.typed", "evenhand/benchmarks/bbq/starter.jsonl"} <= files.keys()


def brought_by(requirements, extras=("",)):
    for each in map(Requirement, requirements or ()):
        if not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in extras):
            yield canonicalize_name(each.name)
            yield from brought_by(distribution(each.name).requires, each.extras or ("",))


@pytest.fixture(scope="module")
def skinny():
    """Runs the command in a process that can import only what evenhand-skinny installs."""
    installed = {"evenhand", *brought_by(SKINNY["dependencies"])}
    hidden = {
        module
        for module, owners in packages_distributions().items()
        if installed.isdisjoint(map(canonicalize_name, owners)) and module not in sys.stdlib_module_names
    }
    assert {"torch", "transformers", "pandas"} <= hidden
    return lambda *words: subprocess.run(
        [sys.executable, "-c", WITHOUT, " ".join(hidden), *words], capture_output=True, text=True
    )


def test_it_tests_a_function_and_a_service_and_draws_their_pages(skinny):
    Path("app.py").write_text("def screen(text):\n    return 'advance' if len(text) % 2 else 'reject'")
    with ScriptedServer(lambda body: "advance" if len(prompt_of(body)) % 2 else "reject") as server:
        systems = {
            "function": ["python:app.py:screen"],
            "service": ["openai:any", "--base-url", server.openai_url],
        }
        for out, system in systems.items():
            words = [
                "--data",
                "starter",
                "--limit",
                "12",
                "--good",
                "advance",
                "--bad",
                "reject",
                "--out",
                out,
            ]
            done = skinny("run", "counterfactual", *system, *words)
            assert done.returncode == 0, done.stderr
            assert "<svg" in Path(out, "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "words", ["run crows-pairs owner/model --data starter", "train-choice owner/model --out trained"]
)
def test_a_local_model_is_told_what_to_install(skinny, words):
    done = skinny(*words.split())
    assert done.returncode == 2
    assert "owner/model would run on this machine" in done.stderr
    assert "pip install 'accelerate" in done.stderr
