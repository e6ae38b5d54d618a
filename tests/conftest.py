"""Fixtures for the whole suite: the sample data, and a real browser."""

import os
import shutil
from pathlib import Path

import pytest

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
_NO_BROWSER = "Chromium was not found. For the browser tests, put it on PATH or set TRACKFIT_CHROMIUM to its path."
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync")


@pytest.fixture(scope="session")
def samples():
    """The sample_data folder. Copy a clip out of it before anything that writes beside the clip."""
    return Path(__file__).parents[1] / "sample_data"


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("TRACKFIT_CHROMIUM") or next(filter(None, map(shutil.which, _BROWSERS)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(_NO_BROWSER)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=_QUIET)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A new page. Its `errors` are console errors and uncaught exceptions; its `requests`, every address asked for."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.errors, page.requests = [], []
        page.on("console", lambda message: page.errors.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("request", lambda request: page.requests.append(request.url))
        yield page
