"""A page reads the same whichever pages of its site were read before it."""

from itertools import permutations

from leadfleet.worker.page.html.extract import extract
from leadfleet.worker.page.site_cache import SiteCache

SHARED = """<style>.old{display:none} .sale .old{display:block}</style>
<script src="/wp-content/plugins/woocommerce/a.js"></script>
<nav><a href="team">Team</a><a href="../jobs">Jobs</a><a href="?page=2">Next</a></nav>
<p>We weld steel frames.</p><p class="old">$49</p>"""
PAGES = {
    "https://acme.example/en/about": f"<body>{SHARED}",
    "https://acme.example/en/prices": f'<body class="sale">{SHARED}',
    "https://shop.acme.example/de/a/b?c=d/e": f"<body>{SHARED}",
}


def read(url, cache=None):
    return extract(PAGES[url], url, "", cache=cache).page.model_dump(exclude={"fetched_at"})


def test_markup_that_pages_share_is_read_in_the_light_of_each_page():
    alone = {url: read(url) for url in PAGES}

    for order in permutations(PAGES):
        cache = SiteCache()
        assert {url: read(url, cache) for url in order} == alone


def test_a_relative_link_starts_from_its_own_pages_address():
    links = read("https://shop.acme.example/de/a/b?c=d/e")["links"]

    paths = [url.removeprefix("https://shop.acme.example") for _, url, *_ in links]
    assert paths == ["/de/a/team", "/de/jobs", "/de/a/b?page=2"]


def test_results_are_kept_until_they_stem_from_much_html():
    cache, calls = SiteCache(), []

    for html in ("<p>", "<p>" * 1_000_000, "<p>"):
        cache.cached(calls.append)("a script")
        cache.count_page(html)

    assert len(calls) == 2
