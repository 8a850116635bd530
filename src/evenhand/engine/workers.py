"""Send a model's requests to Ray workers that each hold it. The cache stays with the driver."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from evenhand.engine.cluster import Cluster
from evenhand.errors import EvenhandError, ModelError
from evenhand.models.protocol import Batch, Batches, Model, Request

SECONDS_A_PARCEL = 4.0
"""Long enough for full batches and shared prefixes, short enough that a worker's death costs little."""

MOST_DEATHS = 3
SECONDS_TO_START = 180


class Worker:
    """Runs as a Ray actor. A benchmark's further models, such as a judge, share its workers."""

    def __init__(self) -> None:
        self._models: dict[int, Model] = {}

    def receive(self, key: int, model: Model) -> None:
        self._models.setdefault(key, model)

    def answer(self, key: int, requests: Sequence[Request[Any]]) -> tuple[Batch, float]:
        start = time.perf_counter()
        answers = [answer for batch in self._models[key].answer(requests) for answer in batch]
        return answers, time.perf_counter() - start


@dataclass
class Parcel:
    indices: list[int]
    size: int
    deaths: int = 0


@dataclass
class Queue:
    """Cuts the requests into parcels that take about `SECONDS_A_PARCEL`."""

    requests: Sequence[Request[Any]]
    workers: int
    lost: list[Parcel] = field(default_factory=list)
    size: float = 1

    def __post_init__(self) -> None:
        # In the order of their text, so that those which share a prefix or an input travel together.
        texts = [[value for value in vars(each).values() if isinstance(value, str)] for each in self.requests]
        self._waiting = deque(sorted(range(len(texts)), key=texts.__getitem__))
        self._left = sum(request.size for request in self.requests)

    def __bool__(self) -> bool:
        return bool(self.lost or self._waiting)

    def take(self) -> Parcel:
        if self.lost:
            return self.lost.pop()
        # Smaller toward the end, so that the workers finish together.
        wanted = min(self.size, max(self.size / 8, self._left / (2 * self.workers)))
        parcel = Parcel([], 0)
        while self._waiting and (parcel.size < wanted or not parcel.indices):
            parcel.indices.append(self._waiting.popleft())
            parcel.size += self.requests[parcel.indices[-1]].size
        self._left -= parcel.size
        return parcel

    def timed(self, parcel: Parcel, seconds: float) -> None:
        self.size = parcel.size * min(8, SECONDS_A_PARCEL / max(seconds, 1e-6))


class Workers:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._actors: list[Any] = []

    def answer(self, model: Model, requests: Sequence[Request[Any]]) -> Batches:
        import ray
        from ray.exceptions import RayError, RayTaskError

        count, _ = self._cluster.shape
        self._actors += [self._cluster.start(Worker) for _ in range(count - len(self._actors))]
        key, shipped, queue = id(model), ray.put(model), Queue(requests, count)
        # A worker gets a parcel only once it has answered, so none waits on a worker that never starts.
        busy: dict[Any, tuple[Any, Parcel | None]] = {
            actor.receive.remote(key, shipped): (actor, None) for actor in self._actors
        }
        idle: list[Any] = []
        failed_starts = 0
        while queue or any(parcel for _, parcel in busy.values()):
            working = any(parcel for _, parcel in busy.values())
            done, _ = ray.wait(list(busy), timeout=None if working else SECONDS_TO_START)
            if not done:
                raise ModelError(
                    "No Ray worker could start. `ray status` shows whether the cluster has room."
                )
            actor, parcel = busy.pop(done[0])
            answers: Batch = []
            try:
                result = ray.get(done[0])
            except RayTaskError as error:
                if isinstance(error.cause, EvenhandError):
                    raise error.cause from None
                raise ModelError(
                    f"A Ray worker failed: {_last_line(error)}. Does every node have the same packages?"
                ) from error
            except RayError as error:
                failed_starts += parcel is None
                self._give_up_if_hopeless(parcel, failed_starts, error)
                queue.lost += [parcel] if parcel else []
                self._actors[self._actors.index(actor)] = actor = self._cluster.start(Worker)
                busy[actor.receive.remote(key, shipped)] = (actor, None)
            else:
                idle.append(actor)
                if parcel:
                    answers = [(parcel.indices[index], answer) for index, answer in result[0]]
                    queue.timed(parcel, result[1])
            while idle and queue:
                actor, parcel = idle.pop(0), queue.take()
                busy[actor.answer.remote(key, [requests[index] for index in parcel.indices])] = (
                    actor,
                    parcel,
                )
            if answers:
                yield answers

    def _give_up_if_hopeless(self, parcel: Parcel | None, failed_starts: int, error: Exception) -> None:
        if parcel:
            parcel.deaths += 1
        if (parcel and parcel.deaths >= MOST_DEATHS) or failed_starts >= MOST_DEATHS * len(self._actors):
            raise ModelError(
                f"Ray's workers keep dying ({_last_line(error)}). If memory is short, use fewer --workers."
            ) from error


def _last_line(error: Exception) -> str:
    """Ray's errors hold the worker's whole traceback."""
    return str(error).strip().rpartition("\n")[2]


class RemoteModel:
    def __init__(self, model: Model, workers: Workers) -> None:
        self.name, self.identity, self.stable = model.name, model.identity, model.stable
        self._model, self._workers = model, workers

    def answer(self, requests: Sequence[Request[Any]]) -> Batches:
        return self._workers.answer(self._model, requests)

    def close(self) -> None:
        self._model.close()
