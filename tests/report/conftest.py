import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Install chromium to test the report in a browser."
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, which must then ask for nothing else and log nothing."""
    page, file, heard = browser.new_page(), tmp_path / "page.html", []
    page.on("request", lambda request: request.url == file.as_uri() or heard.append(request.url))
    page.on("console", lambda message: heard.append(message.text))
    page.on("pageerror", heard.append)

    def open_page(source):
        file.write_text(source, "utf-8")
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert heard == []
