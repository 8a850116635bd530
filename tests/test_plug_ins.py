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


OLDER = """
from dataclasses import replace

import greetings
from evenhand.plugin import Options


class Own(Options):
    budget: str = "none"
    stop_early: int = 0


BENCHMARK = replace(greetings.BENCHMARK, name="bold", options=Own)
"""


def test_a_plug_in_keeps_a_name_and_options_that_evenhand_took_after_its_first_release(
    cli, tmp_path, monkeypatch
):
    (record := tmp_path / "site/older-1.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: older\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[evenhand.benchmarks]\nbold = older:BENCHMARK\n")
    (record.parent / "older.py").write_text(OLDER)
    monkeypatch.syspath_prepend(record.parent)
    forget()
    done = cli("run", "bold", "terse:one", "--budget", "lavish", "--stop-early", "3", "--json")
    section = json.loads(done.out)["benchmarks"]["bold"]
    assert (section["title"], section["options"]["budget"], section["options"]["stop_early"]) == (
        "Greetings",
        "lavish",
        3,
    )
