"""Tests which addresses are job boards, and which of a company's boards are still unread."""

import pytest

from leadfleet.config.data_files import read_table
from leadfleet.config.job_boards import board_table
from leadfleet.config.tools import tool_named
from leadfleet.worker.page.detect.board_links import Board, board_at, is_named_after, unread_boards
from leadfleet.worker.page.html.extract import extract
from tests.rig import ACME

TABLE = read_table("job_boards.toml")
EXAMPLES = [(name, url) for name, entry in TABLE["boards"].items() for _, url in entry["addresses"]]
OLD = "https://job-boards.greenhouse.io/acme"


def link(url, label="Jobs"):
    return f'<a href="{url}">{label}</a>'


def pages_with(html, *boards_read, cut=False):
    """Return a home page that holds `html`, and a page for each board that was read, by URL."""
    home = extract(f"<body><p>We make soap.</p>{html}", f"https://{ACME}/", "").page
    read = {url: extract("<p>Cook</p>", url, "", cut=cut).page for url in boards_read}
    return {home.url: home} | read


@pytest.mark.parametrize(("vendor", "url"), EXAMPLES)
def test_each_example_in_the_table_names_its_board(vendor, url):
    assert board_at(url) in (Board(vendor, "acme"), Board(vendor, "42"))


@pytest.mark.parametrize("url", [url for _, url in EXAMPLES])
def test_a_boards_own_addresses_lead_back_to_it(url):
    board = board_at(url)

    assert board_at(board.url) == board_at(board.list_url) == board


def test_each_vendor_is_a_known_job_tool():
    assert all(tool_named(vendor.tool).is_a_job_board for vendor in board_table().vendors.values())


def test_each_usual_addition_to_a_name_is_seen_through():
    names = [f"{prefix}acme" for prefix in TABLE["name_prefixes"]]
    names += [f"acme-{suffix}" for suffix in TABLE["name_suffixes"]]

    assert all(is_named_after(ACME, name) for name in names)


@pytest.mark.parametrize(
    "url",
    [
        *(f"https://{name}.teamtailor.com/" for name in TABLE["reserved_subdomains"]),
        "https://www.personio.de/",
        "https://support.teamtailor.com/en/",
        "https://acme.bamboohr.com/login.php",
        "https://acme.breezy.hr.other.example/",
        "https://acme.breezy.hr@other.example/",
        "https://other.example/acme.breezy.hr/",
    ],
)
def test_an_address_that_only_looks_like_a_board_is_none(url):
    assert board_at(url) is None


@pytest.mark.parametrize(
    ("html", "unread"),
    [
        (link("https://jobs.lever.co/acme"), "https://jobs.lever.co/acme"),
        (link("https://soapworks.jobs.personio.de/"), "https://soapworks.jobs.personio.de/"),
        (link("https://soap.breezy.hr", "Jobs at Soap"), "https://soap.breezy.hr/"),
        ('<div class="teamtailor-jobs-widget"></div>', "the job list from Teamtailor"),
        (link("https://acme.wd3.myworkdayjobs.com/x", "Us"), "the job list from Workday"),
        (link("https://jobs.smartrecruiters.com/Soap"), "the job list from SmartRecruiters"),
        (link("https://join.com/companies/soap", "Stellen"), "the job list from JOIN"),
        ('<iframe src="https://soap.recruitee.com/"></iframe>', "the job list from Recruitee"),
    ],
)
def test_a_board_that_was_read_hides_no_second_one(html, unread):
    assert unread_boards(ACME, pages_with(link(OLD) + html, OLD)) == [unread]


@pytest.mark.parametrize(
    "html",
    [
        link("https://boards.greenhouse.io/Acme/jobs/1"),
        '<script src="https://boards.greenhouse.io/embed/job_board/js?for=acme"></script>',
        link("https://www.personio.com/?utm_source=acme", "Jobs powered by Personio"),
        link("https://www.teamtailor.com/en/ats", "Career site by Teamtailor"),
        link("https://jobs.lever.co/other", "A customer"),
    ],
)
def test_nothing_is_unread_once_the_only_board_was_read(html):
    assert unread_boards(ACME, pages_with(html, OLD)) == []


def test_a_board_that_was_cut_is_unread():
    assert unread_boards(ACME, pages_with("", OLD, cut=True)) == [OLD]


def test_several_boards_of_which_none_is_surely_the_companys_are_all_unread():
    urls = ["https://jobs.lever.co/one", "https://jobs.lever.co/two"]

    assert unread_boards(ACME, pages_with("".join(map(link, urls)))) == urls


def test_a_redirect_to_a_job_tool_that_cannot_be_read_is_unread():
    redirects = ["", "https://soap.softgarden.io/de/vacancies"]

    assert unread_boards(ACME, pages_with(""), redirects) == ["the job list from softgarden"]
