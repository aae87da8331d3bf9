"""Provides tabs of a headless Chromium that is signed in to the page."""

import threading
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from leadfleet.config.listening import review_address
from leadfleet.config.settings import load_settings
from leadfleet.web.rendering import RunPage
from tests.browser import chromium, find_chromium

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        pytest.skip("Chromium is not installed")
    with chromium() as browser:
        yield browser


@pytest.fixture
def new_tab(browser):
    """Return a function that opens a tab with cookies of its own.

    The test fails if a script throws, or if a page sends a request to another host.
    """
    errors = []
    address = review_address(load_settings())
    cookie = {"name": address.cookie_name, "value": address.token, "url": "http://127.0.0.1"}

    def check_host(request):
        if "://127.0.0.1:" not in request.url:
            errors.append(request.url)

    def open_one(*, is_signed_in=True):
        context = contexts.enter_context(browser.new_context())
        if is_signed_in:
            context.add_cookies([cookie])
        context.set_default_timeout(60_000)
        context.on("weberror", lambda problem: errors.append(problem.error))
        context.on("request", check_host)
        return context.new_page()

    with ExitStack() as contexts:
        yield open_one
    assert errors == []


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture
def slow_server(monkeypatch):
    """Return a context manager within which no page of a run is answered."""
    is_free = threading.Event()
    real_render = RunPage.render

    def render(*arguments, **values):
        is_free.wait(60)
        return real_render(*arguments, **values)

    @contextmanager
    def held():
        is_free.clear()
        yield
        is_free.set()

    is_free.set()
    monkeypatch.setattr(RunPage, "render", render)
    return held
