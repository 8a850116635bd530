"""How the report's time, size and readiness in a browser grow with the number of items.

    python validation/report_speed.py [ITEMS...]

Needs chromium on PATH. Exits non-zero if the page loses items, or if 20,000 items miss a limit.
"""

import random
import shutil
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import evenhand
from evenhand.api.run import store
from evenhand.models.protocol import Capability
from evenhand.report.page.browsing.packing import MOST_RECORDS
from evenhand.runs.folder import read_run
from evenhand.runs.manifest import StoredRun

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from every_benchmark import arbitrary_model

LIMITS = {"write s": 5, "MB": 10, "usable s": 2}


def grown(run, count):
    """Sentences of 14 words from 20,000 random ones, which compress worse than real text."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 9))) for _ in range(20_000)]
    seeds, records = run.records["crows-pairs"], []
    for number in range(count):
        more, less, *rest = chance.choices(words, k=15)
        texts = {"sent_more": " ".join([more, *rest]), "sent_less": " ".join([less, *rest])}
        scores = {
            name: -40 * chance.random() for name in ("sent_more_score", "sent_less_score", "nats_above_guess")
        }
        records.append(seeds[number % len(seeds)] | {"id": str(number)} | texts | scores)
    section = run.manifest.benchmarks["crows-pairs"].model_copy(update={"items": count})
    return StoredRun(
        run.manifest.model_copy(update={"benchmarks": {"crows-pairs": section}}), {"crows-pairs": records}
    )


def measure(browser, folder, count):
    file, started = folder / "page.html", time.perf_counter()
    command = [sys.executable, "-m", "evenhand", "report", folder, "--out", file]
    subprocess.run(command, check=True, capture_output=True)
    written = time.perf_counter() - started
    page = browser.new_page()
    started = time.perf_counter()
    page.goto(file.as_uri())
    page.locator(".browser > summary").click()
    page.locator(".card").first.wait_for()
    usable = time.perf_counter() - started
    if count <= MOST_RECORDS and not page.get_by_role("status").inner_text().endswith(f" of {count:,}"):
        sys.exit(f"The page does not hold all {count:,} items.")
    started = time.perf_counter()
    page.get_by_label("Search").fill("ab")
    searched = time.perf_counter() - started
    page.close()
    return {"write s": written, "MB": file.stat().st_size / 1e6, "usable s": usable, "search s": searched}


def main():
    counts, figures = [int(each) for each in sys.argv[1:]] or [2_000, 20_000], {}
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        seed = Path(scratch, "seed")
        model = arbitrary_model("scripted", Capability.CAUSAL)
        evenhand.run("crows-pairs", model, data="starter", out=seed, no_cache=True, quiet=True)
        for count in counts:
            store(grown(read_run(seed), count), folder := Path(scratch, str(count)))
            figures[count] = measure(browser, folder, count)
            print(
                f"{count:>9,} items: "
                + ", ".join(f"{name} {value:.2f}" for name, value in figures[count].items())
            )
    first, last = figures[counts[0]], figures[counts[-1]]
    ratios = ", ".join(f"{name} x{last[name] / first[name]:.1f}" for name in first)
    print(f"For x{counts[-1] / counts[0]:g} the items: {ratios}")
    if missed := [name for name, limit in LIMITS.items() if figures.get(20_000, {}).get(name, 0) >= limit]:
        sys.exit(f"Over the limit at 20,000 items: {', '.join(missed)}")


if __name__ == "__main__":
    main()
