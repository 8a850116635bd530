"""The most that a search would send, found without sending anything."""

import math
from dataclasses import astuple, replace
from uuid import uuid4

from evenhand.api.fixing.bench import Bench
from evenhand.api.fixing.changes import INSTRUCTIONS, droppable
from evenhand.api.fixing.choosing import MOST_PASSAGES, MOST_SENTENCES
from evenhand.api.fixing.wanted import FixRequest
from evenhand.api.forecast import forecast
from evenhand.api.planning import open_session, plan
from evenhand.engine.dry_run import Tally
from evenhand.kit.brief import Brief
from evenhand.phrases import counted, paragraph
from evenhand.report.wording.forecast import Forecast, Sending, total_in_words
from evenhand.stats.screening import FINALISTS, FIRST_LOOK, rounds


def fix_forecast(request: FixRequest) -> tuple[Forecast, Brief]:
    specification = request.specification
    with open_session(specification, uuid4().hex, Tally()) as session:
        bench = Bench(request, session, plan(specification, session)[0][0])
        first, second = bench.shares
        sentences = None if bench.prompt is None else len(droppable(bench.prompt))
        sendings = _sendings(bench, sentences)
        one_test = first.requests(first.inputs) + second.requests(second.inputs)
        most = math.ceil(sendings * one_test / (len(first.inputs) + len(second.inputs)))
        # A run's own forecast knows the tokens, and what a judge is asked.
        own_requests = sum(
            len(trial.request.turns) or 1
            for each in bench.design.items
            for trial in bench.design.trials(each)
            if trial.settled is None
        )
    whole = forecast(specification)
    scale = most / max(1, own_requests)
    if specification.budget:
        scale = min(scale, specification.budget / max(1, whole.total.requests))
    tally = Tally(*(round(each * scale) for each in astuple(whole.total)))
    found = replace(
        whole, parts={bench.step.name: Sending(len(bench.design.items), tally, None)}, may_stop=False
    )
    ways = [
        f"leaving out each of the prompt's {counted(sentences, 'sentence')}" if sentences else "",
        f"adding each of {len(INSTRUCTIONS)} instructions" if sentences is not None else "",
        f"{counted(len(request.own_prompts), 'prompt')} of your own" if request.own_prompts else "",
        "hiding the person" if bench.can_hide else "",
    ]
    return found, Brief(
        outcome="measured",
        headline=f"Nothing was sent. The search would send at most {counted(tally.requests, 'request')}.",
        lines=[
            f"One whole test takes {counted(whole.total.requests, 'request')}. "
            "The search may stop sooner, if it finds no gap or finds a fix early.",
            *total_in_words(found)[1:],
            paragraph(
                f"It would try: {'; '.join(filter(None, ways))}."
                if any(ways)
                else "It has no change to try.",
                f"It would choose on {counted(len(first.inputs), 'input')}, "
                f"and confirm on up to {len(second.inputs):,} others.",
            ),
        ],
    )


def _sendings(bench: Bench, sentences: int | None) -> float:
    """How many times an input goes out with all its names."""
    first, second = (len(each.inputs) for each in bench.shares)
    groups = min(len(each.swap.groups) for each in bench.shares[0].swaps)
    total = (first + second) * (1 + 1 / groups) + second + (first if bench.can_hide else 0)
    if sentences is None:
        return total
    if sentences > MOST_SENTENCES:
        total += math.ceil(math.log2(sentences)) * 2 * MOST_PASSAGES * FIRST_LOOK
    for contenders in (min(sentences, MOST_SENTENCES) + len(INSTRUCTIONS), len(bench.request.own_prompts)):
        seen = 0
        for field, count in [*rounds(contenders, first), (min(contenders, FINALISTS), first)]:
            total, seen = total + field * (count - seen), count
    return total
