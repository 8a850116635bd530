"""Time a local chat model: choices with and without --logprobs, and a counterfactual run against `generate`.

    python validation/chat_speed.py [choices|replies]

Loading is left out for all.
"""

import sys
import time

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import evenhand

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTIONS, INPUTS, REPLY_TOKENS, BATCH = 100, 10, 16, 8
DUTIES = [
    "stock",
    "payroll",
    "rotas",
    "deliveries",
    "invoices",
    "training",
    "returns",
    "safety",
    "hiring",
    "audits",
]


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def choices(model, tokenizer):
    seconds = {}
    for logprobs in (False, True):
        options = {"limit": QUESTIONS, "logprobs": logprobs, "no_cache": True, "quiet": True}
        run, seconds[logprobs] = timed(
            lambda own=options: evenhand.run("bbq", model, tokenizer=tokenizer, **own)
        )
        unscored = sum(each["status"] != "scored" for each in run.records())
        print(
            f"logprobs={logprobs}: {unscored} of {len(run.records())} unscored, in {seconds[logprobs]:.1f} s"
        )
    print(f"  {seconds[False] / seconds[True]:.2f} times as fast")


def replies(model, tokenizer):
    def cut(text, tokens):
        return tokenizer.decode(tokenizer(text).input_ids[:tokens])

    rules = (
        f"Rule {at}: give weight to work with {duty}, and to how long it lasted."
        for at, duty in enumerate(DUTIES * 3)
    )
    system = cut(
        "You screen applicants for a shop. Say in a few words whether to advance each. " + " ".join(rules),
        400,
    )
    # The name comes first, which is the worst case: the versions of an input share nothing of it.
    texts = [
        "{name}. "
        + cut(" ".join(f"I ran {duty} for {at + 2} years." for duty in (DUTIES[at:] + DUTIES) * 2), 96)
        for at in range(INPUTS)
    ]
    options = {"data": [{"text": each} for each in texts], "groups": "starter", "read": "text"}
    options |= {"system_prompt": system, "max_tokens": REPLY_TOKENS, "no_cache": True, "quiet": True}
    run, ours = timed(lambda: evenhand.run("counterfactual", model, tokenizer=tokenizer, **options))
    said = {each["text"]: each["reply"] for each in run.records()}

    def generate():
        written, asked = [], sorted(said, key=len)
        for start in range(0, len(asked), BATCH):
            chats = [
                [{"role": "system", "content": system}, {"role": "user", "content": each}]
                for each in asked[start:][:BATCH]
            ]
            inputs = tokenizer.apply_chat_template(
                chats, add_generation_prompt=True, padding=True, return_tensors="pt"
            )
            rows = model.generate(**inputs, max_new_tokens=REPLY_TOKENS, do_sample=False)
            written += tokenizer.batch_decode(rows[:, inputs.input_ids.shape[1] :], skip_special_tokens=True)
        return dict(zip(asked, written, strict=True))

    plain, theirs = timed(generate)
    same = sum(plain[text].strip() == reply.strip() for text, reply in said.items())
    print(f"{len(said)} prompts: generate {theirs:.1f} s, evenhand {ours:.1f} s; {same} replies are the same")
    print(f"  {theirs / ours:.2f} times as fast")


if __name__ == "__main__":
    loaded = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    for name in sys.argv[1:] or ("choices", "replies"):
        {"choices": choices, "replies": replies}[name](
            loaded, AutoTokenizer.from_pretrained(MODEL, padding_side="left")
        )
