"""Real Chromium, through Playwright. Import the fixtures `browser` and `page` into a test module.

Playwright's sync API keeps an event loop running in the main thread, beside which no async test can start.
So the browser lives for one module only, and such a module has no async tests: see `blocking`.
"""

import importlib.util
import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal

from support.databases import find_program

_NODE_MODULES = Path(__file__).parents[1] / "node_modules"
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_PATIENCE_MS = 15_000


def _leave_out(tests, reason):
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"CI must run {tests}, but {reason}.", pytrace=False)
    pytest.skip(f"Left out: {tests}, because {reason}.")


def npm_file(path):
    """A file of the packages in tests/package.json, such as `axe-core/axe.min.js`."""
    if not (_NODE_MODULES / path).exists():
        _leave_out("the browser tests that need npm packages", "scripts/test has not installed them")
    return _NODE_MODULES / path


@pytest.fixture(scope="module")
def browser():
    if not importlib.util.find_spec("playwright"):
        _leave_out("the browser tests", "the Python package playwright is not installed")
    if not (program := find_program("chromium")):
        _leave_out("the browser tests", "chromium is neither on PATH nor in SCRATCHPAD_TEST_BIN")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        yield launched
        launched.close()


@contextmanager
def new_page(browser, **options):
    """A page with cookies of its own. `options` are Playwright's, such as `color_scheme` and `viewport`.

    An error in its console fails the test, unless the test takes it out of `page.problems`.
    """
    with browser.new_context(**options) as context:
        context.set_default_timeout(_PATIENCE_MS)
        page = context.new_page()
        page.problems = []
        page.on("pageerror", lambda error: page.problems.append(str(error)))
        page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
        yield page
        assert page.problems == []


@pytest.fixture
def page(browser):
    with new_page(browser) as opened:
        yield opened


def accessibility_faults(page):
    """The serious and critical findings of axe-core in a page or a frame, whatever its CSP."""
    page.evaluate(npm_file("axe-core/axe.min.js").read_text(encoding="utf-8"))
    return [
        f"{violation['id']}: {node['html']}: {node['failureSummary']}"
        for violation in page.evaluate("axe.run().then(results => results.violations)")
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


@contextmanager
def blocking(async_context):
    """Enter an async context on another thread. Gives its value, and a portal whose `call` awaits there."""
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(async_context) as value:
        yield value, portal
