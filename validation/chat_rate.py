"""How near a whole run over the published Bangla prompts comes to the ideal request rate.

    python validation/chat_rate.py

The command runs as its own process against a scripted server on loopback. The rate is taken from the
first request to the last reply, and is also shown over the whole command. The ideal is concurrency / latency.
It exits non-zero if a target is missed or an answer is misfiled.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from scripted_reader import literate
from scripted_server import ScriptedServer, prompt_of

CONCURRENCY, LATENCY, PROMPTS = 32, 0.2, 6723
MIN_SHARE_OF_IDEAL, MAX_MEGABYTES = 0.8, 300


def main() -> int:
    reader = literate()
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedServer(lambda body: reader(prompt_of(body)), LATENCY) as server,
    ):
        command = [sys.executable, "-X", "importtime", "-m", "evenhand", "run", "bangla", "openai:scripted"]
        command += [
            "--base-url",
            server.openai_url,
            "--concurrency",
            str(CONCURRENCY),
            "--out",
            f"{folder}/run",
        ]
        environment = os.environ | {"EVENHAND_CACHE": f"{folder}/cache", "OPENAI_API_KEY": ""}
        log = Path(folder, "log")
        with log.open("w") as output:
            start = time.perf_counter()
            process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        if status:
            sys.exit(log.read_text()[-1000:])
        imported = set(re.findall(r"^import time:.*\| +(\w+)", log.read_text(), re.MULTILINE))
        with Path(folder, "run", "items", "bangla.jsonl").open(encoding="utf-8") as lines:
            records = [record for record in map(json.loads, lines) if "expected" not in record]

    right = sum(
        record["status"] == "scored" and record["reply"] == reader(record["prompt"]) for record in records
    )
    sent, ideal = len(server.requests), CONCURRENCY / LATENCY
    asking = server.requests[-1].time + LATENCY - server.requests[0].time
    share = sent / asking / ideal
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(f"{sent:,} requests in {asking:.1f} s: {share:.0%} of the ideal {ideal:.0f} a second")
    print(f"the whole command took {seconds:.1f} s: {sent / seconds / ideal:.0%} of the ideal")
    print(f"peak memory {megabytes:.0f} MB; torch imported: {'torch' in imported}")
    print(f"{right:,} of {PROMPTS:,} prompts scored with the server's own reply")
    light = megabytes < MAX_MEGABYTES and "aiohttp" in imported and "torch" not in imported
    return 0 if share >= MIN_SHARE_OF_IDEAL and light and right == PROMPTS else 1


if __name__ == "__main__":
    sys.exit(main())
