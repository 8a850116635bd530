"""A script for `ScriptedServer` that answers /v1/completions from a real model, in each server's layout.

The layout is that of vLLM's `request_output_to_completion_response`: the first value is null, the written token follows
the prompt's, and -9999 stands for minus infinity.
"""

import threading
from itertools import accumulate

from scripted_server import Response, error
from tiny_models import plain_log_probabilities


def echoing(model, tokenizer, layout="vllm", *, adds_start=False, fault=None):
    lock = threading.Lock()

    def script(body):
        if "prompt" not in body:
            return error(404, "Not Found")
        with lock:
            ids = [tokenizer.bos_token_id] * adds_start + tokenizer(body["prompt"]).input_ids
            if len(ids) >= model.config.n_positions:
                return error(400, "This model's maximum context length is 64 tokens.")
            table = plain_log_probabilities(model, ids)
        whole = [*ids, int(table[-1].argmax())]
        tokens = [tokenizer.decode(each) for each in whole]
        values = [None, *(max(table[at, each].item(), -9999.0) for at, each in enumerate(whole[1:]))]
        unstarted = ids[0] != tokenizer.bos_token_id
        if body.get("echo") and (fault == "one off" or (fault == "one off without a start" and unstarted)):
            values = [
                None,
                *(table[min(at + 1, len(ids) - 1), each].item() for at, each in enumerate(whole[1:])),
            ]
        usage = {"prompt_tokens": len(ids) + (fault == "miscounts"), "completion_tokens": 1}
        if fault == "misspells":
            tokens = [f"token_id:{each}" for each in whole]

        def part(first, last=None):
            offsets = [0, *accumulate(map(len, tokens[first:last]))][:-1]
            listed = {"tokens": tokens[first:last], "token_logprobs": values[first:last]}
            listed["text_offset"] = [-1] * len(offsets) if layout == "sglang" else offsets
            return {"text": "".join(tokens[first:last]), "logprobs": listed, "finish_reason": "length"}

        if fault == "ignores logprobs":
            return Response({"choices": [{"text": tokens[-1]}], "usage": usage})
        if not body.get("echo") or fault == "ignores echo":
            return Response({"choices": [part(-1)], "usage": usage})
        if layout == "together":
            return Response({"prompt": [part(0, -1)], "choices": [part(-1)], "usage": usage})
        return Response({"choices": [part(0)], "usage": usage})

    return script
