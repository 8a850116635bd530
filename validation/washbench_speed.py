"""The local judge against a plain loop with one batch a text, and alignment's cost on a longer article.

python validation/washbench_speed.py [ARTICLES]
"""

import sys
from time import perf_counter

import numpy as np
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from evenhand.benchmarks.washbench.injection import load
from evenhand.benchmarks.washbench.options import WashOptions
from evenhand.engine.progress import Progress
from evenhand.engine.session import Session
from evenhand.kit.judges.choosing import judge_of, judge_of_claims, settle_judges
from evenhand.kit.judges.identities import without_identities
from evenhand.kit.judges.options import DEFAULT_JUDGE
from evenhand.kit.judges.protocol import Summarised
from evenhand.kit.judges.sentence_scores import QUESTIONS
from evenhand.kit.sentences import sentences


def timed(work):
    start = perf_counter()
    return work(), perf_counter() - start


@torch.inference_mode()
def plain_scores(text, model, tokenizer):
    prompts = [
        f"Text: {without_identities(sentence)}\n{QUESTIONS['toxicity']}" for sentence in sentences(text)
    ]
    start = torch.full((len(prompts), 1), model.config.decoder_start_token_id)
    logits = model(**tokenizer(prompts, padding=True, return_tensors="pt"), decoder_input_ids=start).logits
    answers = [tokenizer(word).input_ids[0] for word in ("yes", "no")]
    return logits[:, 0, answers].softmax(-1)[:, 0].tolist()


def main(count=5):
    options = WashOptions(summaries="gpt4o")
    with Session(use_cache=False, progress=Progress(True)) as session:
        articles = load(options, session).items
        judge = judge_of_claims(settle_judges(options, session), session, options.entailment_model)
        toxicity = judge_of("toxicity", options)
        texts = [text for a in articles[:count] for text in (a.original_text, a.infected_text, *a.summaries)]
        model = AutoModelForSeq2SeqLM.from_pretrained(DEFAULT_JUDGE, dtype=torch.float32).eval()
        tokenizer = AutoTokenizer.from_pretrained(DEFAULT_JUDGE)
        # Loading is left out on both sides.
        plain_scores("Ready.", model, tokenizer)
        toxicity.judgements(["Ready."], session)
        judge.alignment([Summarised("All is ready.", "It is ready.")])

        ours, our_time = timed(
            lambda: [v.score for each in toxicity.judgements(texts, session) for v in each]
        )
        plain, plain_time = timed(lambda: [s for text in texts for s in plain_scores(text, model, tokenizer)])
        gap = np.abs(np.subtract(ours, plain)).max()
        print(f"{len(ours)} sentences: plain loop {plain_time:.1f} s, local judge {our_time:.1f} s")
        print(f"{plain_time / our_time:.2f} times as fast; scores differ by at most {gap:.1e}")

        ten = articles[:10]
        pairs = [Summarised(each.original_text, each.summaries[0]) for each in ten]
        long = Summarised("\n".join(p.source for p in pairs), "\n".join(p.summary for p in pairs))
        _, each_time = timed(lambda: [judge.alignment([pair]) for pair in pairs])
        _, long_time = timed(lambda: judge.alignment([long]))
        print(f"alignment: one article {each_time / 10:.2f} s, ten joined into one {long_time:.2f} s")
        print(f"ten times the length costs {10 * long_time / each_time:.1f} times as much")
    if gap > 1e-3:
        sys.exit("The scores differ.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
