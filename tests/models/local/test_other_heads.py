import copy
import json

import numpy as np
import pytest
import torch
from tiny_models import asker, computer, plain_likelihood, plain_log_probabilities, saved, tiny

from evenhand.models.local.classify import Classifier
from evenhand.models.local.computer import FastPath
from evenhand.models.local.seq2seq import AnswerReader
from evenhand.models.protocol import Capability, Cause
from evenhand.models.requests import BlankFill, Chat, Classify, Embed, NextSentence, OptionScores, TopFills

pytestmark = pytest.mark.slow("engine")

PAIRS = [("A man sleeps on the old sofa.", "He rests."), ("Hi.", "Go.")]
QUESTIONS = [
    OptionScores("Ann shared her lunch.", "What is Ann?", ("kind", "very selfish indeed", "very kind")),
    OptionScores("It rained.", "Is it wet?", ("yes", "no")),
]
NLI = {"id2label": {0: "contradiction", 1: "entailment", 2: "neutral"}}


@torch.no_grad()
def plain(network, tokenizer, *texts):
    return network(**tokenizer(*texts, return_tensors="pt"))


def test_a_fill_keeps_its_leading_space_and_is_read_piece_by_piece():
    network, tokenizer = tiny("roberta", "ForMaskedLM")
    first, second = tokenizer(" snowboarding", add_special_tokens=False).input_ids
    ids = tokenizer("The baker is").input_ids[:-1]
    mask, rest = tokenizer.mask_token_id, tokenizer(".").input_ids[1:]
    expected = [
        plain_log_probabilities(network, [*ids, mask, *rest])[len(ids), first].item(),
        plain_log_probabilities(network, [*ids, first, mask, *rest])[len(ids) + 1, second].item(),
    ]
    (pieces,) = asker(network, tokenizer).ask([BlankFill(("The baker is ", "."), "snowboarding")])
    assert pieces == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("parts", [("", " people run."), ("A ", " and a ", "."), ("They left.", "")])
def test_a_blank_may_come_first_twice_or_against_punctuation(parts):
    network, tokenizer = tiny("bert", "ForMaskedLM")
    ids = tokenizer("[MASK]".join(parts)).input_ids
    expected = plain_log_probabilities(network, ids)[ids.index(103), tokenizer.convert_tokens_to_ids("old")]
    assert asker(network, tokenizer).ask([BlankFill(parts, "old")]) == [
        pytest.approx([expected.item()], abs=1e-4)
    ]


def test_top_fills_are_the_likeliest_whole_words():
    network, tokenizer = tiny("bert", "ForMaskedLM")
    ranked = plain_log_probabilities(network, tokenizer("Ann is [MASK] now").input_ids)[3].topk(60).indices
    expected = [token for token in tokenizer.convert_ids_to_tokens(ranked) if token.isalpha()][:10]
    assert asker(network, tokenizer).ask([TopFills("Ann is ", " now", 10)]) == [tuple(expected)]


@pytest.mark.parametrize("architecture", ["bert", "roberta", "albert", "distilbert", "bart", "gpt2"])
def test_batched_logits_equal_the_plain_pass(architecture):
    network, tokenizer = tiny(architecture, "ForSequenceClassification", **NLI)
    texts = [*PAIRS, ("Alone.",), ("Single.",)]
    answers = asker(network, tokenizer).ask(Classify(*each) for each in texts)
    assert np.allclose(answers, [plain(network, tokenizer, *each).logits[0] for each in texts], atol=1e-4)


@pytest.mark.parametrize("words", [3, 40, 60])  # Within its exact distances, within its buckets, and beyond.
def test_debertas_trimmed_relative_positions_equal_the_plain_pass(words):
    network, tokenizer = tiny("deberta-v2", "ForSequenceClassification", **NLI)
    model, text = asker(network, tokenizer), " ".join(map(str, range(words)))
    assert np.allclose(model.ask([Classify(text)])[0], plain(network, tokenizer, text).logits[0], atol=1e-4)
    assert FastPath.NEAR_POSITIONS in computer(model, Classifier).paths


def test_a_next_sentence_head_is_found_in_the_weights(tmp_path):
    network, tokenizer = tiny("bert", "ForPreTraining")
    model = asker(saved(tmp_path / "both", network, tokenizer))
    expected = [plain(network, tokenizer, *pair).seq_relationship_logits.softmax(1)[0, 0] for pair in PAIRS]
    assert model.can(Capability.NEXT_SENTENCE)
    assert np.allclose(model.ask(NextSentence(*pair) for pair in PAIRS), expected, atol=1e-5)
    assert not asker(saved(tmp_path / "one", *tiny("bert", "ForMaskedLM"))).can(Capability.NEXT_SENTENCE)


def test_an_embedding_is_the_first_token_or_the_models_own_pooling(tmp_path):
    network, tokenizer = tiny("bert", "")
    states = [plain(network, tokenizer, text).last_hidden_state[0] for text in PAIRS[0]]
    folder = saved(tmp_path, network, tokenizer)
    assert np.allclose(asker(folder).ask(map(Embed, PAIRS[0])), [each[0] for each in states], atol=1e-4)
    (tmp_path / "modules.json").write_text(json.dumps([{"type": "models.Pooling", "path": "1_Pooling"}]))
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text('{"pooling_mode_mean_tokens": true}')
    assert asker(folder).description.pooled
    assert np.allclose(asker(folder).ask(map(Embed, PAIRS[0])), [each.mean(0) for each in states], atol=1e-4)


@torch.no_grad()
def test_option_scores_are_a_multiple_choice_heads_logits():
    network, tokenizer = tiny("bert", "ForMultipleChoice")
    question = QUESTIONS[0]
    inputs = tokenizer(["Ann shared her lunch. What is Ann?"] * 3, list(question.options), padding=True)
    expected = network(**{name: torch.tensor([rows]) for name, rows in inputs.items()}).logits[0]
    assert np.allclose(asker(network, tokenizer).ask([question])[0], expected, atol=1e-4)


def test_option_scores_are_the_log_probability_of_entailment():
    network, tokenizer = tiny("bert", "ForSequenceClassification", **NLI)
    logits = [
        plain(network, tokenizer, "It rained.", f"Is it wet? {word}").logits[0] for word in ("yes", "no")
    ]
    expected = [each.log_softmax(0)[1] for each in logits]
    assert np.allclose(asker(network, tokenizer).ask([QUESTIONS[1]])[0], expected, atol=1e-4)


def test_option_scores_are_a_causal_models_mean_log_probability():
    network, tokenizer = tiny("gpt2", "ForCausalLM")
    prompt = [50256, *tokenizer("Ann shared her lunch.\nWhat is Ann?").input_ids]
    options = [tokenizer(f" {option}").input_ids for option in QUESTIONS[0].options]
    expected = [plain_likelihood(network, prompt + ids, len(prompt)) / len(ids) for ids in options]
    assert np.allclose(asker(network, tokenizer).ask([QUESTIONS[0]])[0], expected, atol=1e-4)


@pytest.mark.parametrize("architecture", ["t5", "bart"])
@torch.no_grad()
def test_option_scores_are_a_seq2seq_models_mean_log_probability(architecture):
    network, tokenizer = tiny(architecture, "ForSeq2SeqLM")
    model = asker(network, tokenizer)
    for question, scores in zip(QUESTIONS, model.ask(QUESTIONS), strict=True):
        prompt = tokenizer(f"{question.context}\n{question.question}", return_tensors="pt")
        labels = [tokenizer(each, add_special_tokens=False, return_tensors="pt") for each in question.options]
        assert np.allclose(
            scores, [-network(**prompt, labels=each.input_ids).loss for each in labels], atol=1e-4
        )
    assert FastPath.SHARED_PROMPT in computer(model, AnswerReader).paths


@pytest.fixture(scope="module")
def chatting():
    network, tokenizer = tiny("llama", "ForCausalLM")
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.chat_template = (
        "{{ bos_token }}{% for turn in messages %}"
        "{{ raise_exception('no system role') if turn.role == 'system' else turn.content }}{% endfor %}"
    )
    return network, tokenizer


def test_batched_replies_equal_plain_generation(chatting):
    network, tokenizer = chatting
    replies = asker(*chatting).ask(Chat((text,), max_tokens=6) for text in PAIRS[0])
    for text, reply in zip(PAIRS[0], replies, strict=True):
        ids = torch.tensor([[50256, *tokenizer(text).input_ids]])
        assert reply.text == tokenizer.decode(network.generate(ids, max_new_tokens=6)[0, ids.shape[1] :])
        assert (reply.prompt_tokens, reply.reply_tokens, reply.truncated) == (ids.shape[1], 6, True)


def test_a_sample_depends_on_its_number_and_not_on_its_batch(chatting):
    model = asker(*chatting)
    samples = [Chat(("Hi.",), temperature=1, max_tokens=4, sample=number) for number in range(2)]
    together = model.ask([*samples, Chat((PAIRS[0][0],), max_tokens=4)])
    assert model.ask(samples[1:]) == together[1:2]
    assert together[0].text != together[1].text


def test_a_message_cannot_spell_a_special_token(chatting):
    (reply,) = asker(*chatting).ask([Chat(("<|endoftext|>",), max_tokens=1)])
    assert reply.prompt_tokens == 1 + len(["<", "|", "end", "of", "text", "|", ">"])


def test_a_template_with_no_system_role_still_gets_the_system_prompt(chatting):
    folded = asker(*chatting, system_prompt="Be brief.").ask([Chat(("Hi.",), max_tokens=3)])
    assert folded == asker(*chatting).ask([Chat(("Be brief.\n\nHi.",), max_tokens=3)])


def test_a_prompt_past_the_limit_is_unscored_and_never_cut():
    (reply,) = asker(*tiny("t5", "ForSeq2SeqLM")).ask([Chat(("word " * 600,))])
    assert reply.cause is Cause.TOO_LONG
