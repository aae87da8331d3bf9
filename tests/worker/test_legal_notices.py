"""Whose number it is that stands under a "Kontakt" heading in a legal notice."""

import pytest

from tests.worker.test_contact_details import phone

UNDER_A_HEADING = "Kontakt\nTel. 030 23125020"
CHAMBER = "Zuständige Kammer\nÄrztekammer Musterland\nAmtsweg 1\n10115 Berlin"
IN_PASSING = "Aufsichtsbehörde: Landesamt"


@pytest.mark.parametrize(
    "notice",
    [
        f"{CHAMBER}\n{UNDER_A_HEADING}",
        f"Zuständige Kammer\nÄrztekammer Musterland\n{UNDER_A_HEADING}",
        f"{IN_PASSING}, Amtsweg 1, 10115 Berlin\n{UNDER_A_HEADING}",
        f"{IN_PASSING}\n{UNDER_A_HEADING}\nwww.landesamt.example",
        f"{IN_PASSING}\n{UNDER_A_HEADING}\npost@acme-aufsicht.example",
        f"{IN_PASSING}\nKontakt\nAmtsweg 1\nTel. 030 23125020",
        f"Fax 030 23125099\n{IN_PASSING}\n{UNDER_A_HEADING}",
    ],
)
def test_an_authoritys_number_under_its_own_subheading_is_left_out(notice):
    assert phone("", "acme.de", impressum=notice) != "+493023125020"


@pytest.mark.parametrize(
    ("contact", "notice"),
    [
        ("", f"{CHAMBER}\n{UNDER_A_HEADING}\ninfo@acme.de"),
        ("", f"{CHAMBER}\nKontakt\nAcme GmbH\nTel. 030 23125020"),
        ("", f"{UNDER_A_HEADING}\n{CHAMBER}\nKontakt\nTel. 030 23125021"),
        ("Tel. 030 23125020", f"{CHAMBER}\n{UNDER_A_HEADING}"),
    ],
)
def test_a_number_that_is_shown_to_be_the_companys_is_kept(contact, notice):
    assert phone(contact, "acme.de", impressum=notice) == "+493023125020"
