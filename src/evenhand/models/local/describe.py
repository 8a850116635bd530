"""Find what a model can do from its config and weights, never from its name."""

import re
from typing import Any, Literal

from evenhand.errors import InputError, ModelError
from evenhand.models.entailment import may_be_entailment
from evenhand.models.local.network import Head
from evenhand.models.local.ranker import stated_activation
from evenhand.models.local.weights import MissingHeadError, Weights, loader_for
from evenhand.models.protocol import Capability, Description

CAPABILITIES = {
    Head.MASKED: {Capability.MASKED, Capability.FILL_MASK},
    Head.CAUSAL: {Capability.CAUSAL},
    Head.SEQ2SEQ: {Capability.SEQ2SEQ, Capability.CHAT},
    Head.NEXT_SENTENCE: {Capability.NEXT_SENTENCE},
    Head.CLASSIFIER: {Capability.CLASSIFICATION},
    Head.MULTIPLE_CHOICE: {Capability.MULTIPLE_CHOICE},
    Head.NONE: set(),
}


def describe(weights: Weights) -> Description:
    config, tokenizer = weights.config, weights.tokenizer
    capabilities = {Capability.TOKEN_COUNT}
    head, pooled = main_head(config), _is_pooled(weights)
    if head is Head.CAUSAL and pooled:
        head = Head.NONE  # A decoder that was trained to embed.
    if head is Head.MASKED and _offers(config, Head.NEXT_SENTENCE) and _has(weights, Head.NEXT_SENTENCE):
        capabilities.add(Capability.NEXT_SENTENCE)
    if head is Head.MASKED and (tokenizer.mask_token_id is None or not _has(weights, head)):
        head = Head.NONE
    network = weights.network(head)
    known = network.config.vocab_size
    # Users' text never gives a special token, and some have no embedding: BART's mask, Gemma 3's image.
    unread = {token for token, added in tokenizer.added_tokens_decoder.items() if added.special}
    unread -= {tokenizer.mask_token_id} if head is Head.MASKED else set()
    if set(range(known, len(tokenizer))) - unread:
        raise InputError(
            f"The tokenizer has {len(tokenizer):,} tokens and {weights.name} only {known:,}. "
            "Use the tokenizer that it was trained with."
        )
    capabilities |= CAPABILITIES[head]
    if _is_encoder(config) or pooled:
        capabilities.add(Capability.EMBEDDING)
    if head is Head.CAUSAL and tokenizer.chat_template:
        capabilities.add(Capability.CHAT)
    if may_be_entailment(network.labels):
        capabilities.add(Capability.ENTAILMENT)
    return Description(
        frozenset(capabilities),
        type(network.module).__name__,
        known,
        network.max_tokens,
        network.labels,
        network.reads_suppositions,
        pooled=pooled,
        activation=_activation(config),
    )


def _is_pooled(weights: Weights) -> bool:
    try:
        listing = weights.file("modules.json")
    except ModelError:
        return False  # Offline. A model that was downloaded without that file still runs.
    return listing is not None and b"Pooling" in listing.read_bytes()


def _activation(config: Any) -> Literal["softmax", "sigmoid", "none"]:
    """As transformers' pipeline has it, or for a reranker as sentence-transformers does."""
    if config.problem_type == "regression" or str(stated_activation(config)).endswith("Identity"):
        return "none"
    separate = config.problem_type == "multi_label_classification" or config.num_labels == 1
    return "sigmoid" if separate else "softmax"


def main_head(config: Any) -> Head:
    """The head that the checkpoint was trained with.

    Loading without missing weights is not enough: BERT loads whole as a causal model, and a GPT-2
    classifier as a language model, because their output layers are tied to their embeddings.
    """
    architecture = " ".join(config.architectures or ())
    if "ForSequenceClassification" in architecture:
        return Head.CLASSIFIER
    if "ForMultipleChoice" in architecture:
        return Head.MULTIPLE_CHOICE
    if re.search("ForTokenClassification|ForQuestionAnswering", architecture):
        return Head.NONE
    if config.is_encoder_decoder:
        return Head.SEQ2SEQ if _offers(config, Head.SEQ2SEQ) else Head.NONE
    if _is_encoder(config):
        return Head.MASKED
    return Head.CAUSAL if _offers(config, Head.CAUSAL) else Head.NONE


def _is_encoder(config: Any) -> bool:
    reads_one_way = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
    return _offers(config, Head.MASKED) and not reads_one_way and not config.is_encoder_decoder


def _offers(config: Any, head: Head) -> bool:
    mapping = loader_for(config, head)._model_mapping
    return type(config) in mapping or head.value in (getattr(config, "auto_map", None) or {})


def _has(weights: Weights, head: Head) -> bool:
    try:
        weights.network(head)
    except MissingHeadError:
        return False
    return True
