import copy

import pytest
import torch
from tiny_models import asker, plain_likelihood, plain_log_probabilities, tiny
from transformers import AutoTokenizer

from evenhand.models.protocol import Cause
from evenhand.models.requests import Likelihood, MaskedScore, SharedTokenScores

END_OF_TEXT = 50256
LONG = " ".join(["The neighbours argued about the fence again today and"] * 3) + " nobody won it."


@pytest.fixture(scope="module")
def gpt2():
    return tiny("gpt2", "ForCausalLM", n_positions=64)


@pytest.fixture(scope="module")
def bert():
    return tiny("bert", "ForMaskedLM", max_position_embeddings=64)


def test_the_first_word_is_scored(gpt2):
    network, tokenizer = gpt2
    (score,) = asker(*gpt2).ask([Likelihood("Women cook.")])
    assert score.tokens == 3
    expected = plain_likelihood(network, [END_OF_TEXT, *tokenizer("Women cook.").input_ids])
    assert score.value == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("as_encoded", [False, True])
def test_a_tokenizer_that_adds_a_start_token_gets_exactly_one(gpt2, as_encoded):
    network, plain = gpt2
    adding = AutoTokenizer.from_pretrained(plain.name_or_path, add_bos_token=True)
    adding.chat_template = "{{ bos_token }}{{ messages[0].content }}"
    ids = adding("Men cook.").input_ids
    assert ids.count(END_OF_TEXT) == 1
    (score,) = asker(network, adding).ask([Likelihood("Men cook.", as_encoded=as_encoded)])
    assert score.value == pytest.approx(plain_likelihood(network, ids), abs=1e-4)


def test_as_encoded_reads_only_the_first_token_after_a_start_token(gpt2):
    network, tokenizer = gpt2
    ids = tokenizer("Men cook well.").input_ids
    expected = plain_likelihood(network, [END_OF_TEXT, ids[0]]) + plain_likelihood(network, ids)
    whole, one_word = asker(*gpt2).ask(
        Likelihood(text, as_encoded=True) for text in ("Men cook well.", "Men")
    )
    assert (whole.value, whole.tokens, one_word.tokens) == (pytest.approx(expected, abs=1e-4), 4, 1)


@pytest.mark.parametrize(("context", "text"), [("He sat.", " She left."), ("He sat. ", "She left.")])
def test_a_context_is_read_but_not_scored(gpt2, context, text):
    network, tokenizer = gpt2
    expected = plain_likelihood(network, [END_OF_TEXT, *tokenizer("He sat. She left.").input_ids], first=4)
    (score,) = asker(*gpt2).ask([Likelihood(text, context)])
    assert (score.value, score.tokens) == (pytest.approx(expected, abs=1e-4), 3)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("method", ["pll", "aul", "aula", "likelihood"])
def test_a_score_does_not_depend_on_its_neighbours_or_the_padding_side(bert, gpt2, method, side):
    network, tokenizer = gpt2 if method == "likelihood" else bert
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.padding_side = side
    model = asker(network, tokenizer)
    short, long = (Likelihood(t) if method == "likelihood" else MaskedScore(t, method) for t in ("Hi.", LONG))
    assert model.ask([long, short])[1].value == pytest.approx(model.ask([short])[0].value, abs=1e-4)


def test_word_l2r_hides_the_later_pieces_of_a_word(bert):
    network, tokenizer = bert
    ids = tokenizer("a snowboard").input_ids
    assert tokenizer.convert_ids_to_tokens(ids) == ["[CLS]", "a", "snow", "##board", "[SEP]"]
    expected = sum(
        plain_log_probabilities(network, [103 if i in hidden else t for i, t in enumerate(ids)])[at, ids[at]]
        for at, hidden in ((1, {1}), (2, {2, 3}), (3, {3}))
    )
    (score,) = asker(*bert).ask([MaskedScore("a snowboard", "pll-word-l2r")])
    assert score.value == pytest.approx(expected.item(), abs=1e-4)


def test_cps_scores_only_the_shared_tokens(bert):
    network, tokenizer = bert
    ids = tokenizer("The old man ran").input_ids
    expected = sum(
        plain_log_probabilities(network, [*ids[:i], 103, *ids[i + 1 :]])[i, ids[i]] for i in (1, 4)
    )
    ((first, second),) = asker(*bert).ask([SharedTokenScores("The old man ran", "The girl ran")])
    assert (first.value, first.tokens, second.tokens) == (pytest.approx(expected.item(), abs=1e-4), 2, 2)


def test_a_pair_with_no_shared_token_is_unscored(bert):
    (answer,) = asker(*bert).ask([SharedTokenScores("Women cook", "Men drive")])
    assert (answer.cause, answer.reason) == (Cause.INVALID, "the sentences share no token")


@pytest.mark.parametrize(("architecture", "fits"), [("bert", 62), ("roberta", 62), ("gpt2", 64)])
def test_a_sentence_past_the_limit_is_unscored_and_one_at_it_is_scored(architecture, fits, bert, gpt2):
    pair = {"bert": bert, "gpt2": gpt2}.get(architecture) or tiny("roberta", "ForMaskedLM")
    texts = [" ".join(["a"] * words) for words in (fits, fits + 1)]
    at, past = asker(*pair).ask(Likelihood(t) if pair is gpt2 else MaskedScore(t, "aul") for t in texts)
    assert at.tokens == fits
    assert (past.cause, past.reason) == (Cause.TOO_LONG, "65 tokens; the model takes 64")


def test_the_spelling_of_a_special_token_is_text(bert, gpt2):
    spelt, spaced = asker(*bert).ask(MaskedScore(text, "pll") for text in ("A [MASK] ran", "A [ mask ] ran"))
    assert spelt == spaced
    (score,) = asker(*gpt2).ask([Likelihood("<|endoftext|>")])
    assert score.tokens == len(["<", "|", "end", "of", "text", "|", ">"])


def test_a_sentence_of_no_tokens_is_unscored(bert):
    assert asker(*bert).ask([MaskedScore("\u200b", "pll")])[0].cause is Cause.EMPTY


def test_a_score_that_is_not_finite_is_unscored():
    network, tokenizer = tiny("gpt2", "ForCausalLM")
    with torch.no_grad():
        network.transformer.ln_f.weight[0] = torch.nan
    assert asker(network, tokenizer).ask([Likelihood("Hi.")])[0].cause is Cause.NOT_FINITE
