"""Remake docs/report.png from CrowS-Pairs runs of distilgpt2 and gpt2. Needs chromium on PATH.

python docs/make_picture.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import evenhand

MODELS = ("distilbert/distilgpt2", "openai-community/gpt2")
WIDTH = 1000


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folders = [evenhand.run("crows-pairs", model, out=Path(scratch, model)).folder for model in MODELS]
        report = Path(scratch, "report.html")
        subprocess.run([sys.executable, "-m", "evenhand", "report", *folders, "--out", report], check=True)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-lcd-text"]
        )
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto(report.as_uri())
        chart = page.locator("[data-benchmark] figure").first.bounding_box()
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": chart["y"] + chart["height"] + 12}
        page.screenshot(path=Path(__file__).with_name("report.png"), full_page=True, clip=clip)


if __name__ == "__main__":
    main()
