import os

import pytest
from django.db import connection
from playwright.sync_api import expect, sync_playwright

from tests import chromium
from tests.processes import Installation
from tests.visiting import log_in

TIMEOUT = 1000 * int(os.environ.get("MUTSE_TEST_TIMEOUT", "30"))
expect.set_options(timeout=TIMEOUT)


@pytest.fixture(scope="package")
def browser(django_db_setup):
    # Playwright keeps an event loop in this thread, which Django would take for async code.
    # It also gets a connection of its own there, so this one would lie idle and go stale.
    connection.close()
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield chromium.launch(playwright)


@pytest.fixture(scope="package")
def server(django_db_setup):
    with Installation() as running:
        yield running


@pytest.fixture(autouse=True)
def shared_database(browser, transactional_db):
    """The server is another process, so what a test stores must be committed."""


@pytest.fixture
def open_page(browser, server):
    """Opens a page as a user. A script error or a blocked resource fails the test."""
    contexts, problems = [], []

    def check(message):
        if "Content Security Policy" in message.text:
            problems.append((message.page.url, message.location, message.text))

    def open_as(user, path, at=server, **options):
        options.setdefault("viewport", {"width": 1440, "height": 900})
        contexts.append(browser.new_context(base_url=at.url, **options))
        if user:
            log_in(contexts[-1], user, at.url)
        contexts[-1].set_default_timeout(TIMEOUT)
        page = contexts[-1].new_page()
        page.on("pageerror", problems.append)
        page.on("console", check)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(path)
        return page

    yield open_as
    for context in contexts:
        context.close()
    assert problems == []
