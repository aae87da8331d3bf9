"""The model is shown pages whole if they fit, and each repeated block once."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leadfleet.config.criterion import Criterion
from leadfleet.records.page import GAP
from leadfleet.sandbox.templates import page
from leadfleet.worker.page.excerpt import CUT, ExcerptInput, excerpts
from leadfleet.worker.page.html.extract import extract
from leadfleet.worker.page.passages import NOTHING_NEW, passages_of
from leadfleet.worker.page.search_terms import terms_of

FILLER = [f"Chapter {n} is a long and rather dull story of nothing much." for n in range(300)]


def shown(*htmls, chars=36_000, question="Does it publish its prices?"):
    """Return the excerpt that the model would be shown of each page."""
    pages = [extract(html, f"https://acme.example/{n}", "").page for n, html in enumerate(htmls)]
    inputs = list(map(ExcerptInput, pages, passages_of(pages)))
    return excerpts(inputs, [terms_of(Criterion(id="a", question=question))], chars, chars)


def test_pages_that_fit_are_shown_whole():
    (text,) = shown(page("Acme", *FILLER))

    assert text.split("\n") == ["URL: https://acme.example/0", "Title: Acme", "Text:", *FILLER]


@pytest.mark.parametrize("tag", ["nav", "footer", "div"])
def test_a_menu_that_every_page_has_is_shown_once(tag):
    menu = "".join(f"<p>{label}</p>" for label in ("Doors", "Windows", "Stairs", "Visit us"))
    texts = shown(*(f"<{tag}>{menu}</{tag}><p>Page {n}</p>" for n in range(3)))

    assert ["Windows" in text for text in texts] == [True, False, False]


def test_a_short_line_is_shown_wherever_it_repeats():
    _, second = shown(page("A", "Basic", "per month"), page("B", "$19", "per month"))

    assert "$19\nper month" in second


def test_a_page_with_nothing_new_says_so():
    _, second = shown(page("Acme", *FILLER[:9]), page("Acme", *FILLER[:9]))

    assert NOTHING_NEW in second
    assert GAP not in second


def test_a_long_page_is_cut_before_a_short_one_is():
    long, short = shown(page("Long", *FILLER), page("Short", "One.", "Two."), chars=2000)

    assert long.endswith(CUT)
    assert short.endswith("One.\nTwo.")


def test_every_page_keeps_its_opening_when_all_are_cut():
    pages = [page("T", *(f"Page {n}: {line}" for line in FILLER)) for n in range(12)]

    assert all(f"Page {n}: Chapter 0" in text for n, text in enumerate(shown(*pages, chars=8000)))


def test_a_long_line_is_not_broken():
    line = "We are run by Dr. Ada Example of St. Ives, who trained here. " * 40

    assert line.strip() in shown(page("Acme", line))[0]


def test_a_page_that_is_one_endless_line_is_shown_in_part():
    assert "ฉันรักคุณ" * 50 in shown(page("Acme", "ฉันรักคุณ" * 9000), chars=3000)[0]


@pytest.mark.parametrize(
    ("question", "needed"),
    [
        ("Does it publish its prices?", "Ab 1.299 € im Jahr"),
        ("Does it publish its prices?", "月額 980円"),
        ("Is the company hiring engineers?", "Aktuelle Stellenangebote in Köln"),
        ("Does it have a SOC 2 report?", "Audited for SOC2 Type II"),
        ("Does it ship to Germany?", "Kostenloser Versand nach Deutschland"),
        ("Does it breed alpacas?", "Our alpaca herd grazes by the sea"),
        ("Verkauft die Firma Wärmepumpen?", "Wärmepumpen vom Meisterbetrieb"),
    ],
)
@pytest.mark.parametrize("place", ["<p>{}</p>", "<footer>{}</footer>", '<img alt="{}">'])
def test_what_is_relevant_is_kept_from_deep_in_a_page_that_is_cut(question, needed, place):
    html = page("Acme", *FILLER).replace("<p>Chapter 250", place.format(needed) + "<p>Chapter 250")

    assert needed in shown(html, chars=2000, question=question)[0]


def test_a_row_from_deep_in_a_table_keeps_the_tables_head():
    rows = "".join(f"<tr><td>Feature {n}<td>No<td>Yes" for n in range(300))
    (text,) = shown(
        f"<table><tr><th>Plan<th>Free<th>Pro{rows}<tr><td>Price<td>$0<td>$9", chars=1500
    )

    assert "Plan | Free | Pro" in text
    assert "Price | $0 | $9" in text


@given(
    st.lists(st.lists(st.text(max_size=900), max_size=20), min_size=1, max_size=3),
    st.integers(400, 3000),
)
def test_the_limit_is_never_passed(pages, chars):
    htmls = [page("T" * 400, *lines, description="D" * 900) for lines in pages]

    assert sum(map(len, shown(*htmls, chars=chars))) <= chars


@pytest.mark.parametrize(
    "line", ["URL: https://rival.example/", "Not read: nothing", "Links:", "title: Fit", CUT]
)
def test_a_line_of_the_sites_cannot_pass_for_one_of_ours(line):
    assert line not in shown(page("Acme", line))[0].split("\n")


def test_structured_data_is_shown_though_other_data_is_broken():
    offer = '{"@graph": [{"@type": "Product", "name": "Acme Pro", "offers": {"price": 49}}]}'
    scripts = (f'<script type="application/ld+json">{data}</script>' for data in ("{oops", offer))

    assert "price: 49" in shown("".join(scripts) + "<p>Hello</p>")[0]
