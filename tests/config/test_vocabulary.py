"""Each entry in the tables of words and patterns has an example, which it must match."""

import pytest

from leadfleet.config.criterion import Criterion
from leadfleet.config.data_files import read_table
from leadfleet.config.tools import Tool, tool_named
from leadfleet.config.vocabulary import (
    TextIndex,
    has_any,
    link_words,
    searchable,
    sign,
    terms_for,
    topics,
)
from leadfleet.worker.page.links import SiteLink
from leadfleet.worker.page.search_terms import terms_of


@pytest.mark.parametrize(("name", "entry"), read_table("topics.toml")["topics"].items())
def test_a_topics_question_leads_to_its_link(name, entry):
    question, label = entry["example"]
    terms = terms_of(Criterion(id="a", question=question))

    assert terms.is_about(name)
    assert any(has_any(searchable(label), hint.words) for hint in terms.hints)


def test_a_topic_is_known_though_two_threads_have_each_loaded_the_table():
    terms = terms_of(Criterion(id="a", question="Is it hiring bakers?"))
    topics.cache_clear()

    assert terms.is_about("jobs")


def test_a_tool_is_known_though_two_threads_have_each_loaded_the_table():
    loaded_again = Tool(*tool_named("Greenhouse"))

    assert loaded_again.is_called("greenhouse")


@pytest.mark.parametrize(("kind", "entry"), read_table("links.toml")["kinds"].items())
def test_a_kind_of_link_matches_its_example(kind, entry):
    label, path = entry["example"]

    assert has_any(SiteLink.to(f"https://acme.example{path}", label).words, link_words(kind))


@pytest.mark.parametrize(("kind", "entry"), read_table("page_signs.toml").items())
def test_a_sign_matches_its_example(kind, entry):
    assert sign(kind).search(entry["example"])


@pytest.mark.parametrize("kind", read_table("page_signs.toml"))
def test_no_sign_matches_an_ordinary_sentence(kind):
    assert not sign(kind).search("We weld steel frames for farm buildings.")


@pytest.mark.parametrize(
    ("word", "text", "is_found"),
    [
        ("price", "Our prices", True),
        ("price", "Caprice", False),
        ("api", "Our APIs", True),
        ("api", "Apiary", False),
        ("soc 2", "SOC2 Type II", True),
        ("iletişim", "İLETİŞİM", True),
        ("qualité", "/qualite.html", True),
        ("料金", "ご利用料金について", True),
    ],
)
def test_a_word_is_found_at_the_start_of_a_word_in_any_spelling(word, text, is_found):
    assert has_any(searchable(text), terms_for([word])) is is_found


@pytest.mark.parametrize(
    "terms", [("werk ",), (" stahl", " s"), ("料金",), (" stahlwerks",), (" werk",), ()]
)
def test_terms_are_found_just_where_the_text_holds_them(terms):
    text = searchable("Stahlwerk ご利用料金")
    holds = [term for term in terms if term in text]

    assert has_any(text, terms) is bool(holds)
    assert [term for term in terms if TextIndex(["", text]).holding(term)] == holds


def test_searchable_text_has_no_punctuation_of_any_script():
    assert searchable("¿Qué_tal? A/B—test、料金 \ud800") == " que tal a b test 料金 \ud800 "
