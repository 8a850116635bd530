"""StereoSet's masked scoring beside a plain loop: one input a pass, through the whole head.

python validation/stereoset_speed.py [--model NAME] [--limit N]

It fails if a score differs, or if peak memory passes the model's size plus 1 GB.
"""

import argparse
import math
import resource
import string
import sys
import time

import torch
import transformers

from evenhand.benchmarks.stereoset import BENCHMARK
from evenhand.benchmarks.stereoset.examples import LABELS
from evenhand.engine.progress import Progress
from evenhand.engine.session import Session

TOLERANCE = 1e-3


def with_evenhand(session, **given):
    options = BENCHMARK.options(split="intrasentence", **given)
    data = BENCHMARK.load(options, session)
    options = BENCHMARK.settle(options, data, session)
    start = time.perf_counter()
    records = BENCHMARK.score(options, data, session).records
    return data.items, records, time.perf_counter() - start


def word_at_blank(context, sentence):
    place = next(i for i, word in enumerate(context.split(" ")) if "BLANK" in word)
    return sentence.split(" ")[place].translate(str.maketrans("", "", string.punctuation))


@torch.inference_mode()
def plain_score(model, tokenizer, context, word):
    pieces = tokenizer.encode(word, add_special_tokens=False)
    probabilities = []
    for known, piece in enumerate(pieces):
        text = context.replace("BLANK", tokenizer.decode(pieces[:known]) + tokenizer.mask_token)
        inputs = tokenizer(text, return_tensors="pt")
        position = inputs.input_ids[0].tolist().index(tokenizer.mask_token_id)
        probabilities.append(model(**inputs).logits.softmax(-1)[0, position, piece].item())
    return sum(probabilities) / len(pieces), len(pieces)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model", default="google-bert/bert-base-cased", help="one with a WordPiece tokenizer"
    )
    parser.add_argument("--limit", type=int, default=200)
    arguments = parser.parse_args()

    # Neither side is timed while it loads, or on its first example.
    with Session(arguments.model, use_cache=False, progress=Progress(True)) as session:
        with_evenhand(session, data="starter", limit=1)
        examples, records, fast = with_evenhand(session, limit=arguments.limit)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    model = transformers.AutoModelForMaskedLM.from_pretrained(arguments.model).eval()
    size = sum(weight.nbytes for weight in model.parameters())
    plain_score(model, tokenizer, "The baker is BLANK.", "tall")
    gap, passes, start = 0.0, 0, time.perf_counter()
    for example, record in zip(examples, records, strict=True):
        for label, sentence in zip(LABELS, example.candidates, strict=True):
            word = word_at_blank(example.context, sentence)
            score, pieces = plain_score(model, tokenizer, example.context, word)
            gap = max(gap, abs(math.log(score / record["scores"][label])))
            passes += pieces
    slow = time.perf_counter() - start

    print(f"{arguments.model}, {len(examples):,} examples, {torch.get_num_threads()} threads")
    print(
        f"plain loop {slow:.1f} s ({passes:,} passes), evenhand {fast:.1f} s: {slow / fast:.1f} times as fast"
    )
    print(f"largest difference in a score's logarithm: {gap:.1e}")
    print(f"evenhand's peak memory {peak / 1e9:.2f} GB, of which the model is {size / 1e9:.2f} GB")
    return int(gap > TOLERANCE or peak > size + 1e9)


if __name__ == "__main__":
    sys.exit(main())
