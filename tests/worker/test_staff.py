"""Which claims about people a page bears out."""

from itertools import permutations

import pytest

from leadfleet.records.person import Person
from leadfleet.worker.page.contacts.staff import Staff
from tests.worker.made_up_pages import site_of

PEOPLE = [
    Person(
        name="Ann Lee", title="Managing Director", email="ann@acme.example", phone="+442079460011"
    ),
    Person(
        name="Bo van Dam", title="Head of Sales", email="bo@acme.example", phone="+442079460022"
    ),
    Person(name="Cy O'Neil", title="Plant Manager", email="cy@acme.example", phone="+442079460033"),
]


def listed(card, between="\n", around="Our team\n{}\nWe make tools, and have done so for years."):
    return around.format(between.join(card.format(**person.model_dump()) for person in PEOPLE))


def table(*rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


LAYOUTS = {
    "name first": listed("{name}\n{title}\n{email}\n{phone}"),
    "title first": listed("{title}\n{name}\n{phone}\n{email}"),
    "title last": listed("{name}\n{email}\n{phone}\n{title}"),
    "under a department": listed("{name}\n{title}\n{email}\n{phone}", around="Management\n{}"),
    "with photos and labels": listed(
        '<img alt="{name}">\n{name}\n{title}\nPhone:\n{phone}\nE-mail: {email}\nRead more'
    ),
    "with links": listed(
        '{name}\n{title}\n<a href="mailto:{email}">Email</a> <a href="tel:{phone}">Call</a>'
    ),
    "a line each": listed("{name}, {title}, {email}, {phone}"),
    "a line each, title first": listed("{title}: {name} ({email}, {phone})"),
    "all in one line": listed("{name}, {title}, {email}, {phone}", "; "),
    "all in one line, title first": listed("{title} {name}, {phone}, {email}", " · "),
    "rows": table(*((p.phone, p.title, p.name, p.email) for p in PEOPLE)),
    "columns": table(*zip(*(p.details for p in PEOPLE), strict=True)),
}
WITHOUT_DETAILS = {
    "name first": listed("{name}\n{title}"),
    "title first": listed("{title}\n{name}"),
    "in one line": listed("{title} {name}", ", "),
}
UNCLEAR = {
    "a heading, and an unusual last title": "Leadership\nAnn Lee\nManaging Director\nBo van Dam\nBookbinder",
    "a department, and no last title": "Sales\nAnn Lee\nManaging Director\nBo van Dam",
    "the next is called like a title": "Ann Lee\nManaging Director\nBo Head\n+442079460022",
    "details first": listed("{phone}\n{email}\n{name}\n{title}"),
    "names, then titles": "\n".join(
        detail for row in zip(*(p.details for p in PEOPLE[:2]), strict=True) for detail in row
    ),
    "one has no details": "Ann Lee\nManaging Director\nBo van Dam\nHead of Sales\nbo@acme.example\n+442079460022",
    "the next has one name": "Ann Lee\nManaging Director\nBo\nHead of Sales\nbo@acme.example\n+442079460022",
    "one has no title": "Our team\nAnn Lee\nHead of Sales\nBo van Dam\nPlant Manager\nCy O'Neil",
}


def confirmed(claim, page="team", text=""):
    return Staff(site_of("acme.example", **{page: text})).confirm(claim)


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_each_person_keeps_what_stands_with_their_name(text):
    assert [confirmed(p, text=text).details for p in PEOPLE] == [p.details for p in PEOPLE]


@pytest.mark.parametrize("text", WITHOUT_DETAILS.values(), ids=WITHOUT_DETAILS)
def test_a_title_between_two_names_goes_to_its_own(text):
    assert [confirmed(p, text=text).title for p in PEOPLE] == [p.title for p in PEOPLE]


@pytest.mark.parametrize(
    "text",
    [*LAYOUTS.values(), *WITHOUT_DETAILS.values(), *UNCLEAR.values()],
    ids=[*LAYOUTS, *WITHOUT_DETAILS, *UNCLEAR],
)
def test_nobody_gets_a_neighbours_title_address_or_number(text):
    staff = Staff(site_of("acme.example", team=text))
    for person, neighbour in permutations(PEOPLE, 2):
        found = staff.confirm(neighbour.model_copy(update={"name": person.name}))
        assert found is None or found.details == (person.name, "", "", "")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Our CEO, Ann Lee, started the company in a shed.", "CEO"),
        ("Geschäftsführer: Bo van Dam, Ann Lee", "Geschäftsführer"),
        ("Directors:\nBo van Dam\nAnn Lee", "Directors"),
        ("Ann Lee\nFounder of Acme", "Founder"),
        ("ANN LEE\nOwner", "Owner"),
    ],
)
def test_a_title_may_be_in_a_sentence_or_shared(text, title):
    assert confirmed(Person(name="Ann Lee", title=title), text=text).title == title


@pytest.mark.parametrize(
    "title",
    [
        *("Vice President", "Assistant to the President", "Former President"),
        *("Secretary to the President", "Assistante du President", "President adjoint"),
        *("President (until 2019)", "副President"),
    ],
)
def test_a_part_of_a_title_is_not_the_title(title):
    assert (
        confirmed(Person(name="Ann Lee", title="President"), text=f"Ann Lee\n{title}").title == ""
    )


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("about", "<blockquote>Great tools.<cite>Ann Lee, CEO</cite></blockquote>"),
        ("about", "“These tools have saved us a whole day in every week.”\nAnn Lee\nCEO"),
        ("about", "What our clients say\nThese tools are great.\nAnn Lee\nCEO"),
        ("about", "Ann Lee\nCEO of Globex"),
        ("about", "Ann Lee, CEO at Globex"),
        ("about", "Ann Lee, CEO, Globex"),
        ("about", "Always on time.\nAnn Lee\nCEO\nGlobex GmbH"),
        ("about", "Always on time.\nAnn Lee, Logistics Manager (Globex Ltd)"),
        ("customers", "Ann Lee\nCEO"),
        ("impressum", "Webdesign\nAnn Lee"),
        ("team", "Ann Smith and Bo Lee"),
        ("about", "Great job, highly recommended!\nAnn Lee, Leeds"),
        ("team", "Ann Lee\nCEO\nLorem ipsum dolor sit amet"),
        ("team", "Ann Lee-Smith\nCEO"),
        ("team", "Joann Leeds\nCEO"),
        ("about", "“The tools are good.\nThey have saved us a day in every week.”\nAnn Lee\nCEO"),
        ("about", "Our team\nWe are ten.\n★★★★★\nGood tools, and on time.\nAnn Lee"),
        ("tools", "For teams\n« These tools have saved us a whole day in every week. »\nAnn Lee"),
        ("press-release/merger", "Ann Lee\nCEO"),
        ("tools", "Ten ways to sharpen a chisel\nby Ann Lee"),
        ("tools", "The handle is made to a drawing by Dr. Ann Lee, who lives in Leeds."),
    ],
)
def test_someone_whom_the_site_does_not_name_as_staff_is_refused(page, text):
    assert confirmed(Person(name="Ann Lee", title="CEO"), page, text) is None


@pytest.mark.parametrize("title", ["Manager of the tools team", "Director of Dealer Experience"])
def test_a_long_title_may_name_another_company(title):
    claim = Person(name="Ann Lee", title=title)

    assert confirmed(claim, text=f"Ann Lee\n{title} at Globex") is None
    assert confirmed(claim, text=f"Ann Lee\n{title} at Acme").title == title


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("about", "The firm was started in a shed by Ann Lee."),
        ("tools", "Prof. Dr. Ann Lee"),
        ("tools", "For a price, write to Ann Lee (ann@acme.example)."),
        ("team", "Our team\n“I have loved making tools since I was a child.”\nAnn Lee"),
    ],
)
def test_staff_need_no_title(page, text):
    assert confirmed(Person(name="Ann Lee"), page, text).name == "Ann Lee"


def test_staff_may_sign_with_a_legal_name_that_is_not_the_domains():
    site = site_of("acme.example", about="Ann Lee\nCEO\nLee Bros Ltd", impressum="Lee Bros Ltd")
    assert Staff(site).confirm(Person(name="Ann Lee", title="CEO")).title == "CEO"


def test_a_number_in_a_tables_fax_column_is_not_a_persons_phone():
    text = table(("Name", "Phone", "Fax"), ("Ann Lee", "+442079460099", "+442079460011"))
    assert confirmed(PEOPLE[0], text=text).phone == ""


def test_a_row_with_two_people_is_not_all_the_first_ones():
    text = table(("山田太郎", "代表取締役", "鈴木一郎", "営業部長", "+81355500177"))
    claim = Person(name="山田太郎", title="営業部長", phone="+81355500177")
    assert confirmed(claim, text=text).details == ("山田太郎", "", "", "")


def test_a_department_is_no_person():
    assert confirmed(Person(name="Sales Team"), text="Sales Team\nsales@acme.example") is None


def test_an_address_built_from_a_pattern_is_left_out():
    claim = Person(name="Ann Lee", email="ann.lee@acme.example")
    assert confirmed(claim, text="Ann Lee\nBo Dam\nbo.dam@acme.example").email == ""


def test_a_fax_is_not_a_persons_phone():
    assert confirmed(PEOPLE[0], text="Ann Lee\nFax: +44 20 7946 0011").phone == ""


def test_a_link_copied_from_a_colleague_does_not_count():
    text = 'Ann Lee\n<a href="mailto:bo@acme.example">ann@acme.example</a>'
    assert confirmed(Person(name="Ann Lee", email="bo@acme.example"), text=text).email == ""


def test_the_quote_is_the_card():
    found = confirmed(PEOPLE[1], text=LAYOUTS["name first"])
    assert found.quote == "Bo van Dam Head of Sales bo@acme.example +442079460022"
