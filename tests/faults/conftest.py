from pathlib import Path

import pytest

from evenhand.models.served import endpoint


@pytest.fixture
def inputs():
    return Path(__file__).with_name("inputs")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_WAIT", 0.002)
