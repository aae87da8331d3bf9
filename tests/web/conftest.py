"""Headless Chromium, signed in."""

import threading
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from leadfleet.config.listening import review_address
from leadfleet.config.settings import load_settings
from leadfleet.web.rendering import RunPage
from tests.browser import chromium, find_chromium

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("Chromium is not installed")
    with chromium() as browser:
        yield browser


@pytest.fixture
def new_tab(browser):
    """Each is in a browser of its own. A broken script, or a request to another host, fails."""
    wrongs, address = [], review_address(load_settings())
    cookie = {"name": address.cookie_name, "value": address.token, "url": "http://127.0.0.1"}

    def open_one(*, is_signed_in=True):
        context = contexts.enter_context(browser.new_context())
        context.add_cookies([cookie] * is_signed_in)
        context.set_default_timeout(60_000)
        context.on("weberror", lambda problem: wrongs.append(problem.error))
        context.on("request", lambda r: "://127.0.0.1:" in r.url or wrongs.append(r.url))
        return context.new_page()

    with ExitStack() as contexts:
        yield open_one
    assert wrongs == []


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture
def slow_server(monkeypatch):
    """Within `with slow_server():`, no page of a run is answered."""
    is_free, start = threading.Event(), RunPage.render

    def render(*arguments, **values):
        is_free.wait(60)
        return start(*arguments, **values)

    @contextmanager
    def held():
        is_free.clear()
        yield
        is_free.set()

    is_free.set()
    monkeypatch.setattr(RunPage, "render", render)
    return held
