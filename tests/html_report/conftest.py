import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from lsvee_checked.reports.html import run_to_html


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright is up, no other test could run an event loop."""
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def view(browser):
    """Opens a file with the network off. Any other request, dialog or console message fails the test."""
    context, trouble = browser.new_context(offline=True, viewport={"width": 1320, "height": 900}), []
    context.set_default_timeout(20_000)

    def open_file(file):
        page, address = context.new_page(), file.resolve().as_uri()
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        return page

    yield open_file
    context.close()
    assert not trouble


@pytest.fixture
def report(view, tmp_path):
    """Runs a problem, and gives its result and its open page."""

    def run(problem, **options):
        result = run_to_html(problem, tmp_path / "report.html", **options)
        return result, view(tmp_path / "report.html")

    return run
