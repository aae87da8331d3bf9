"""Phone, people and opener fields, from a list to its export and through a refresh."""

import pytest

from leadfleet.app.runs import amending, deleting
from leadfleet.config.icp_file import example_text, parse_icp
from leadfleet.errors import BadInput
from leadfleet.results.export import whole_list
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import call, error
from leadfleet.sandbox.templates import brochure, page
from leadfleet.worker.agent.checks.opener import problem_with
from tests.rig import ACME, AGENCY, PITCH, acme, agency, decide

CONTEXT = "We sell Paybridge, which collects late invoices in 14 days."
ICP = f'''context = "{CONTEXT}"
[[criteria]]
id = "b2b_saas"
question = "Does it sell software as a service to businesses?"
'''
PHONE = '\n[[fields]]\nid = "phone"\ntype = "phone"\n'
PEOPLE = '\n[[fields]]\nid = "buyer"\ntype = "people"\nquestion = "Who is the head of finance, or the CEO?"\n'
OPENER = '\n[[fields]]\nid = "opener"\ntype = "opener"\n'
ANN = ("Ann Lee", "CEO", "ann@acme.example", "+44 20 7946 0011")
BO = ("Bo Dam", "Head of Finance", "bo@acme.example", "+44 20 7946 0022")
CY = ("Cy Fox", "Head of Finance", "cy@acme.example", "+44 20 7946 0033")


def staffed(*people, site=None):
    site = site or acme()
    links = '<a href="/team">Our team</a> <a href="/impressum">Impressum</a>'
    site.pages["/"] = site.pages["/"].replace("</main>", f"</main><footer>{links}</footer>")
    site.pages["/team"] = page("Team", "Our team", *(line for person in people for line in person))
    site.pages["/impressum"] = page("Impressum", "Acme Ltd", "Phone: +44 20 7946 0018")
    return site


def row(rig):
    (only,) = whole_list(rig.run).records()
    return only


def names(rig):
    return [person.name for person in rig.entry().note.fields[0].people]


def refresh(rig, site):
    rig.web.sites[ACME] = site
    rig.age(ACME, 40)
    rig.refresh()
    rig.drain()


def opener_calls(rig):
    return [c for c in rig.api.calls if c.request["tools"][-1]["name"] == "write_opener"]


def test_a_phone_is_found_with_no_call_to_the_model(rig):
    rule = '[[criteria]]\nid = "any"\ncolumn = "Website"\none_of = ["acme.example"]\n'
    rig.judge(staffed(), icp=rule + PHONE)

    found = [row(rig)[f"lf_phone{part}"] for part in ("", "_quote", "_url")]
    assert found == ["+442079460018", "Phone: +44 20 7946 0018", f"https://{ACME}/impressum"]
    assert not rig.api.calls


def test_the_privacy_policy_is_read_if_no_other_page_has_an_address(rig):
    site = acme()
    site.pages["/"] = site.pages["/"].replace("</main>", '</main><a href="/privacy">Privacy</a>')
    site.pages["/privacy"] = page("Privacy", "Acme Ltd is the controller: hello@acme.example")
    rig.judge(site, icp=ICP + '[[fields]]\nid = "email"\ntype = "email"')

    assert row(rig)["lf_email"] == "hello@acme.example"


def test_a_phone_stands_while_its_page_is_out_of_reach(rig):
    site = staffed()
    rig.judge(site, icp=ICP + PHONE)
    site.pages["/impressum"] = Reply(status=503)
    refresh(rig, site)

    assert row(rig)["lf_phone"] == "+442079460018"


def test_the_team_page_and_the_legal_notice_are_read_on_a_site_of_many_pages(rig):
    site = staffed(ANN)
    menu = "".join(f'<a href="/tool{n}">Tool {n}</a>' for n in range(30))
    site.pages["/"] = site.pages["/"].replace("</nav>", f"{menu}</nav>")
    site.pages["*"] = page("A tool", "It is sharp.")
    rig.judge(site, icp=ICP + PEOPLE)

    assert {"/team", "/impressum"} <= set(rig.paths)
    assert "Ann Lee" in rig.shown


def test_the_best_match_is_exported_with_its_details(rig):
    rig.judge(staffed(ANN, BO), icp=ICP + PEOPLE)

    best = [row(rig)[f"lf_buyer{part}"] for part in ("", "_title", "_email", "_phone", "_url")]
    assert best == [*BO[:3], "+442079460022", f"https://{ACME}/team"]
    assert names(rig) == ["Bo Dam", "Ann Lee"]


def test_an_invented_person_is_sent_back_once_and_then_left_out(rig):
    people = [{"id": "buyer", "name": name} for name in ("Di Moss", "Ann Lee")]
    criteria = [{"id": "b2b_saas", "verdict": "met", "quote": PITCH}]
    note = call("write_note", criteria=criteria, people=people)
    rig.judge(staffed(ANN), note, note, icp=ICP + PEOPLE)

    assert 'no page has "Di Moss"' in rig.results()[-1]
    assert names(rig) == ["Ann Lee"]


def test_nobody_is_collected_unless_the_icp_asks(rig):
    entry = rig.judge(staffed(ANN), icp=ICP + PHONE)

    assert "Ann Lee" not in str(entry.inputs)


def test_forgetting_a_company_removes_its_people(rig):
    rig.judge(staffed(ANN), icp=ICP + PEOPLE + OPENER)
    deleting.forget(rig.app, ACME)

    assert "Ann" not in str(row(rig))
    assert not rig.store.command("KEYS", f"*{ACME}*")


def test_an_unchanged_site_keeps_its_people_and_its_opener_for_free(rig):
    rig.judge(staffed(ANN, BO), icp=ICP + PEOPLE + PHONE + OPENER)
    before = row(rig)
    refresh(rig, staffed(ANN, BO))

    assert len(rig.api.calls) == 2
    assert (names(rig), row(rig)["lf_opener"]) == (["Bo Dam", "Ann Lee"], before["lf_opener"])


@pytest.mark.parametrize(
    ("now", "left"),
    [([BO], ["Bo Dam"]), ([], []), ([ANN, BO, CY], ["Ann Lee", "Bo Dam", "Cy Fox"])],
)
def test_a_refresh_follows_who_has_left_and_who_has_come(rig, now, left):
    rig.judge(staffed(ANN, BO), icp=ICP + PEOPLE)
    refresh(rig, staffed(*now))

    assert sorted(names(rig)) == left


def test_someone_who_has_left_goes_even_if_the_model_fails(rig):
    rig.judge(staffed(ANN, BO), icp=ICP + PEOPLE)
    rig.api.always = error(400, "No.")
    refresh(rig, staffed(ANN))

    assert names(rig) == ["Ann Lee"]


@pytest.mark.parametrize("order", [{}, {"batch": True}], ids=["at once", "in batches"])
def test_a_fit_pays_for_one_small_call_for_its_opener(rig, order):
    rig.judge(icp=ICP + OPENER, order=order)

    assert "Invoicing software" in row(rig)["lf_opener"]
    assert row(rig)["lf_opener_quote"] == PITCH
    assert (len(rig.api.calls), len(opener_calls(rig))) == (2, 1)


def test_no_opener_is_written_for_a_company_that_only_a_person_calls_a_fit(rig):
    rig.judge(agency(), icp=ICP + AGENCY + OPENER)
    decide(rig.run, ACME, "fit")
    rig.enqueue(ACME)
    rig.drain()

    assert (row(rig)["lf_segment"], row(rig)["lf_opener"]) == ("fit", "")
    assert not opener_calls(rig)


def test_a_crash_after_the_opener_pays_for_nothing_twice(rig, monkeypatch):
    rig.web.sites[ACME] = acme()
    rig.enqueue(ACME, icp=ICP + OPENER)
    runner = rig.runner()
    monkeypatch.setattr(runner, "_commit", lambda *_: "killed")
    runner.handle(rig.job())
    rig.lapse()
    rig.drain()

    assert row(rig)["lf_opener"]
    assert len(rig.api.calls) == 2


def test_a_failed_opener_does_not_cost_the_verdict(rig):
    entry = rig.judge(None, None, error(400, "No."), icp=ICP + OPENER)

    assert (entry.segment, entry.last_error) == ("fit", "model_error")


def test_an_opener_that_fails_its_check_twice_stays_empty_and_is_not_paid_for_again(rig):
    wrong = call("write_opener", quote=1, sentence="I saw that Globex uses your software.")
    rig.judge(None, None, wrong, wrong, icp=ICP + OPENER)
    refresh(rig, acme())

    assert (row(rig)["lf_opener"], row(rig)["lf_opener_quote"]) == ("", "")
    assert len(opener_calls(rig)) == 2


def test_a_changed_icp_that_makes_a_fit_has_its_opener_written_with_no_request_to_the_site(rig):
    rig.judge(agency(), icp=ICP + AGENCY + OPENER)
    visits = len(rig.web.visits)
    rig.enqueue(ACME, icp=ICP + OPENER)
    rig.drain()

    assert row(rig)["lf_opener"]
    assert (len(rig.web.visits), len(rig.api.calls)) == (visits, 2)


def test_the_preview_of_a_new_opener_counts_the_fits(rig):
    rig.judge(icp=ICP)
    change = amending.preview_icp(rig.app, rig.run.name, parse_icp(ICP + OPENER))

    assert change.openers == 1
    assert 0 < change.cost.low < change.cost.high


def test_a_refresh_that_makes_a_fit_has_its_opener_written(rig):
    rig.judge(brochure("Acme", "A neighbourhood bakery, open from six."), icp=ICP + OPENER)
    refresh(rig, acme())

    assert row(rig)["lf_opener_quote"] == PITCH


@pytest.mark.parametrize(
    ("pitch", "quote"),
    [("Payroll software for retail teams.",) * 2, ("A neighbourhood bakery, open from six.", "")],
)
def test_an_opener_never_rests_on_a_quote_that_has_gone(rig, pitch, quote):
    rig.judge(icp=ICP + OPENER)
    site = acme()
    site.pages["/"] = site.pages["/"].replace(PITCH, pitch)
    refresh(rig, site)

    assert row(rig)["lf_opener_quote"] == quote
    assert "Invoicing" not in row(rig)["lf_opener"]


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (ICP.partition("\n")[2] + OPENER, 'add context = "We sell'),
        (
            'context = "We sell."\n[[criteria]]\nid = "a"\nuses = ["Intercom"]\n' + OPENER,
            "add a field",
        ),
        (example_text() + '\n[[fields]]\nid = "who"\ntype = "people"\n', "question: missing"),
    ],
)
def test_a_field_that_could_not_be_answered_is_refused_with_the_fix(text, fix):
    with pytest.raises(BadInput, match=fix):
        parse_icp(text)


QUOTE = "We are hiring 3 SDRs in Leeds"


@pytest.mark.parametrize(
    "sentence",
    [
        "I saw that you're hiring three SDRs in Leeds, and Paybridge collects late invoices in 14 days.",
        "Congratulations on growing your Leeds team; would help with late invoices be useful?",
        "Since you are hiring an SDR, I thought that Paybridge might help.",
        "Sie suchen 3 SDRs in Leeds, und Paybridge hilft Ihnen dabei, schneller bezahlt zu werden.",
    ],
)
def test_an_opener_may_use_the_names_and_numbers_of_its_quote_and_context(sentence):
    assert problem_with(sentence, QUOTE, CONTEXT) == ""


@pytest.mark.parametrize(
    ("sentence", "problem"),
    [
        ("I saw that you are hiring 5 SDRs.", "number 5"),
        ("I saw that you are hiring five SDRs.", "number 5"),
        ("I saw that you are hiring in York.", '"York"'),
        ("Globex told me that you are hiring.", '"Globex"'),
        ("I saw that you are hiring and use hubspot.", '"hubspot"'),
        ("You are hiring. We can help.", "one sentence"),
        ("Hi {first name}, you are hiring.", "plain words"),
        ("=you are hiring", "plain words"),
        ("", "one sentence"),
        ("You are hiring, " * 30, "at most"),
    ],
)
def test_an_opener_with_anything_else_is_sent_back(sentence, problem):
    assert problem in problem_with(sentence, QUOTE, CONTEXT)
