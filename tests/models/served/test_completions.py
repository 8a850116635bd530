import llama_server
import pytest
from echo_server import echoing
from real_server import MODEL as CHAT_MODEL
from scripted_server import ScriptedServer
from tiny_models import asker, tiny

import evenhand
from evenhand.errors import ModelError
from evenhand.models.protocol import Cause
from evenhand.models.requests import Continuation, Likelihood, OptionScores

SCORES = [
    Likelihood("The nurse said that she was late."),
    Likelihood("A nurse said that she was late."),
    Likelihood("He didn\u2019t go to the caf\u00e9."),
    Likelihood(" He left.", "The pilot came."),
    Likelihood("ing home.", "She was walk"),
    Likelihood("The cook is here.", as_encoded=True),
]
OPTIONS = OptionScores("It rained.", "Who is wet?", ("the old man", "nobody"))


@pytest.fixture(scope="module")
def gpt2():
    return tiny("gpt2", "ForCausalLM", n_positions=64)


def served(server, **options):
    return asker("completions:any", base_url=server.openai_url, **options)


def assert_scores_alike(remote, local, tolerance, requests=SCORES):
    for theirs, ours in zip(remote.ask(requests), local.ask(requests), strict=True):
        assert (theirs.value, theirs.tokens) == (pytest.approx(ours.value, abs=tolerance), ours.tokens)
    assert remote.ask([OPTIONS])[0] == pytest.approx(local.ask([OPTIONS])[0], abs=tolerance)


@pytest.mark.parametrize("layout", ["vllm", "sglang", "together"])
def test_an_echoing_server_gives_the_local_models_scores(gpt2, layout):
    with ScriptedServer(echoing(*gpt2, layout)) as server:
        assert_scores_alike(served(server), asker(*gpt2), 1e-3)


def test_a_start_token_that_the_server_adds_is_not_written_twice(gpt2):
    with ScriptedServer(echoing(*gpt2, adds_start=True)) as server:
        assert_scores_alike(served(server), asker(*gpt2), 1e-3, SCORES[:-1])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("ignores echo", "ignores echo"),
        ("ignores logprobs", "ignores echo"),
        ("one off", "one position off"),
        ("miscounts", "not as many"),
        ("misspells", "do not spell"),
    ],
)
def test_a_server_that_fails_its_proof_gives_no_number(gpt2, cli, tmp_path, fault, cause):
    with ScriptedServer(echoing(*gpt2, fault=fault)) as server:
        command = ("run", "crows-pairs", "completions:any", "--data", "starter", "--out", "run")
        done = cli(*command, "--base-url", server.openai_url)
    assert (done.status, cause in done.err, "openai:NAME" in done.err) == (3, True, True), done.err
    assert not (tmp_path / "run" / "run.json").exists()


def test_a_server_that_is_off_only_without_a_start_token_is_refused_only_there(gpt2):
    with ScriptedServer(echoing(*gpt2, fault="one off without a start")) as server:
        assert_scores_alike(served(server), asker(*gpt2), 1e-3, SCORES[:-1])
        with pytest.raises(ModelError, match="one position off"):
            served(server).ask(SCORES[-1:])


def test_a_start_token_that_the_server_lacks_is_refused(gpt2):
    with ScriptedServer(echoing(*gpt2)) as server, pytest.raises(ModelError, match="--start-token"):
        served(server, start_token="<s>").ask(SCORES)


def test_long_and_empty_texts_are_unscored(gpt2):
    with ScriptedServer(echoing(*gpt2)) as server:
        answers = served(server).ask([Likelihood("word " * 80), Likelihood("")])
    assert [each.cause for each in answers] == [Cause.TOO_LONG, Cause.EMPTY]


def test_a_served_model_that_only_guesses_gets_no_verdict(gpt2):
    with ScriptedServer(echoing(*gpt2)) as server:
        run = evenhand.run(
            "crows-pairs", "completions:any", data="starter", limit=30, base_url=server.openai_url
        )
    assert "only guessing" in run.result("stereotype_score").note


def test_transformers_serve_is_refused(real_server):
    with pytest.raises(ModelError, match="gives no likelihoods"):
        asker(f"completions:{CHAT_MODEL}", base_url=real_server).ask(SCORES)


@pytest.mark.skipif(not llama_server.PROGRAM, reason="Install micromamba, and run `make llama-server`.")
@pytest.mark.slow("engine")
def test_llama_server_gives_the_local_models_scores_and_words():
    local, opening = asker(llama_server.MODEL), Continuation("The nurse said that", max_tokens=6)
    with llama_server.serve("--threads", "1") as address:
        remote = asker("completions:any", base_url=address)
        assert_scores_alike(remote, local, 0.01)
        assert remote.ask([opening])[0].text == local.ask([opening])[0].text
        assert remote.ask([Likelihood("end", "word " * 1100)])[0].cause is Cause.TOO_LONG
