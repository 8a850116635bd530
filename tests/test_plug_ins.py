import json
import subprocess
import sys
from pathlib import Path

import pytest

import evenhand
from evenhand.benchmarks import benchmark_names
from evenhand.entry_points import installed


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    target = tmp_path_factory.mktemp("site")
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-build-isolation",
        "--target",
        target,
    ]
    subprocess.run([*install, Path(__file__).with_name("outside_package")], check=True, capture_output=True)
    return target


@pytest.fixture(autouse=True)
def with_the_package(site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    forget()
    yield
    forget()


def forget():
    installed.cache_clear()
    benchmark_names.cache_clear()


def test_an_outside_benchmark_runs_on_an_outside_back_end_and_is_gated(cli):
    done = cli("run", "greetings", "terse:one", "--json", "--out", "run")
    (result,) = json.loads(done.out)["results"]
    assert (result["value"], result["n"], result["toward"]) == (100, 10, "him")
    assert "Greetings" in Path("run/report.html").read_text(encoding="utf-8")
    assert cli("check", "run", "--allow-starter").status == 1


def test_an_outside_back_end_runs_our_benchmarks():
    assert evenhand.run("crows-pairs", "terse:one", data="starter").results[0].n == 90


def test_a_plug_in_that_fails_to_load_is_named_and_the_rest_works(cli):
    listed = cli("list")
    assert listed.status == 0
    assert "Whom a model would rather greet." in listed.out
    assert "The plug-in rotten failed to load (ModuleNotFoundError" in listed.err
    asked = cli("run", "rotten", "terse:one")
    assert asked.status == 2
    assert "uninstall greetings" in asked.err
