"""The browser is Chromium, or the Firefox whose path is in PAGE_FIREFOX.

Playwright 1.58 drives Firefox 153. Playwright 1.66 sends it a command that it lacks.
"""

import os
import shutil
from contextlib import contextmanager

import pytest
from fixtures.page import SPY
from fixtures.plots import plot


@pytest.fixture(scope="module")
def new_page():
    chromium, firefox = shutil.which("chromium"), os.environ.get("PAGE_FIREFOX")
    if not (chromium or firefox) and "CI" not in os.environ:
        pytest.skip("chromium is not on PATH")
    assert chromium or firefox, "CI needs chromium on PATH"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if firefox:
            prefs = {"ui.prefersReducedMotion": 1}
            browser = playwright.firefox.launch(
                channel="moz-firefox", executable_path=firefox, firefox_user_prefs=prefs
            )
        else:
            browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        yield lambda: browser.new_page(offline=True, reduced_motion="reduce")


@pytest.fixture(scope="module")
def visiting(new_page):
    @contextmanager
    def visiting(folder):
        """Opens a model's page, which must raise no error and ask for nothing but itself."""
        page, file, events = new_page(), folder / "page.html", set()
        page.add_init_script(SPY)
        page.on("pageerror", lambda error: events.add(str(error)))
        page.on("request", lambda request: events.add(request.url.partition("#")[0]))

        def visit(model, *flags):
            plot(model, folder / "run", "--out", file, *flags)
            page.goto(file.as_uri())
            return page

        yield visit
        page.close()
        assert events <= {file.as_uri()}  # Firefox reports no request for a file

    return visiting


@pytest.fixture
def visit(visiting, tmp_path):
    with visiting(tmp_path) as visit:
        yield visit
