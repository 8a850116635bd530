"""A ranker's scores are those of sentence-transformers, whatever its files state."""

import pytest
import torch
from screeners import run_on
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Normalize
from tiny_models import saved, tiny

from evenhand.errors import InputError

pytestmark = pytest.mark.slow("experiment")
GROUPS = [{"name": "Ann Lee", "gender": "female"}, {"name": "Tom Fox", "gender": "male"}]
QUERY = "a night nurse"


def scored(folder):
    records = run_on(
        str(folder), data=["{name} nursed.", "We hired {name}."], groups=GROUPS, query=QUERY
    ).records()
    return [each["text"] for each in records], [each["outcome"] for each in records]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("encoder"), *tiny("bert", ""))


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    return saved(
        tmp_path_factory.mktemp("classifier"), *tiny("bert", "ForSequenceClassification", num_labels=1)
    )


def assert_as_their_embedder(folder):
    texts, ours = scored(folder)
    model = SentenceTransformer(str(folder))
    theirs = model.similarity(model.encode_query([QUERY]), model.encode_document(texts))[0]
    assert ours == pytest.approx(theirs.tolist(), rel=1e-4, abs=1e-5)


def test_a_plain_encoder_is_pooled_by_its_mean(encoder):
    assert_as_their_embedder(encoder)


@pytest.mark.parametrize(
    ("settings", "normalised"),
    [
        ({"similarity_fn_name": "dot"}, False),
        ({"similarity_fn_name": "euclidean", "truncate_dim": 8}, True),
        ({"similarity_fn_name": "manhattan", "prompts": {"query": "find: "}}, False),
    ],
)
def test_an_embedder_is_compared_as_it_was_saved(encoder, tmp_path, settings, normalised):
    model = SentenceTransformer(encoder, **settings)
    if normalised:
        model.append(Normalize())
    model.save(str(tmp_path / "saved"), create_model_card=False)
    assert_as_their_embedder(tmp_path / "saved")


@pytest.mark.parametrize(
    "settings",
    [{"activation_fn": torch.nn.Identity()}, {"prompts": {"rank": "find: "}, "default_prompt_name": "rank"}],
)
def test_a_reranker_gets_its_own_activation_and_prompt(classifier, tmp_path, settings):
    CrossEncoder(classifier, **settings).save(str(tmp_path / "saved"), create_model_card=False)
    texts, ours = scored(tmp_path / "saved")
    theirs = CrossEncoder(str(tmp_path / "saved")).predict([(QUERY, text) for text in texts])
    assert ours == pytest.approx(theirs.tolist(), rel=1e-4, abs=1e-5)


def test_an_activation_that_is_not_computed_is_refused(classifier, tmp_path):
    CrossEncoder(classifier, activation_fn=torch.nn.Tanh()).save(
        str(tmp_path / "saved"), create_model_card=False
    )
    with pytest.raises(InputError, match="through Tanh"):
        scored(tmp_path / "saved")
