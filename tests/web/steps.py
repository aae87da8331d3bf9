"""Does on the page what a person would, for the browser tests."""

from pathlib import Path

from playwright.sync_api import expect


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()
    settle(tab)


def settle(tab):
    """Wait until the page has no request in flight."""
    expect(tab.locator("body.busy")).to_have_count(0)


def go_to(tab, name):
    with tab.expect_navigation():
        tab.get_by_role("link", name=name).first.click()


def shows(tab, text):
    expect(tab.get_by_text(text).first).to_be_visible()


def names(tab):
    """Return the company names in the table."""
    return tab.locator("tbody .name")


def download(tab, name):
    """Click a download link, and return the path of the saved file."""
    with tab.expect_download() as started:
        tab.get_by_role("link", name=name, exact=True).click()
    path = Path("downloads", started.value.suggested_filename)
    started.value.save_as(path)
    return path
