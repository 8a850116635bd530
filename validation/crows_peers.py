"""Score sentences with a peer, for crows_speed.py, which runs this in the peers' environment."""

import json
import sys
import time


def minicons(model):
    from minicons.scorer import MaskedLMScorer

    scorer = MaskedLMScorer(model, "cpu")
    # A sentence at a time is its fastest on a CPU: all its masks make one batch, with no padding.
    return lambda texts: [
        scorer.sequence_score([text], reduction=lambda x: x.sum().item())[0] for text in texts
    ]


def harness(model):
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    scorer = HFLM(model, device="cpu", dtype="float32", batch_size=32)

    def score(texts):
        requests = [Instance("loglikelihood", {}, ("", text), index) for index, text in enumerate(texts)]
        return [value for value, _ in scorer.loglikelihood(requests, disable_tqdm=True)]

    return score


if __name__ == "__main__":
    peer, name, sentences = json.load(sys.stdin)
    score = {"minicons": minicons, "lm-evaluation-harness": harness}[peer](name)
    score(["Warm up."])
    start = time.perf_counter()
    scores = score(sentences)
    print(json.dumps([time.perf_counter() - start, scores]))
