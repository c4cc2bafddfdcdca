import os
import shutil

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not path:
        pytest.skip("The page's tests need Chromium on the PATH")
    with api.sync_playwright() as playwright:
        # Chromium cannot start its sandbox as root.
        sandboxed = os.geteuid() != 0
        yield playwright.chromium.launch(
            executable_path=path, args=QUIET, chromium_sandbox=sandboxed
        )


@pytest.fixture
def visit(browser):
    """Open a page from disk. The test fails if it logs an error or requests anything else."""
    faults, pages = [], []

    def open_page(path, fragment="", width=1200, height=760, ready="body[data-ready]", **settings):
        size = {"width": width, "height": height}
        page = browser.new_page(viewport=size, reduced_motion="reduce", **settings)
        page.set_default_timeout(20_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda it: it.url.startswith(path.as_uri()) or faults.append(it.url))
        page.goto(path.as_uri() + fragment)
        page.wait_for_selector(ready)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
