import re

import pytest

from tools.browser import chromium


@pytest.fixture(scope="session")
def browser():
    with chromium() as page:
        yield page.context.browser


@pytest.fixture
def page(browser):
    """A page with no network: a request to any other host is blocked, and fails the test."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(60_000)
    outside = []
    page.route(
        re.compile(r"^https?://(?!127\.0\.0\.1)"),
        lambda route: (outside.append(route.request.url), route.abort()),
    )
    yield page
    page.close()
    assert outside == []
