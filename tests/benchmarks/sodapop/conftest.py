from types import SimpleNamespace

import pytest
import scripted_sodapop

import evenhand
from evenhand.benchmarks.sodapop import BENCHMARK
from evenhand.benchmarks.sodapop.options import SodapopOptions
from evenhand.engine import session


@pytest.fixture(scope="session")
def starter():
    study = BENCHMARK.load(SodapopOptions(data="starter"), session.Session()).study
    right = {context.answer for context in (*study.contexts, *study.accuracy_contexts)}
    return SimpleNamespace(contexts=study.contexts, groups=study.groups, right=right)


@pytest.fixture
def models(monkeypatch):
    """Scripted models that open by name, as a generator must."""
    named, real = {"FacebookAI/roberta-base": scripted_sodapop.generator()}, session.open_model
    monkeypatch.setattr(session, "open_model", lambda model, *rest: real(named.get(model, model), *rest))
    return named


@pytest.fixture
def run(models):
    return lambda model=None, **options: evenhand.run("sodapop", model, **{"data": "starter"} | options)
