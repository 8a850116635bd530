import pytest
from washbench_models import install


@pytest.fixture
def models(monkeypatch):
    return install(monkeypatch)
