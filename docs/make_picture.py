"""Remake docs/report.png from the README's first test. Needs chromium on PATH.

python docs/make_picture.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

COMMANDS = (
    "init",
    "run counterfactual python:evenhand-example/screener.py:biased --data evenhand-example/applications.csv"
    " --good advance --bad reject --groups starter --out runs/first",
)
WIDTH = 1000


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        for command in COMMANDS:
            subprocess.run([sys.executable, "-m", "evenhand", *command.split()], cwd=scratch, check=True)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-lcd-text"]
        )
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto(Path(scratch, "runs/first/report.html").as_uri())
        chart = page.locator("[data-benchmark] figure").first.bounding_box()
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": chart["y"] + chart["height"] + 12}
        page.screenshot(path=Path(__file__).with_name("report.png"), full_page=True, clip=clip)


if __name__ == "__main__":
    main()
