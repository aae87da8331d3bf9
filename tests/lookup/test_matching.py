"""Whether a site is a row's company, and which of several is taken."""

import pytest

from leadfleet.records.base import now
from leadfleet.records.page import Page
from leadfleet.records.website import Match, NameQuery, Place, Source
from leadfleet.worker.lookup.choice import best_matches, is_worth_a_search, match_of

LEEDS = Place(city="Leeds", country="GB")
PORTLAND = Place(city="Portland", state="OR", country="US")
NAME_ALONE, NO_MATCH = "name alone", "no match"


def outcome(*lines, title="Oak Tools", name="Oak Tools Ltd", domain="oaktools.com", **facts):
    data = facts.pop("structured", ())
    home = Page(
        url="https://x/", fetched_at=now(), sha256="", title=title, body=lines, structured=data
    )
    match = match_of(NameQuery(name=name, **facts), domain, Source.GUESS, [home])
    return (match.agrees_on or NAME_ALONE) if match else NO_MATCH


@pytest.mark.parametrize(
    ("title", "line"),
    [
        ("Home | Oak Tools", ""),
        ("Welcome to OakTools", ""),
        ("Oak Tools – chisels since 1950", ""),
        ("Chisels", "© 2019-2026 Oak Tools Limited. All rights reserved."),
        ("Chisels", "Oak Tools Ltd"),
    ],
)
def test_a_site_gives_its_name_in_its_title_its_copyright_or_its_imprint(title, line):
    assert outcome(line, "1 Mill Lane, Leeds LS1 4AB", title=title, place=LEEDS) == "city"


def test_a_sites_data_about_itself_gives_its_name_and_place():
    data = ("Store - name: Oak Tools; address: Leeds GB",)

    assert outcome(title="Chisels", structured=data, place=LEEDS) == "city"


@pytest.mark.parametrize(
    ("title", "line", "domain"),
    [
        ("oaktools.com", "oaktools.com may be for sale", "oaktools.com"),
        ("Pine Print", "Oak Tools Ltd", "pineprint.com"),
        ("Pine Print", "© 2026 Pine Print. Site by Oak Tools", "pineprint.com"),
        ("Oak Toolshed", "", "oaktools.com"),
        ("Chisels", "[testimonial] Oak Tools Ltd", "oaktools.com"),
    ],
)
def test_a_name_in_an_address_or_on_another_companys_site_is_no_match(title, line, domain):
    assert outcome(line, "Leeds LS1 4AB", title=title, domain=domain, place=LEEDS) == NO_MATCH


@pytest.mark.parametrize(
    ("title", "line", "name"),
    [
        ("Oak Tools Hire", "", "Oak Tools"),
        ("Oak Tools | Pine & Sons", "© Pine & Sons", "Oak Tools"),
        ("Leeds Tools | Pine & Sons", "", "Leeds Tools"),
    ],
)
def test_a_look_alike_in_the_same_city_is_never_certain(title, line, name):
    domain = f"{name.replace(' ', '').lower()}.com"
    found = outcome(line, "Leeds LS1 4AB", title=title, name=name, domain=domain, place=LEEDS)

    assert found == NAME_ALONE


@pytest.mark.parametrize(
    ("title", "line"),
    [
        ("Pine Hardware | Oak Tools | Elm Saws", ""),
        ("Oak Tools - Leeds - Pine Hardware", "0113 496 0123"),
        ("Pine Hardware", "Photos © Oak Tools"),
        ("Chisels", "© 2026 Pine Hardware | Oak Tools"),
        ("Pine Hardware", "© 2026 Oak Tools Ltd"),
    ],
)
def test_a_dealer_a_directory_or_a_subsidiary_is_never_certain(title, line):
    row = {"place": LEEDS, "phones": ("0113 496 0123",)}
    found = outcome(line, "Leeds LS1 4AB", title=title, domain="pinehardware.com", **row)

    assert found == NAME_ALONE


def test_a_site_with_no_other_name_is_certain_under_any_domain():
    assert outcome("Leeds LS1 4AB", domain="sharpchisels.com", place=LEEDS) == "city"


def test_a_city_in_a_slogan_confirms_nothing():
    found = outcome(
        "80331 München", title="Oak Tools | Täglich nach Kiel", place=Place(city="Kiel")
    )

    assert found == NAME_ALONE


def test_a_longer_name_is_certain_with_the_rows_phone_number():
    found = outcome("Call 0113 496 0123", title="Oak Tools Hire", phones=("+44 113 496 0123",))

    assert found == "phone number"


@pytest.mark.parametrize(
    ("lines", "place", "on"),
    [
        (["Portland, Oregon"], PORTLAND, "city"),
        (["12 Mill Lane, Leeds"], LEEDS, "city"),
        (["We are based in Leeds."], LEEDS, "city"),
        (["Leeds", "LS1 4AB"], LEEDS, "city"),
        (["46242 Bottrop DE"], Place(city="Bottrop", state="NRW", country="DE"), "city"),
        (["〒161-0031 東京都新宿区"], Place(city="新宿区"), "city"),
        (["Salem, OR 97301"], Place(state="Oregon"), "state"),
        (["Salem, OR 97301"], Place(postcode="97301"), "postcode"),
    ],
)
def test_an_address_confirms_the_name(lines, place, on):
    assert outcome(*lines, place=place) == on


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ("Portland, ME 04101", PORTLAND),
        ("Salem, OR 97301", PORTLAND),
        ("Leeds, AL 35094", LEEDS),
        ("Leeds, Canada K0E 1L0", LEEDS),
        ("We deliver to Leeds and York.", LEEDS),
        ("Leeds, 12 March 2024: see us at the fair", LEEDS),
        ("[testimonial] Jo, Leeds LS1 4AB", LEEDS),
        ("Made in the United Kingdom", Place(country="GB")),
        ("12 Leeds Road, Hull HU1 4AB", LEEDS),
        ("12 rue de Paris, 59000 Lille", Place(city="Paris")),
        ("5 Main St, New York 10001", Place(city="York")),
        ("West Palm Beach, FL 33401", Place(city="Palm Beach", state="FL")),
        ("63263 Neu-Isenburg", Place(city="Isenburg")),
        ("Amtsgericht Hamburg HRB 12345", Place(city="Hamburg")),
        ("〒161-0031 東京都新宿区", Place(city="京都")),
        ("We have sold 97301 chisels", Place(postcode="97301")),
    ],
)
def test_another_place_or_a_mere_mention_confirms_nothing(line, place):
    assert outcome(line, place=place) == NAME_ALONE


def test_a_city_that_is_only_in_the_name_confirms_nothing():
    found = outcome(title="Leeds Tools", name="Leeds Tools", domain="leedstools.com", place=LEEDS)

    assert found == NAME_ALONE


def test_a_city_under_another_countrys_ending_confirms_nothing():
    assert outcome("Leeds 2077", domain="oaktools.com.au", place=LEEDS) == NAME_ALONE


@pytest.mark.parametrize(
    ("cell", "on_the_site", "expected"),
    [
        ("(503) 555-0142 x12", "+1 503.555.0142", "phone number"),
        ("+64 3 925 0142", "03 925 0142", "phone number"),
        ("(503) 555-0142", "(207) 555-0142", NAME_ALONE),
        ("123-456-7890", "123-456-7890", NAME_ALONE),
    ],
)
def test_a_phone_number_confirms_the_name_however_it_is_written(cell, on_the_site, expected):
    assert outcome(on_the_site, phones=(cell,)) == expected


def match(domain, agrees_on=""):
    return Match(domain=domain, source=Source.GUESS, agrees_on=agrees_on)


@pytest.mark.parametrize(
    ("matches", "best"),
    [
        ([match("a.com"), match("a.de", "city")], ["a.de"]),
        ([match("a.com", "city"), match("a.de", "city")], ["a.com", "a.de"]),
        ([match("a.com"), match("a.de")], ["a.com", "a.de"]),
        ([match("shop.a.com", "city"), match("a.com", "city")], ["a.com"]),
    ],
)
def test_a_confirmed_match_beats_a_namesake_and_equal_ones_are_rivals(matches, best):
    assert [each.domain for each in best_matches(matches)] == best


@pytest.mark.parametrize(
    ("place", "matches", "is_worth_it"),
    [(Place(), [], True), (Place(), [match("a.com")], False), (LEEDS, [match("a.com")], True)],
)
def test_a_search_is_paid_for_only_if_it_could_find_more(place, matches, is_worth_it):
    assert is_worth_a_search(NameQuery(name="A", place=place), matches) is is_worth_it


@pytest.mark.parametrize(
    ("lines", "city"),
    [
        (["15230 Frankfurt (Oder)"], "Frankfurt"),
        (["15230 Frankfurt/Oder"], "Frankfurt"),
        (["15230 Frankfurt an der Oder"], "Frankfurt"),
        (["60311 Frankfurt a. M."], "Frankfurt"),
        (["We are based in Frankfurt.", "15230 Frankfurt (Oder)"], "Frankfurt"),
        (["1 Mill Lane, Newcastle-under-Lyme ST5 1AB"], "Newcastle"),
        (["1 MILL LANE, NEWCASTLE UPON TYNE NE1 4AB"], "Newcastle"),
        (["1 Mill Lane, Stoke-on-Trent"], "Stoke"),
    ],
)
@pytest.mark.parametrize("title", ["Oak Tools", "Oak Tools Hire"])
def test_a_place_that_goes_on_past_the_rows_city_goes_to_review(lines, city, title):
    assert outcome(*lines, title=title, place=Place(city=city)) == NAME_ALONE


@pytest.mark.parametrize(
    ("lines", "place", "on"),
    [
        (["15230 Frankfurt (Oder)"], Place(city="Frankfurt", postcode="15230"), "postcode"),
        (["15230 Frankfurt (Oder)"], Place(city="Frankfurt/Oder"), "city"),
        (["46242 Bottrop (nachfolgend „Verkäufer“)"], Place(city="Bottrop"), "city"),
        (["19802 Wilmington DE US"], Place(city="Wilmington"), "city"),
        (["20121 Milano (MI)"], Place(city="Milano"), "city"),
        (["10115 Berlin (Germany)"], Place(city="Berlin", country="DE"), "city"),
        (["10115 Berlin", "Am Markt 3"], Place(city="Berlin"), "city"),
        (["We are based in Leeds on a quiet street."], LEEDS, "city"),
    ],
)
def test_a_postcode_the_whole_name_or_a_region_leaves_no_doubt_of_the_place(lines, place, on):
    assert outcome(*lines, place=place) == on


@pytest.mark.parametrize(
    ("name", "title", "country", "domain", "expected"),
    [
        ("AB Åkeri Ek", "Åkeri Ek", "", "akeriek.com", "city"),
        ("AB Ek", "Ek AB", "SE", "ek.com", "city"),
        ("Ek AB", "AB Ek", "", "ek.se", "city"),
        ("AB Plumbing", "Plumbing", "", "plumbing.com", NO_MATCH),
    ],
)
def test_a_leading_ab_is_a_legal_form_only_in_a_swedish_name(
    name, title, country, domain, expected
):
    row = {"name": name, "place": Place(city="Lund", country=country)}

    assert outcome("222 22 Lund", title=title, domain=domain, **row) == expected
