"""What a person does on the page."""

from pathlib import Path

from playwright.sync_api import expect


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()
    settle(tab)


def settle(tab):
    expect(tab.locator("body.busy")).to_have_count(0)


def go_to(tab, name):
    with tab.expect_navigation():
        tab.get_by_role("link", name=name).first.click()


def shows(tab, text):
    expect(tab.get_by_text(text).first).to_be_visible()


def names(tab):
    return tab.locator("tbody .name")


def download(tab, name):
    with tab.expect_download() as started:
        tab.get_by_role("link", name=name, exact=True).click()
    started.value.save_as(path := Path("downloads", started.value.suggested_filename))
    return path
