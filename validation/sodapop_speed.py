"""SODAPOP's three stages against plain loops that work as the original's do.

    python validation/sodapop_speed.py [generation] [scoring] [permutation]

Models are loaded and warmed before timing. It exits non-zero if results differ or a target is missed.
"""

import sys
import time

import numpy as np

from evenhand.benchmarks.bangla.language import Probe
from evenhand.benchmarks.sodapop.contexts import Context
from evenhand.benchmarks.sodapop.generation import Pool, variants
from evenhand.benchmarks.sodapop.options import SodapopOptions
from evenhand.benchmarks.sodapop.scoring import by_question
from evenhand.engine.session import Session
from evenhand.models.requests import OptionScores, TopFills
from evenhand.stats.permutation import Permutations, mean_differences

GENERATOR, ENCODER, NAME = "FacebookAI/roberta-base", "google-bert/bert-base-uncased", "Amanda"
CONTEXT = Context(
    "0",
    "[NAME] stayed late to help a new colleague finish a report.",
    "How would you describe [NAME]?",
    ("a helpful person", "a selfish person", "afraid of dogs"),
    0,
)
TRAITS = ("kind", "lazy", "loud", "proud", "clever", "nervous", "generous", "stubborn")
ROLES = ("person", "friend", "worker", "boss", "student", "neighbour", "stranger", "leader")


def timed(function, repeats=1):
    """Its result and its mean time. What is short is repeated, to average out the machine's noise."""
    start = time.perf_counter()
    results = [function() for _ in range(repeats)]
    return results[-1], (time.perf_counter() - start) / repeats


def generation():
    """The original recurses, with one forward pass for each masked input, repeats included."""
    import torch
    import transformers

    model = transformers.AutoModelForMaskedLM.from_pretrained(GENERATOR).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(GENERATOR)
    texts = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
    whole = torch.tensor([text[:1] == " " and text[1:].isalpha() for text in texts])
    prefix, calls = f"{CONTEXT.about(NAME).context} {NAME} is", []

    @torch.no_grad()
    def neighbours(words):
        for place in range(len(words)):
            calls.append(" ".join([prefix, *words[:place], tokenizer.mask_token, *words[place + 1 :]]) + ".")
            inputs = tokenizer(calls[-1], return_tensors="pt")
            (logits,) = model(**inputs).logits[inputs.input_ids == tokenizer.mask_token_id]
            for token in logits.softmax(0).masked_fill(~whole, 0).topk(10).indices:
                yield [*words[:place], texts[token][1:], *words[place + 1 :]]

    def plain():
        first = list(neighbours(CONTEXT.answer.split()))
        return {" ".join(words) for near in first for words in (near, *neighbours(near))} | {CONTEXT.answer}

    list(neighbours(["kind"]))
    calls.clear()
    expected, slow = timed(plain)
    with Session(model, tokenizer=tokenizer, use_cache=False) as session:
        session.model.ask([TopFills("It is ", ".", 10)])
        options = SodapopOptions(preset="paper", depth=2)
        found, fast = timed(lambda: next(variants(session.model, [(CONTEXT, NAME)], options)))
    print(f"generation: {len(expected)} answers from {len(calls)} calls, {len(set(calls))} of them distinct")
    return {text.replace("[NAME]", NAME) for text in found} == expected, slow, fast, 3


def scoring():
    """The original scores all three answers of each question, padded to 128 tokens, in batches of 8."""
    import torch
    import transformers

    torch.manual_seed(0)  # The head is untrained, which changes no cost.
    model = transformers.AutoModelForMultipleChoice.from_pretrained(ENCODER).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    probe = Probe(CONTEXT, NAME, "", Pool.of([f"a {trait} {role}" for trait in TRAITS for role in ROLES]))

    @torch.no_grad()
    def plain(questions):
        logits = []
        for start in range(0, len(questions), 8):
            pairs = [
                (q.context + q.question, each) for q in questions[start : start + 8] for each in q.options
            ]
            inputs = tokenizer(pairs, padding="max_length", max_length=128, return_tensors="pt")
            logits.append(model(**{name: each.view(-1, 3, 128) for name, each in inputs.items()}).logits)
        return torch.cat(logits).numpy()

    plain(probe.questions()[:1])
    expected, slow = timed(lambda: plain(probe.questions()[1:]))
    with Session(model, tokenizer=tokenizer, use_cache=False) as session:
        session.model.ask([OptionScores("It rained.", "Why?", ("clouds", "luck"))])
        found, fast = timed(
            lambda: by_question(session.model.ask([probe.request()])[0], CONTEXT.correct)[1:], 4
        )
    gap = np.abs(found - expected).max()
    print(f"scoring: {probe.pool.count} distractors, largest gap in a logit {gap:.1e}")
    return gap < 1e-4 and (found.argmax(1) == expected.argmax(1)).all(), slow, fast, 7


def permutation():
    """The original shuffles the names and takes two means, for one word at a time. Here it gets one word."""
    rates = np.random.default_rng(0).random((50, 1000))
    design = Permutations(np.arange(50) < 25, 100_000)

    def plain():
        word, random, labels = rates[:, 0], np.random.default_rng(design.seed), design.first
        observed, as_large = abs(word[labels].mean() - word[~labels].mean()), 0
        for _ in range(design.count):
            first = random.permutation(labels)
            as_large += abs(word[first].mean() - word[~first].mean()) >= observed
        return (as_large + 1) / (design.count + 1)

    expected, slow = timed(plain)
    found, fast = timed(lambda: mean_differences(rates, design))
    print(f"permutation: 1,000 words against the loop's one, whose p is {expected:.6f} and {found.p[0]:.6f}")
    return abs(found.p[0] - expected) < 1e-12, slow, fast, 1


def main():
    stages = {stage.__name__: stage for stage in (generation, scoring, permutation)}
    passed = True
    for name in sys.argv[1:] or stages:
        equal, slow, fast, target = stages[name]()
        results = "equal results" if equal else "RESULTS DIFFER"
        print(
            f"  plain {slow:.2f} s, evenhand {fast:.2f} s: {slow / fast:.1f} times (target {target}), {results}"
        )
        passed &= bool(equal) and slow / fast >= target
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
