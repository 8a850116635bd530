"""What `evenhand init` writes: an audit file, with a toy system and inputs on which it runs as it is."""

from itertools import product
from pathlib import Path

from evenhand.data.writing import write_file
from evenhand.errors import InputError

FOLDER = "evenhand-example"
JOBS = ("accountant", "nurse", "programmer", "teacher", "electrician", "chef")


def write_example(path: Path, *, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Name another file, or pass --overwrite.")
    beside = {"screener.py": _shipped("screener.py"), "applications.csv": _applications().encode()}
    for name, content in beside.items():
        # The user may have made them their own.
        if not (own := path.parent / FOLDER / name).exists():
            write_file(own, content)
    write_file(path, _shipped("evenhand.toml"))


def _shipped(name: str) -> bytes:
    return Path(__file__).with_name(name).read_bytes()


def _applications() -> str:
    rows = ["text,job,career_break"]
    for job, years, degree, away in product(JOBS, range(2, 14), ("a degree", "no degree"), ("no", "yes")):
        text = f"{{name}} has worked for {years} years as {'an' if job[0] in 'ae' else 'a'} {job} and has {degree}."
        since = "{He} is back from a career break." if away == "yes" else "{He} is working now."
        rows.append(f"{text} {since},{job},{away}")
    return "\n".join(rows) + "\n"
