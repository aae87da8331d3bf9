import pytest

from leadfleet.domains.company_names import has_legal_form, is_a_company_name, name_key
from leadfleet.domains.guesses import MAX_GUESSES, guesses, valid_domains
from leadfleet.lists.names.places import disagree, read_place
from leadfleet.records.website import Place


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("CM Hammar AB", "C.M. Hammar"),
        ("The Acme Co., Ltd.", "ACME"),
        ("Müller GmbH & Co. KG", "Muller"),
        ("Oak & Sons, L.L.C.", "Oak and Sons"),
        ("Brzoza Sp. z o.o.", "Brzoza"),
        ("SARL Tilleul", "Tilleul S.à r.l."),
        ("Ferro S.p.A.", "Ferro"),
        ("株式会社さくら", "さくら（株）"),
        ("Birch™", "Birch"),
    ],
)
def test_a_name_is_the_same_under_another_spelling_or_legal_form(one, other):
    assert name_key(one) == name_key(other) != ""


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Acme", "Acme Dental"),
        ("Acme Group", "Acme Holdings"),
        ("Serenity Spa", "Serenity"),
        ("AB Tools", "Tools"),
        ("कमल", "कमाल"),
    ],
)
def test_other_words_make_another_name(one, other):
    assert name_key(one) != name_key(other)


@pytest.mark.parametrize(
    "cell",
    ["", "-", "N/A", "Self-employed", "Stealth Startup", "jo@birch.example", "123", "x" * 200],
)
def test_a_placeholder_is_no_company(cell):
    assert not is_a_company_name(cell)


@pytest.mark.parametrize(("name", "has_one"), [("Oak Ltd", True), ("Jo Oak", False)])
def test_a_legal_form_shows_that_a_name_is_no_persons(name, has_one):
    assert has_legal_form(name) is has_one


@pytest.mark.parametrize(
    ("name", "country", "first"),
    [
        ("Oak Tools Ltd", "GB", ["oaktools.com", "oaktools.co.uk", "oaktools.uk", "oak-tools.com"]),
        ("Müller GmbH", "DE", ["muller.com", "muller.de", "mueller.com", "mueller.de"]),
        ("AB Åkeri Ek", "", ["akeriek.com", "akeriek.se"]),
        ("AB Tools", "GB", ["abtools.com", "abtools.co.uk"]),
        ("Birch, Inc.", "US", ["birch.com", "birch.io"]),
        ("Birch.AI, Inc.", "", ["birch.ai", "birchai.com"]),
    ],
)
def test_guesses_come_from_the_name_and_the_country(name, country, first):
    found = guesses(name, country)

    assert found[: len(first)] == first
    assert len(found) <= MAX_GUESSES


def test_a_candidate_passes_the_checks_of_a_cell():
    texts = [
        "localhost",
        "127.0.0.1",
        "a.invalid",
        "linkedin.com/company/oak",
        "https://Oak.example/x",
    ]

    assert valid_domains(texts) == ["oak.example"]


@pytest.mark.parametrize(
    ("cells", "place"),
    [
        (
            {"location": "Austin, Texas, United States"},
            Place(city="Austin", state="Texas", country="US"),
        ),
        ({"location": "Greater Leeds Area"}, Place(city="Leeds")),
        ({"location": "Germany"}, Place(country="DE")),
        (
            {"address": "12 Oak St, Austin, TX 78701"},
            Place(city="Austin", state="TX", postcode="78701"),
        ),
        ({"city": "Singapore"}, Place(city="Singapore", country="SG")),
        ({"city": "N/A", "country": "Sverige?"}, Place()),
    ],
)
def test_a_place_is_read_from_its_cells(cells, place):
    assert read_place(**cells) == place


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [
        (Place(city="Zürich"), Place(city="ZURICH", country="CH"), False),
        (Place(state="TX"), Place(state="Texas"), False),
        (Place(city="Leeds"), Place(city="York"), True),
        (Place(city="Portland", state="OR"), Place(city="Portland", state="Maine"), True),
        (Place(country="SE"), Place(country="US"), True),
    ],
)
def test_places_disagree_only_in_what_both_give(one, other, differ):
    assert disagree(one, other) is differ
