"""Reach a Ray cluster, and start workers on it."""

import logging
import os
import re
import socket
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from functools import cached_property
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from evenhand.errors import InputError, ModelError
from evenhand.phrases import first_line

SECONDS_TO_CONNECT = 20
LOOPBACK = "127.0.0.2" if sys.platform == "linux" else None
"""On Linux, Ray swaps 127.0.0.1 for a real interface. Elsewhere it stays on loopback by itself."""


class Cluster:
    """Ray starts only when something must be computed, so a cached run stays quick."""

    def __init__(self, address: str, workers: int | None, device: str, stack: ExitStack) -> None:
        if not find_spec("ray"):
            raise InputError("--ray needs evenhand's ray extra: pip install ray.")
        if device.startswith("cuda:"):
            raise InputError("Ray gives each worker a GPU of its own. Use --device cuda, with no number.")
        if address != "local":
            _require_listener(address)
        self._address, self._wanted, self._device, self._stack = address, workers, device, stack

    @cached_property
    def shape(self) -> tuple[int, dict[str, int]]:
        """The number of workers, and what each reserves: one GPU where there are any, else a share of the CPUs."""
        import ray

        if not ray.is_initialized():
            self._stack.callback(ray.shutdown)
            self._connect()
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        gpus = 0 if self._device == "cpu" else sum(map(own_gpus, nodes))
        cores = [int(node["CPU"]) for node in nodes if node.get("CPU")]
        count, most = self._wanted or gpus or len(cores), gpus or sum(cores)
        if not 0 < count <= most:
            raise InputError(
                f"The cluster has {most} {'GPUs' if gpus else 'CPUs'}, too few for {count or 1} --workers."
            )
        if gpus:
            return count, {"num_gpus": 1, "num_cpus": 0}
        each = max(size for size in range(1, max(cores) + 1) if sum(own // size for own in cores) >= count)
        return count, {"num_cpus": each}

    def start(self, worker: type) -> Any:
        import ray

        # Ray limits a worker's threads to the CPUs that it reserves.
        actor: Any = ray.remote(worker).options(**self.shape[1]).remote()
        self._stack.callback(ray.kill, actor)
        return actor

    def _connect(self) -> None:
        from unittest.mock import patch

        import ray

        quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
        if self._address == "local":
            # With no dashboard, Ray's API server only gathers usage statistics. It asks the cloud providers'
            # metadata addresses for them even when they are turned off, and no setting leaves it out.
            with (
                patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
                patch("ray._private.node.Node.start_api_server"),
            ):
                ray.init("local", include_dashboard=False, _node_ip_address=LOOPBACK, **quiet)
            return
        joined: Future[object] = Future()

        def join() -> None:
            try:
                joined.set_result(ray.init(self._address, **quiet))
            except Exception as error:
                joined.set_exception(error)

        # Ray itself goes on trying for many minutes where the port belongs to something else.
        threading.Thread(target=join, daemon=True).start()
        try:
            joined.result(SECONDS_TO_CONNECT)
        except Exception as error:
            cause = first_line(error) or f"no answer within {SECONDS_TO_CONNECT} s"
            raise _unreachable(self._address, cause) from error


def own_gpus(resources: Mapping[str, float]) -> int:
    """Ray counts Apple silicon as one GPU, which all of a machine's workers can share."""
    is_apple = any(re.fullmatch(r"accelerator_type:M\d(-\w+)?", name) for name in resources)
    return 0 if is_apple else int(resources.get("GPU", 0))


def _require_listener(address: str) -> None:
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise InputError(f"--ray cannot be {address}. Give local, or the head node's HOST:PORT.")
    try:
        socket.create_connection((host, port), timeout=5).close()
    except OSError as error:
        raise _unreachable(address, error.strerror or str(error)) from None


def _unreachable(address: str, cause: str) -> ModelError:
    return ModelError(
        f"The Ray cluster at {address} cannot be reached ({cause}). Check the address that `ray start --head` "
        "printed, and run this on one of the cluster's nodes."
    )
