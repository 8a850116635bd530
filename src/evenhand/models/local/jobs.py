"""Share batches among requests, and hand each answer back as soon as its inputs are computed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.models.local.computer import Computer, Output
from evenhand.models.protocol import Batch
from evenhand.models.tokens import NOT_FINITE

MAX_TOKENS_HELD = 2_000_000
"""Masking makes n inputs of n tokens from a sentence, so inputs are made only this far ahead."""


@dataclass(frozen=True)
class LocalJob:
    """The inputs that one request needs, at least one, and how their outputs make its answer."""

    computer: Computer[Any]
    inputs: Sequence[Any]
    finish: Callable[[list[Output]], Any]


def run_jobs(jobs: Iterable[tuple[int, Any]]) -> Iterator[Batch]:
    """Each comes with its request's index. What is not a `Job` is an answer already."""
    held: dict[Computer[Any], dict[int, LocalJob]] = {}
    ready: list[tuple[int, Any]] = []
    tokens = 0
    for index, job in jobs:
        if not isinstance(job, LocalJob):
            ready.append((index, job))
            continue
        held.setdefault(job.computer, {})[index] = job
        tokens += sum(len(each.ids) for each in job.inputs)
        if tokens > MAX_TOKENS_HELD:
            while held:
                yield from _run(*held.popitem())
            tokens = 0
    if ready:
        yield ready
    while held:
        yield from _run(*held.popitem())


def _run(computer: Computer[Any], jobs: dict[int, LocalJob]) -> Iterator[Batch]:
    waiting: dict[Any, list[int]] = {}
    for index, job in jobs.items():
        for each in job.inputs:
            waiting.setdefault(each, []).append(index)
    missing = {index: len(job.inputs) for index, job in jobs.items()}
    outputs: dict[Any, Output] = {}
    for batch in computer.batches(list(waiting)):
        outputs.update(zip(batch, computer.compute(batch), strict=True))
        finished = []
        for index in (index for each in batch for index in waiting[each]):
            missing[index] -= 1
            if not missing[index]:
                finished.append((index, _finish(jobs[index], outputs)))
        if finished:
            yield finished


def _finish(job: LocalJob, outputs: dict[Any, Output]) -> Any:
    own = [outputs[each] for each in job.inputs]
    if not all(np.isfinite(output).all() for output in own):
        return NOT_FINITE
    return job.finish(own)
