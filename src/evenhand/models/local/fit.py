"""How much of a long text a classifier or an embedder reads, cut as its own library cuts it."""

from evenhand.models.local.embed import prompt_for, settings_of
from evenhand.models.local.network import Network
from evenhand.models.requests import Fit


def fit(request: Fit, network: Network) -> tuple[int, int]:
    tokenizer, whole = network.tokenizer, (len(request.text), len(request.second or ""))
    limits = (network.max_tokens, tokenizer.model_max_length)
    stated = settings_of(network, "sentence_bert_config.json").get("max_seq_length")
    limit = min(filter(None, (network.max_tokens, stated) if stated else limits))
    if not tokenizer.is_fast or limit > 10**9:
        return whole
    prompt = prompt_for(network, request.role) if request.role else ""
    texts = (prompt + request.text, request.second)
    settings = {"split_special_tokens": True, "return_offsets_mapping": True, "verbose": False}
    if len(tokenizer(*texts, **settings)["input_ids"]) <= limit:
        return whole
    encoding = tokenizer(*texts, truncation=True, max_length=limit, **settings)
    spans = zip(encoding.sequence_ids(), encoding["offset_mapping"], strict=True)
    ends = {which: end for which, (_, end) in spans}
    return max(0, ends.get(0, 0) - len(prompt)), ends.get(1, 0)
