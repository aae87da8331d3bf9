"""What a field's value may say, given its quote."""

import pytest

from leadfleet.config.field_spec import FieldSpec
from leadfleet.worker.agent.checks.field_values import UnsupportedValue, checked_value
from leadfleet.worker.agent.checks.quotes import as_evidence, is_on_page, with_its_neighbours
from leadfleet.worker.page.html.extract import extract

TEXT = FieldSpec(id="fact", question="What is it?")
NUMBER = FieldSpec(id="count", question="How many?", type="number")
SOAP = "We are exporters of soap"


def checked_on(html, field, value, quote):
    page = extract(html, "https://acme.example/", "").page
    assert is_on_page(page, quote)
    quote = as_evidence(quote)
    return checked_value(field, value, quote, with_its_neighbours(page, quote))


@pytest.mark.parametrize(
    ("value", "quote"),
    [
        ("Sells soap and detergents", SOAP),
        ("Soap, detergents", SOAP),
        ("A family-owned maker of soap. Exports it too", "Wir stellen Seife her"),
        ("cosmetics", SOAP),
        ("medical and building supplies", SOAP),
        ("Germany, USA", "We ship to GERMANY and the USA"),
        ("Serves Germany", "We ship to Germany"),
        ("Seifen und Waschmittel", "Wir liefern Seifen und Waschmittel"),
        ("O'Neill Straße", "at O’NEILL STRASSE"),
        ("Acme's own brand", "Made by Acme"),
        ("ISO 9001", "certified to ISO9001:2015"),
        ("2,500 staff", "over 2.5k employees"),
        ("3 locations", "an drei Standorten"),
        ("three locations", "our 3 locations"),
        ("Tre Kronor", "We are the makers of Tre Kronor"),
        ("東京、大阪", "東京と大阪に拠点があります"),
        ("石鹸の輸出", "石鹸を輸出しています"),
        ("Exports soap", "石鹸を輸出しています"),
        ("서울", "본사는 서울에 있습니다"),
        ("دبي", "مقرنا بدبي"),
        ("1998", "Gegründet am 01.04.1998"),
        ("Suite 200, 350 Fifth Avenue", "Suite 200 350 Fifth Avenue"),
        ("Mo-Fr 8:00-12:00, 14:00-18:00", "Mo-Fr 8.00-12.00 14.00-18.00 Uhr"),
        ("Mon-Fri", "Open Monday to Friday"),
        ("6123 4567", "Call us on 6123 4567 (24 hours)"),
        ("03-1234-5678", "電話 03−1234−5678 まで"),
        ("0501234567", "اتصل بنا على ٠٥٠١٢٣٤٥٦٧"),
        ("山田太郎", "代表取締役 山田 太郎"),
        ("Αθήνα", "ΤΟ ΓΡΑΦΕΙΟ ΜΑΣ: ΑΘΗΝΑ"),
        ("sales [at] acme.example", "write to sales@acme.example"),
        ("https://www.acme.example/shop", "see acme.example/shop"),
    ],
)
def test_a_text_that_invents_no_name_or_number_holds(value, quote):
    assert checked_value(TEXT, value, quote) == value


@pytest.mark.parametrize(
    ("value", "quote", "missing"),
    [
        ("Germany, USA", SOAP, '"Germany"'),
        ("germany, usa", SOAP, '"germany"'),
        ("exports to china", SOAP, '"china"'),
        ("berlin", SOAP, '"berlin"'),
        ("Bosch and others", SOAP, '"Bosch"'),
        ("Apple", SOAP, '"Apple"'),
        ("Sells soap to Shell", SOAP, '"Shell"'),
        ("Germany", "Wir liefern nach Deutschland", '"Germany"'),
        ("Muller", "Seifen von Müller", '"Muller"'),
        ("Niger", "We ship to Nigeria", '"Niger"'),
        ("Seife aus Bayern", "Seife aus eigener Herstellung", '"Bayern"'),
        ("Jane Smith", "Jane Doe and John Smith", '"Jane Smith"'),
        ("Германия", "Мы экспортируем мыло", '"Германия"'),
        ("ドイツ", "石鹸を輸出しています", '"ドイツ"'),
        ("德国", "我们出口肥皂", '"德国"'),
        ("ألمانيا", "نحن نصدر الصابون", '"ألمانيا"'),
        ("เยอรมนี", "เราส่งออกสบู่", '"เยอรมนี"'),
        ("Germany", "to [struck out: Germany] France", '"Germany"'),
        ("ISO 14001", "certified to ISO 9001", "number 14001"),
        ("Founded in 1990", SOAP, "number 1990"),
        ("Exports to twelve countries", SOAP, "number 12"),
        ("three sites", "twenty-three sites", "number 3"),
        ("01.02.2021", "seit dem 01.02.2020", "number 2021"),
        ("united states", SOAP, '"united states"'),
        ("US", "Contact us for soap", '"US"'),
        ("JANE SMITH", "JANE DOE AND JOHN SMITH", '"JANE SMITH"'),
        ("مصر", "من مصرف المدينة", '"مصر"'),
        ("200 staff", "١٬٢٠٠ موظف", "number 200"),
        ("Mon-Sat", "Open Monday to Friday", '"Sat"'),
    ],
)
def test_a_name_or_number_that_the_quote_lacks_is_named_in_the_refusal(value, quote, missing):
    with pytest.raises(UnsupportedValue, match=missing):
        checked_value(TEXT, value, quote)


NATIONAL = '<p>Ring <a href="tel:+441134960000">0113 496 0000</a> today, or <a href="tel:+441134960999">sales</a></p>'
IN_FULL = '<p>Ring <a href="tel:+441134960000">+44 (0)113 496 0000</a> today</p>'


@pytest.mark.parametrize(
    "value", ["+44 113 496 0000", "0113 496 0000", "+44 (0)113 496 0000", "0044 113 4960000"]
)
@pytest.mark.parametrize(
    ("html", "quote"),
    [
        (NATIONAL, "0113 496 0000 [→ tel:+441134960000]"),
        (NATIONAL, "0113 496 0000"),
        (NATIONAL, "Ring 0113 496 0000 today"),
        (IN_FULL, "+44 (0)113 496 0000"),
        ("<p>Ring +44 113 496 0000</p>", "Ring +44 113 496 0000"),
    ],
)
def test_a_phone_number_holds_in_any_format_that_the_page_bears_out(html, quote, value):
    assert checked_on(html, TEXT, value, quote) == value


@pytest.mark.parametrize(
    ("html", "quote", "value"),
    [
        (NATIONAL, "0113 496 0000", "+44 113 496 0001"),
        (NATIONAL, "0113 496 0000", "+49 113 496 0000"),
        (NATIONAL, "0113 496 0000", "+44 113 496 0999"),
        (IN_FULL, "+44 (0)113 496 0000", "013 496 0000"),
        ("<p>Ring 0113 496 0000</p>", "0113 496 0000", "+44 113 496 0000"),
        ("<p>Tél. +33 1 99 00 12 34</p>", "+33 1 99 00 12 34", "+33 1 99 00 12"),
    ],
)
def test_another_phone_number_is_refused(html, quote, value):
    with pytest.raises(UnsupportedValue, match="phone number"):
        checked_on(html, TEXT, value, quote)


@pytest.mark.parametrize("quote", ["140", "140\nEmployees"])
def test_a_number_above_its_label_holds(quote):
    html = "<div>12</div><div>140</div><div>Employees</div>"

    assert checked_on(html, NUMBER, "140", quote) == 140


def test_a_number_word_holds():
    assert checked_on("<p>Visit our three locations</p>", NUMBER, "3", "our three locations") == 3


@pytest.mark.parametrize(
    ("line", "quote"),
    [
        ("We have twenty three shops in town", "three shops in town"),
        ("We now have three hundred shops", "We now have three"),
    ],
)
def test_a_number_word_that_the_quote_cuts_from_a_larger_number_is_refused(line, quote):
    with pytest.raises(UnsupportedValue):
        checked_on(f"<p>{line}</p>", NUMBER, "3", quote)
