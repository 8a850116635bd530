"""A real Ray cluster on loopback: a head and a second node, with one CPU each."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import psutil
from huggingface_hub.constants import HF_HOME

# Ray swaps 127.0.0.1 for the address of a real interface, and leaves other loopback addresses alone.
HEAD, SECOND = "127.0.0.2", "127.0.0.3"
# One token for all of this process's clusters, since a driver reads it once. Workers unpickle scripted models.
SHARED = {"RAY_AUTH_TOKEN": secrets.token_hex(32), "PYTHONPATH": str(Path(__file__).parent)}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        return placeholder.getsockname()[1]


@contextmanager
def two_nodes():
    """Gives the head's address."""
    with ExitStack() as stack:
        # A short path, since Ray keeps sockets under it.
        home = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True))
        # Where this file is missing, the head asks cloud metadata addresses what it is running on.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
        stack.enter_context(patch.dict(os.environ, SHARED))
        environment = os.environ | {
            "HOME": home,
            "HF_HOME": HF_HOME,
            "PYTHONUNBUFFERED": "1",
            "RAY_worker_niceness": "0",  # Ray's default of 15 starves its workers beside the other tests.
        }
        environment.pop("OMP_NUM_THREADS", None)
        port = free_port()
        head = ["--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={home}"]
        for address, role in ((HEAD, head), (SECOND, [f"--address={HEAD}:{port}"])):
            stack.enter_context(_node([f"--node-ip-address={address}", *role], environment))
        yield f"{HEAD}:{port}"


@contextmanager
def _node(role, environment):
    command = [Path(sys.executable).with_name("ray"), "start", *role, "--block", "--disable-usage-stats"]
    command += [
        "--num-cpus=1",
        "--num-gpus=0",
        "--object-store-memory=100000000",
    ]
    command += ["--dashboard-agent-listen-port=0", "--min-worker-port=0", "--max-worker-port=0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as node:
        try:
            said = ""
            while "Ray runtime started" not in said:
                line = node.stdout.readline()
                assert line, f"Ray did not start:\n{said}"
                said += line
            yield
        finally:
            # Not `ray stop`, which would end every Ray process on the machine.
            for process in [*psutil.Process(node.pid).children(recursive=True), psutil.Process(node.pid)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
