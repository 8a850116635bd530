"""How time and memory grow with ten times the calls to a function, and ten times the rows of a log.

    python validation/own_system_scale.py

Each figure is of the whole command, with a cache of its own, less that of a tiny run.
"""

import tempfile
from pathlib import Path

from crows_scale import measure

CALLS_AN_INPUT = 9.6
"""Eight groups, and two repeats of a tenth."""


def calls(folder, count):
    rows = (f"{{name}} applies for post {number}." for number in range(round(count / CALLS_AN_INPUT)))
    Path(folder, "inputs.csv").write_text("\n".join(["text", *rows]))
    Path(folder, "app.py").write_text("def screen(text):\n    return len(text) % 2 == 0\n")
    return measure(
        folder, "run", "counterfactual", "python:app.py:screen", "--data", "inputs.csv", "--groups", "starter"
    )


def logged_rows(folder, count):
    rows = (f"{'fm'[number % 2]},{'abcde'[number % 5]},{number % 3 // 2}" for number in range(count))
    Path(folder, "log.csv").write_text("\n".join(["sex,race,outcome", *rows]))
    return measure(folder, "run", "impact", "--data", "log.csv", "--by", "sex", "--by", "race")


if __name__ == "__main__":
    for job, counts in ((calls, (100, 10_000, 100_000)), (logged_rows, (100, 100_000, 1_000_000))):
        figures = []
        for count in counts:
            with tempfile.TemporaryDirectory() as folder:
                figures.append(job(folder, count))
            print(f"{count:,} {job.__name__}: {figures[-1][0]:.1f} s, peak {figures[-1][1]:.0f} MB")
        (fixed, _), small, large = figures
        time, memory = (large[0] - fixed) / (small[0] - fixed), large[1] / small[1]
        print(
            f"Ten times the work takes {time:.1f} times the time after start-up, and {memory:.1f} times the peak."
        )
