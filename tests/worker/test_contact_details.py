"""The company's own phone number, e-mail address and profiles, as code finds them on its pages."""

import re

import pytest

from leadfleet.config.contact_words import words
from leadfleet.config.data_files import read_table
from leadfleet.worker.page.contacts.company_details import CompanyDetails
from leadfleet.worker.page.contacts.profiles import own_profiles, profile_at
from tests.worker.made_up_pages import site_of


def phone(contact, domain="acme.example", **pages):
    found = CompanyDetails(site_of(domain, contact=contact, **pages)).phone()
    return found and found.value


def email(contact, **pages):
    found = CompanyDetails(site_of("acme.example", contact=contact, **pages)).email()
    return found and found.value


@pytest.mark.parametrize(("name", "entry"), read_table("contacts.toml").items())
def test_each_word_list_finds_its_example(name, entry):
    assert entry.keys() <= {"words", "whole", "endings", "example"}
    assert words(name).occur_in(entry["example"])


@pytest.mark.parametrize(("network", "entry"), read_table("social_networks.toml").items())
def test_each_network_knows_its_example(network, entry):
    assert profile_at(entry["example"])[:2] == (network, entry["example"])


@pytest.mark.parametrize(
    ("domain", "text", "number"),
    [
        ("acme.com", "+49 (0) 30 / 23 12 5 - 20", "+49302312520"),
        ("acme.com", "Tel. 0049 30 23125020", "+493023125020"),
        ("acme.de", "Telefon: 030 23125020", "+493023125020"),
        ("acme.de", "Telefon\n030 / 23125020", "+493023125020"),
        ("acme.de", "Tel/Fax: 030 23125020", "+493023125020"),
        ("acme.de", "Tel. 030 23125020 / 030 23125021", "+493023125020"),
        ("acme.jp", "ＴＥＬ：０３－５５５０－０１９８", "+81355500198"),
        ("acme.example", '<a href="tel:+442079460018">020 7946 0018</a>', "+442079460018"),
        ("acme.example", '<a href="tel:+442079460018">Call now</a>', "+442079460018"),
        ("acme.example", "Leeds LS1 4AB\nCall 0113 496 0018 24 hours a day", "+441134960018"),
        ("acme.example", "Dover, DE 19901 302-555-0142", "+13025550142"),
        ("acme.com", "Berlin, Deutschland\nTel. 030 23125020", "+493023125020"),
    ],
)
def test_a_number_is_in_e164_where_its_country_is_known(domain, text, number):
    assert phone(text, domain) == number


@pytest.mark.parametrize(
    ("domain", "text"),
    [
        ("acme.com", "Phone: 030 23125020"),
        ("acme.io", "Phone: 030 23125020"),
        ("acme.de", "Zürich, Schweiz\nPhone: 044 668 18 00"),
        ("acme.example", "Phone: 020 7946 0018\nOur Berlin desk: +49 30 23125020"),
        ("acme.in", "Phone: (847) 556-0142"),
    ],
)
def test_a_number_whose_country_is_in_doubt_stays_as_it_is_written(domain, text):
    assert phone(text, domain) == re.search("Phone: (.*)", text)[1]


@pytest.mark.parametrize(
    ("domain", "text"),
    [
        ("acme.de", "Fax: 030 23125020"),
        ("acme.de", "Telefax\n+49 30 23125020"),
        ("acme.de", "030 23125020 (Fax)"),
        ("acme.de", "Faxnummer: 030 23125020"),
        ("acme.jp", "ＦＡＸ番号：03-5550-0199"),
        ("acme.de", "Bestellungen per Fax bitte an die 030 23125020"),
        ("acme.de", "Zahnärztlicher Notdienst: 030 23125020"),
        ("acme.de", "Genehmigungsbehörde: Landratsamt\nTel. 030 23125020"),
        ("acme.de", "Kassenzahnärztliche Vereinigung\nAmtsweg 1\nTel. 030 23125020"),
        ("acme.example", "General Dental Council: +44 20 7946 0077"),
        ("acme.fr", "Le site est hébergé chez Pixel. Tél : 01 99 00 43 21"),
        ("acme.fr", "Site créé et développé par Pixel\nTél : 01 99 00 43 21"),
        ("acme.de", "Steuernummer: 030/231/25020"),
        ("acme.de", "Stand: 03.02.2026\nMo-Fr 08.00 - 17.00"),
        ("acme.es", "912.345.000 €\n650 000 000"),
        ("acme.example", "In an emergency call 1-800-555-0122 (Poison Control)"),
        ("acme.example", "<footer>Pixel | +44 20 7946 0077 | hi@pixel.example</footer>"),
        ("acme.pl", "REGON 887496441"),
        ("acme.com", "Order 4401234988 has shipped"),
        ("acme.com", "Phone: (555) 123-4567"),
        ("acme.com", "Phone: +1 234 567 890"),
        ("acme.com", "Phone: +1 202 555 0142"),
        ("acme.co.uk", "Phone: 020 7946 0018"),
        ("acme.de", "Webdesign: Pixel Studio, Tel. 030 23125020"),
        ("acme.de", "Zuständige Aufsichtsbehörde:\nLandesamt\nAmtsweg 1\nTel. 030 23125020"),
        ("acme.de", "<blockquote>Call me on +49 30 23125020<cite>Bo</cite></blockquote>"),
        (
            "acme.de",
            "Globex\n+49 30 23125020\nbo@globex.example\nInitech\n+49 30 23125021\nal@initech.example",
        ),
    ],
)
def test_digits_that_are_not_the_companys_phone_are_left_out(domain, text):
    assert phone(text, domain) is None


@pytest.mark.parametrize(
    "above", ["Acme Design GmbH", "Aufsichtsbehörde: Landesamt\nKontakt", "Powered by WordPress"]
)
def test_a_line_that_only_looks_like_a_credit_does_not_hide_the_number(above):
    assert phone("", "acme.de", impressum=f"{above}\nTel. 030 23125020") == "+493023125020"


def test_a_label_may_stand_above_a_name():
    assert phone("By phone:\nAnn Lee\n887-496-441", "acme.com") == "887-496-441"


def test_the_companys_number_wins_over_its_fax_and_its_designers():
    text = "Fax 030 23125099 Tel. 030 23125020\nWebsite by Pixel, 030 23125077"
    assert phone(text, "acme.de", home="Website by Pixel, 030 23125077") == "+493023125020"


def test_the_switchboard_wins_over_a_direct_line():
    text = "Ann Lee\n+44 20 7946 0011\nann@acme.example\nAcme Ltd\nMill Lane\ninfo@acme.example\n+44 20 7946 0018"
    assert phone(text) == "+442079460018"


@pytest.mark.parametrize(
    "text",
    [
        "<table><tr><th>Ort<th>Fax<th>Telefon<tr><td>Ulm<td>030 23125099<td>030 23125020</table>",
        "Telefon:\nFax:\n030 23125020\n030 23125099",
        "Fax:\nTelefon:\nE-Mail:\n030 23125099\n030 23125020\ninfo@acme.de",
        "Call or fax us on 030 23125020",
    ],
)
def test_a_fax_is_told_by_a_label_that_stands_apart_from_it(text):
    assert phone(text, "acme.de") == "+493023125020"


def test_the_head_office_wins_over_a_branch():
    text = "Filiale Nord\nTel. 030 23125077\nZentrale\nAmtsweg 1\nTel. 030 23125020"
    assert phone(text, "acme.de") == "+493023125020"


def test_a_dealers_number_is_not_the_companys():
    assert phone("", dealers="Globex\nPhone: +44 20 7946 0018") is None


def test_a_detail_has_its_quote_and_its_page():
    found = CompanyDetails(site_of("acme.de", contact="Acme\nTelefon: 030 23125020")).phone()
    assert found[1:] == ("Telefon: 030 23125020", "https://acme.de/contact")


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("ann@acme.example\nInfo@acme.example\nbilling@acme.example", "info@acme.example"),
        ("hello [at] acme [dot] example", "hello@acme.example"),
        ('<a href="mailto:hello@acme.example?subject=Hi">Write</a>', "hello@acme.example"),
        ('<a href="mailto:bo@acme.example">ann@acme.example</a>', "ann@acme.example"),
        ("acme.made.up@gmail.com", "acme.made.up@gmail.com"),
        ("acme.made.up@gmail.com\nann@acme.example", "ann@acme.example"),
        ("info@acme-tools.example\nSite by Pixel, hi@pixel.example", "info@acme-tools.example"),
        ("Site by Pixel, hi@pixel.example", None),
        ("Supervisory authority:\ninfo@acme-chamber.example", None),
        ("Supervisory authority:\npost@authority.example", None),
        ("info@yourdomain.com\nyour.name@acme.example\nyou@example.com", None),
        ("privacy@acme.example\nno-reply@acme.example", None),
        ("logo@2x.png", None),
        ("info@acme.examplePhone", "info@acme.example"),
        ("info@old-name.example", "info@old-name.example"),
        ("support@themes.example", None),
        ("Press contact: Big PR\ninfo@big-pr.example", None),
    ],
)
def test_the_address_is_the_companys_own_and_suits_a_first_message(text, address):
    assert email(text) == address


def profiles(*links, body=""):
    footer = "".join(f'<a href="https://{url}">{label}</a>' for label, url in links)
    found = own_profiles(site_of("acme.example", home=f"{body}<footer>{footer}</footer>"))
    return found and found.value.replace("https://", "")


def test_each_network_gives_one_profile_with_linkedin_first():
    links = [("", "x.com/fastinvoices?s=20"), ("", "linkedin.com/company/acme-ltd/about/")]
    assert profiles(*links) == "linkedin.com/company/acme-ltd, x.com/fastinvoices"


@pytest.mark.parametrize(
    "link",
    [
        ("Share", "facebook.com/sharer/sharer.php?u=acme.example"),
        ("Tweet", "twitter.com/intent/tweet"),
        ("", "instagram.com/p/acme123"),
        ("", "facebook.com/wix"),
        ("", "facebook.com/"),
        ("LinkedIn", "linkedin.com/in/ann-lee"),
        ("Design by Pixel", "instagram.com/pixelstudio"),
    ],
)
def test_a_link_that_is_not_to_the_companys_profile_is_left_out(link):
    assert profiles(link) is None


def test_a_customers_profile_in_the_text_is_left_out():
    assert profiles(body='<a href="https://x.com/globex">Twitter</a>') is None
