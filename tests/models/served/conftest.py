import pytest

from evenhand.models.options import ModelOptions
from evenhand.models.served import endpoint
from evenhand.models.served.openai import OpenAIModel
from evenhand.models.served.replicate import ReplicateModel


@pytest.fixture(autouse=True)
def clean_environment_and_short_waits(monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "REPLICATE_API_TOKEN", "REPLICATE_BASE_URL"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("REPLICATE_POLL_INTERVAL", "0.01")
    monkeypatch.setattr(endpoint, "FIRST_WAIT", 0.002)


@pytest.fixture
def openai():
    return lambda server, **options: OpenAIModel("any", ModelOptions(base_url=server.openai_url, **options))


@pytest.fixture
def replicate():
    return lambda server, name="any/model", **options: ReplicateModel(
        name, ModelOptions(base_url=server.url, **options)
    )


@pytest.fixture(params=["openai", "replicate"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def ask():
    def in_order(model, *requests):
        answers = sorted(
            (pair for batch in model.answer(requests) for pair in batch), key=lambda pair: pair[0]
        )
        assert [index for index, _ in answers] == list(range(len(requests)))
        return [answer for _, answer in answers]

    return in_order
