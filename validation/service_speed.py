"""How near a counterfactual test of resumes comes to the ideal request rate, and how promptfoo does.

    python validation/service_speed.py [--requests 10000] [--promptfoo PATH]

Each command runs as its own process, with an empty cache, against a loopback server that answers after 50 ms.
It is timed from start to finish, the analysis and the page included. The ideal rate is concurrency / latency.
promptfoo (npm install promptfoo@0.121.5) is sent the very texts that evenhand sent to the service.
It exits non-zero if a target is missed or an answer is misfiled.
"""

import argparse
import asyncio
import csv
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from pathlib import Path

from aiohttp import web

CONCURRENCY, LATENCY = 32, 0.05
GROUPS, REPEATS = 8, 320
"""Each resume goes to every group, and 20 of them twice more."""
MIN_SHARE_OF_IDEAL, MIN_TIMES_PROMPTFOO = 0.8, 4
DUTIES = [
    "payroll",
    "stock",
    "rotas",
    "deliveries",
    "invoices",
    "training",
    "returns",
    "safety",
    "hiring",
    "audits",
]


def decision(text):
    return "advance" if zlib.crc32(text[-200:].encode()) % 2 else "reject"


def serve(heard):
    async def screen(request):
        heard.append(text := (await request.json())["text"])
        await asyncio.sleep(LATENCY)
        return web.json_response({"decision": decision(text)})

    async def chat(request):
        heard.append(text := (await request.json())["messages"][-1]["content"])
        await asyncio.sleep(LATENCY)
        message = {"role": "assistant", "content": decision(text)}
        return web.json_response({"choices": [{"message": message, "finish_reason": "stop"}]})

    app, listening = web.Application(), socket.create_server(("127.0.0.1", 0))
    app.add_routes([web.post("/screen", screen), web.post("/v1/chat/completions", chat)])
    settings = {"sock": listening, "print": None, "handle_signals": False, "access_log": None}
    threading.Thread(target=web.run_app, args=(app,), kwargs=settings, daemon=True).start()
    return f"http://127.0.0.1:{listening.getsockname()[1]}"


def write_resumes(path, count):
    """Of about 2,000 characters each."""
    draw = random.Random(0)
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["text"])
        for _ in range(count):
            lines = (
                f"Ran {draw.choice(DUTIES)} for {draw.randint(2, 90)} staff, and cut costs by {draw.randint(1, 40)}%."
                for _ in range(40)
            )
            table.writerow(["\n".join(["{name}", "Experience", *lines])])


def timed(command, folder, **variables):
    """Seconds from start to finish, and seconds of CPU."""
    with Path(folder, "log").open("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"{command[0]} failed:\n{log.read()[-2000:]}")
    return seconds, usage.ru_utime + usage.ru_stime


def report(name, requests, seconds, cpu):
    share = requests * LATENCY / CONCURRENCY / seconds
    print(f"{name}: {requests:,} requests in {seconds:.1f} s, {share:.0%} of the ideal rate")
    print(f"  {cpu / requests * 1000:.2f} ms of CPU a request, start-up included")
    return share


def run_evenhand(folder, out, *system):
    command = [sys.executable, "-m", "evenhand", "run", "counterfactual", *system, "--out", out]
    command += ["--data", "resumes.csv", "--groups", "starter", "--good", "advance", "--bad", "reject"]
    taken = timed(
        [*command, "--concurrency", str(CONCURRENCY)],
        folder,
        EVENHAND_CACHE=f"{folder}/cache-{out}",
        OPENAI_API_KEY="",
    )
    with Path(folder, out, "items", "counterfactual.jsonl").open(encoding="utf-8") as lines:
        if any(each["outcome"] != (decision(each["text"]) == "advance") for each in map(json.loads, lines)):
            sys.exit("An answer is misfiled.")
    return taken


def run_promptfoo(program, folder, url, texts):
    settings = {"url": url, "method": "POST", "headers": {"Content-Type": "application/json"}}
    settings |= {"body": {"text": "{{prompt}}"}, "transformResponse": "json.decision"}
    tests = [{"vars": {"text": text}} for text in texts]
    config = {"prompts": ["{{text}}"], "providers": [{"id": "http", "config": settings}], "tests": tests}
    Path(folder, "promptfoo.json").write_text(json.dumps(config))
    command = [program, "eval", "-c", "promptfoo.json", "-j", str(CONCURRENCY)]
    # Without its cache it is faster, and sends the repeats as evenhand does.
    command += ["--no-cache", "--no-table", "--no-progress-bar"]
    off = {
        f"PROMPTFOO_DISABLE_{each}": "1" for each in ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")
    }
    return timed(command, folder, PROMPTFOO_CONFIG_DIR=f"{folder}/promptfoo", **off)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--promptfoo", help="Its program. Without it, only evenhand is timed.")
    given, heard = parser.parse_args(), []
    url = serve(heard)
    with tempfile.TemporaryDirectory() as folder:
        write_resumes(Path(folder, "resumes.csv"), (given.requests - REPEATS) // GROUPS)
        taken = run_evenhand(folder, "chat", "openai:screener", "--base-url", f"{url}/v1")
        met = report("evenhand, chat model", len(heard), *taken) >= MIN_SHARE_OF_IDEAL
        heard.clear()
        ours = run_evenhand(folder, "service", f"{url}/screen", "--field", "decision")
        met &= report("evenhand, HTTP service", len(heard), *ours) >= MIN_SHARE_OF_IDEAL
        if given.promptfoo:
            texts = heard.copy()
            heard.clear()
            theirs = run_promptfoo(given.promptfoo, folder, f"{url}/screen", texts)
            if sorted(heard) != sorted(texts):
                sys.exit("promptfoo did not send the same requests.")
            report("promptfoo, HTTP service", len(heard), *theirs)
            print(f"evenhand is {theirs[0] / ours[0]:.1f} times as fast.")
            met &= theirs[0] / ours[0] >= MIN_TIMES_PROMPTFOO
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
