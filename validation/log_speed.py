"""CPU time and memory of a log of a million rows, against those of another version.

    python validation/log_speed.py OTHER_SRC [ROWS]

OTHER_SRC is the `src` folder of a checkout, such as the last release's. Each figure is of the whole command.
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

OWN_SRC = Path(__file__).parents[1] / "src"
LOGS = {
    "decisions": ["--outcome", "status", "--good", "Hired"],
    "scores": ["--outcome", "score"],
    "decisions by job and vacancy": [
        "--outcome",
        "status",
        "--good",
        "Hired",
        "--within",
        "job",
        "--cluster",
        "vacancy",
    ],
}


def write_log(path, count):
    pick = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        file.write("sex,race,job,vacancy,status,score\n")
        for _ in range(count):
            vacancy, score = pick.randrange(2000), pick.random()
            status = "Hired" if score > 0.7 else "Rejected"
            file.write(
                f"{pick.choice('FM')},{pick.choice('ABCDE')},job {vacancy % 5},{vacancy},{status},{score:.6f}\n"
            )


def measure(source, folder, options):
    """Seconds of CPU, and peak memory in MB."""
    command = [
        sys.executable,
        "-m",
        "evenhand",
        "run",
        "impact",
        "--data",
        "log.csv",
        "--by",
        "sex",
        "--by",
        "race",
    ]
    environment = os.environ | {"PYTHONPATH": str(Path(source).resolve()), "EVENHAND_CACHE": folder}
    process = subprocess.Popen([*command, *options], cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main(other, count=1_000_000):
    with tempfile.TemporaryDirectory() as folder:
        write_log(Path(folder, "log.csv"), int(count))
        for name, options in LOGS.items():
            (then, had), (now, has) = (measure(source, folder, options) for source in (other, OWN_SRC))
            print(
                f"{name}: {now:.1f} s against {then:.1f} s, a ratio of {now / then:.2f}; memory {has / had:.2f}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
