import csv
import io
import zipfile
from pathlib import Path

import pytest
from scripted_model import ScriptedModel

from evenhand.models.protocol import Capability
from evenhand.models.requests import Reply


@pytest.fixture
def chat():
    """A chat model from a function of the user's last message."""
    return lambda script: ScriptedModel(lambda request: Reply(script(request.turns[-1])), Capability.CHAT)


@pytest.fixture
def write():
    def table(name, header, rows, encoding="utf-8", delimiter=","):
        with Path(name).open("w", encoding=encoding, errors="replace", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([header.split(), *rows])
        return name

    return table


@pytest.fixture
def read():
    return lambda name: list(csv.DictReader(io.StringIO(Path(name).read_text(encoding="utf-8-sig"))))


@pytest.fixture
def published(public_data):
    """The published archive, unpacked in the working folder."""
    with zipfile.ZipFile(public_data / "bangla" / "Data.zip") as archive:
        archive.extractall()
    return Path("Data")
