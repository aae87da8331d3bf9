"""What is stored about a company, and is left out of exports and pushes."""

import pytest

from leadfleet.records.codes import FoundBy, Segment
from leadfleet.records.note import FieldValue
from leadfleet.records.person import Person
from leadfleet.results.export import whole_list
from leadfleet.results.opted_out import OptedOut
from leadfleet.sandbox.loopback_server import redirect
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import ACME
from tests.worker.test_contact_fields import ANN, BO, ICP, OPENER, PEOPLE, PHONE, staffed

BARRED = '\n[[criteria]]\nid = "barred"\nkind = "disqualifier"\ncolumn = "Tag"\none_of = ["x"]\n'


@pytest.mark.parametrize(
    ("opted_out", "left"), [(["Ann Lee"], "Bo Dam"), (["Ann Lee", "Bo Dam"], "")]
)
def test_the_full_export_has_nobody_who_opted_out(rig, opted_out, left):
    rows = "".join(f"{ACME},{name},yes\n" for name in opted_out)
    text = f"Website,Contact,Do Not Call\n{ACME},,\n{rows}"
    rig.judge(staffed(ANN, BO), text=text, icp=ICP + PHONE + PEOPLE)
    row, *_ = whole_list(rig.run).records()

    assert row["lf_buyer"] == left
    assert not any(detail in str(row) for detail in (ANN[0], *ANN[2:]))


@pytest.mark.parametrize("where", [ACME, "acme.test"])
def test_an_opt_out_holds_under_every_domain_that_leads_to_the_site(rig, where):
    rig.web.sites["acme.test"] = MadeUpSite({"*": redirect(f"https://{ACME}/")})
    text = f"Website,Contact,Do Not Call\n{ACME},,\nacme.test,,\n{where},Ann Lee,yes\n"
    rig.judge(staffed(ANN, BO), text=text, icp=ICP + PEOPLE)

    assert [row["lf_buyer"] for row in whole_list(rig.run).records()] == ["Bo Dam"] * 3


@pytest.mark.parametrize(
    ("value", "quote", "left"),
    [
        ("bo@acme.example", "bo@acme.example", (None, "")),
        ("+442079460018", "020 7946 0018", (None, "")),
        ("info@acme.example", "info@acme.example or 020 7946 0018", ("info@acme.example", "")),
        ("info@acme.example", "info@acme.example", ("info@acme.example", "info@acme.example")),
    ],
)
def test_their_details_from_the_site_are_not_given_as_the_companys(value, quote, left):
    opted_out = OptedOut([Person(name="Bo Dam")])
    bo = Person(name="Bo Dam", email="bo@acme.example", phone="+442079460018")
    detail = FieldValue(id="reach", source=FoundBy.CONTACT, value=value, quote=quote)
    shown, _ = opted_out.removed_from([detail, FieldValue(id="buyer", people=(bo,))])

    assert (shown.value, shown.quote) == left


def test_a_company_that_is_no_longer_a_fit_has_its_opener_stored_and_not_shown(rig):
    text = f"Website,Tag\n{ACME},x\n"
    rig.judge(staffed(ANN), text=text, icp=ICP + OPENER)
    rig.enqueue(text=text, icp=ICP + OPENER + BARRED)
    rig.drain()
    (row,) = whole_list(rig.run).records()
    (entry,) = rig.run.at().entries([ACME], notes=True)

    assert (row["lf_segment"], row["lf_opener"]) == (Segment.NOT_FIT, "")
    assert entry.note.fields[-1].value
