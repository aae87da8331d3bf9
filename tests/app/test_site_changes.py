"""A refresh shows the model what has changed on a site, and nothing if nothing has."""

import pytest

from leadfleet.config.icp_file import example_text
from leadfleet.ledger.jobs import audit
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import call
from leadfleet.sandbox.templates import page
from leadfleet.sandbox.web import MadeUpSite
from tests.app.steps import days_old, refreshed
from tests.rig import ACME, HIRING, PITCH, SDR, employer, note

ICP = example_text() + HIRING
NOTHING = call("write_note", criteria=[])
LONG_STORY = [f"Chapter {number} of our long story tells of the valley." for number in range(80)]


def icp_asking(question, more=""):
    return f'[[criteria]]\nid = "it"\nquestion = "{question}"\n{more}'


def says(verdict, quote="", name="it", **more):
    return call("write_note", criteria=[{"id": name, "verdict": verdict, "quote": quote}], **more)


def bakery(*lines):
    return MadeUpSite({"/": page("Mill Bakery", *LONG_STORY[:40], *lines, *LONG_STORY[40:])})


def answer_of(entry):
    (evidence,) = entry.note.evidence
    return evidence.verdict, evidence.quote


def test_a_site_that_changes_only_a_date_costs_no_call(rig):
    rig.judge(employer(at_home="Prices as of 3 March 2026, 09:15"), icp=ICP)
    entry = refreshed(rig, employer(at_home="Prices as of 28 April 2027, 4:40 pm"))

    assert (len(rig.api.calls), days_old(entry), entry.last_error) == (1, 0, None)


def test_a_fit_that_says_it_has_closed_is_no_longer_one(rig):
    rig.judge(employer(SDR), icp=ICP)
    entry = refreshed(rig, employer(SDR, at_home="We have closed our doors."))

    assert (entry.segment, entry.note.evidence[0].quote) == ("not_fit", "We have closed our doors.")


@pytest.mark.parametrize(
    ("verdict", "given", "is_taken"),
    [("met", "It brews beer.", True), ("met", "", False), ("unknown", "It brews beer.", False)],
)
def test_a_new_summary_is_taken_only_with_a_changed_answer(rig, verdict, given, is_taken):
    news = "We have sold the ovens and now brew beer"
    first = says("unknown", company="Mill Bakery", summary="It bakes bread.")
    second = says(verdict, news if verdict == "met" else "", summary=given)
    rig.judge(bakery(), first, second, icp=icp_asking("Is it a brewery?"))
    after = refreshed(rig, bakery(news)).note

    assert after.summary == (given if is_taken else "It bakes bread.")
    assert after.company == "Mill Bakery"


def test_a_site_that_is_now_only_a_notice_of_closure_is_no_longer_a_fit(rig):
    rig.judge()
    closed = MadeUpSite({"/": page("Acme", "After ten years, we have closed our doors.")})

    assert refreshed(rig, closed).segment == "not_fit"


def test_news_in_words_that_no_question_has_is_shown_without_the_rest_of_the_site(rig):
    news = "We closed a $12M Series A"
    rig.judge(bakery(), says("unknown"), says("met", news), icp=icp_asking("Did it raise money?"))

    assert answer_of(refreshed(rig, bakery(news))) == ("met", news)
    assert len("".join(rig.results(1))) < len(rig.shown) / 5


def test_a_change_that_alters_nothing_is_paid_for_once(rig):
    first = rig.judge(employer(SDR), note(hiring=("met", SDR)), NOTHING, icp=ICP).note
    for _ in range(2):
        entry = refreshed(rig, employer(SDR, at_home="Read our post on winter"))

    assert (len(rig.api.calls), days_old(entry)) == (2, 0)
    assert entry.note.as_json()["evidence"][0]["quote"] == first.evidence[0].quote
    assert (entry.note.verdicts, entry.note.summary) == (first.verdicts, first.summary)


def test_reviews_that_alter_nothing_do_not_pile_up_in_the_journal(rig):
    rig.judge(employer(), note(), NOTHING, NOTHING, NOTHING)
    lengths = set()
    for season in ("spring", "summer", "autumn"):
        refreshed(rig, employer(at_home=f"Our post on {season}"))
        lengths.add(len(audit.journal(rig.run, ACME)))

    assert len(lengths) == 1


@pytest.mark.parametrize(
    "question", ["Does it have more than a hundred staff?", "Hat es mehr als hundert Mitarbeiter?"]
)
def test_a_number_that_changes_in_a_quote_is_for_the_model_to_judge(rig, question):
    before, after = "We are a team of 110 bakers", "We are a team of 90 bakers"
    rig.judge(bakery(before), says("met", before), says("not_met", after), icp=icp_asking(question))

    assert answer_of(refreshed(rig, bakery(after))) == ("not_met", after)


def test_a_quote_whose_date_has_moved_is_renewed_as_it_was(rig):
    quote = "Rye is on sale as of 3 March 2026"
    rig.judge(bakery(quote), says("met", quote), icp=icp_asking("Does it sell rye?"))
    entry = refreshed(rig, bakery("Rye is on sale as of 9 April 2026"))

    assert (answer_of(entry), len(rig.api.calls), days_old(entry)) == (("met", quote), 1, 0)


def test_a_field_whose_date_has_moved_is_asked_again(rig):
    def noted(day):
        fields = [{"id": "fair", "value": day, "quote": f"Meet us on {day}"}]
        return call("write_note", criteria=[{"id": "it", "verdict": "unknown"}], fields=fields)

    icp = icp_asking("Does it bake?", '[[fields]]\nid = "fair"\nquestion = "When is its fair?"')
    rig.judge(bakery("Meet us on 3 March"), noted("3 March"), noted("9 April"), icp=icp)

    assert refreshed(rig, bakery("Meet us on 9 April")).note.fields[0].value == "9 April"


def test_a_second_filled_label_ends_a_job(rig):
    def jobs(*labels):
        return employer(SDR, "Leeds", *labels, "Support Engineer", "York", "Position filled")

    no = says("not_met", name="hiring")
    rig.judge(jobs(), says("met", SDR, name="hiring"), no, no, icp=HIRING)

    assert answer_of(refreshed(rig, jobs("Position filled"))) == ("not_met", "")
    assert f"{SDR}\nLeeds\nPosition filled" in "".join(rig.results(1))


def test_a_label_that_moves_next_to_a_quote_is_shown(rig):
    rig.judge(employer(SDR, "Leeds", "Driver", "York", "Hull", "Filled"), icp=HIRING)
    refreshed(rig, employer(SDR, "Filled", "Leeds", "Driver", "York", "Hull"))

    assert f"{SDR}\nFilled" in "".join(rig.results(1))


def test_a_label_that_leaves_a_job_in_words_that_no_question_has_is_shown(rig):
    turns = says("unknown"), says("met", "Konditor")
    before = bakery("Konditor", "Besetzt", "Bonn", "Fahrer", "Essen")
    rig.judge(before, *turns, icp=icp_asking("Does it want a pastry chef?"))

    entry = refreshed(rig, bakery("Konditor", "Bonn", "Fahrer", "Besetzt", "Essen"))

    assert answer_of(entry) == ("met", "Konditor")
    assert "Konditor\n[struck out: Besetzt]" in "".join(rig.results(1))
    assert len("".join(rig.results(1))) < len(rig.shown) / 5


def test_an_answer_whose_quote_has_gone_is_looked_for_on_the_rest_of_the_site(rig):
    elsewhere = LONG_STORY[0]
    turns = says("met", "We mill our own flour"), says("unknown"), says("met", elsewhere)
    rig.judge(bakery("We mill our own flour"), *turns, icp=icp_asking("Does it mill?"))

    assert answer_of(refreshed(rig, bakery("We are open late"))) == ("met", elsewhere)
    assert elsewhere not in "".join(rig.results(1))


def test_a_change_that_was_accepted_outlasts_the_correction_of_another(rig):
    both = [
        {"id": "hiring", "verdict": "met", "quote": SDR},
        {"id": "b2b_saas", "verdict": "not_met", "quote": "Words from nowhere at all"},
    ]
    rig.judge(employer(), note(hiring=("not_met", "")), call("write_note", criteria=both), icp=ICP)
    rig.api.script(ACME, NOTHING)

    assert refreshed(rig, employer(SDR)).segment == "fit"


@pytest.mark.parametrize(
    ("question", "dated"),
    [("Did it raise money in the last 12 months?", []), ("Kas ta sai hiljuti raha?", ["it"])],
)
@pytest.mark.parametrize("has_etags", [False, True])
def test_an_answer_that_depends_on_today_expires_on_the_same_text(rig, question, dated, has_etags):
    rig.web.gives_etags = has_etags
    quote = "We raised money in January 2026"
    turns = says("met", quote, dated=dated), says("not_met", quote)
    rig.judge(bakery(quote), *turns, icp=icp_asking(question))

    assert answer_of(refreshed(rig)) == ("not_met", quote)
    assert len("".join(rig.results(1))) < len(rig.shown) / 5


def test_an_expired_answer_does_not_outlast_an_unknown(rig):
    quote = "We have just moved to Leeds"
    turns = says("met", quote), says("unknown"), says("unknown")
    rig.judge(bakery(quote), *turns, icp=icp_asking("Has it moved recently?"))

    assert answer_of(refreshed(rig)) == ("unknown", "")


def test_news_is_found_while_another_page_is_down(rig):
    rig.judge(employer(), icp=ICP)
    site = employer(SDR)
    site.pages["/pricing"] = Reply(status=503)
    entry = refreshed(rig, site)

    assert (entry.segment, entry.last_error, days_old(entry)) == ("fit", "http_error", 31)
    assert (days_old(refreshed(rig, employer(SDR), days=0)), len(rig.api.calls)) == (0, 2)


def test_a_no_is_not_renewed_once_the_jobs_can_no_longer_be_read(rig):
    rig.judge(employer(), icp=HIRING)
    site = employer()
    site.pages["/careers"] += '<iframe src="https://jobs.elsewhere.example/acme"></iframe>'
    entry = refreshed(rig, site)
    calls = len(rig.api.calls)

    assert (entry.last_error, days_old(entry)) == ("partial", 31)
    assert (refreshed(rig).last_error, len(rig.api.calls)) == ("partial", calls)


def test_a_new_line_is_shown_on_a_site_that_is_too_long_when_a_question_is_added(rig):
    def long_site(*lines):
        story = [f"{line} Part {part}." for part in range(15) for line in LONG_STORY]
        return MadeUpSite({"/": page("Mill", PITCH, *story, *lines)})

    rig.judge(long_site(), icp=icp_asking("Is it SaaS?"))
    rig.age(None, 31)
    more = '[[criteria]]\nid = "other"\nquestion = "Does it sell rye?"'
    rig.judge(long_site("The family has sold up."), icp=icp_asking("Is it SaaS?", more))

    assert "The family has sold up." in "".join(rig.results(1))


def test_a_review_goes_on_in_a_batch(rig):
    rig.judge(employer(), icp=ICP, order={"batch": True})

    assert (refreshed(rig, employer(SDR)).segment, len(rig.api.calls)) == ("fit", 2)


def test_a_field_whose_line_grows_takes_the_new_value(rig):
    def noted(places):
        fields = [{"id": "depots", "value": places, "quote": f"Our depots are in {places}"}]
        return call("write_note", criteria=[{"id": "it", "verdict": "unknown"}], fields=fields)

    icp = icp_asking("Does it bake?", '[[fields]]\nid = "depots"\nquestion = "Where are they?"')
    rig.judge(bakery("Our depots are in Leeds"), noted("Leeds"), noted("Leeds and York"), icp=icp)
    entry = refreshed(rig, bakery("Our depots are in Leeds and York"))

    assert entry.note.fields[0].value == "Leeds and York"


def test_every_line_of_a_rewritten_page_is_shown_though_it_is_longer_than_a_first_reading(rig):
    rig.judge(bakery(), icp=icp_asking("Does it mill?"))
    story = [f"{line} Retold {part}." for part in range(10) for line in LONG_STORY]
    refreshed(rig, MadeUpSite({"/": page("Mill Bakery", *story)}))

    assert story[-1] in "".join(rig.results(1))


def test_a_closure_is_judged_for_every_question_when_only_one_is_due(rig):
    rig.judge(employer(), icp=f'{ICP}kind = "nice"\nmax_age_days = 7\n')
    entry = refreshed(rig, employer(at_home="We have ceased trading."), days=8)

    assert (entry.segment, len(rig.api.calls)) == ("not_fit", 2)


def test_a_quoted_page_that_stays_missing_has_gone_though_it_has_a_link(rig):
    rig.judge(employer(SDR), icp=HIRING)
    site = employer()
    site.pages["/careers"] = Reply(status=404)

    assert [answer_of(refreshed(rig, site))[0] for _ in range(3)] == ["met", "unknown", "unknown"]
    assert rig.entry().last_error is None


def test_a_job_that_is_taken_down_costs_one_call(rig):
    rig.judge(employer(SDR), icp=HIRING)

    assert (answer_of(refreshed(rig, employer())), len(rig.api.calls)) == (("not_met", ""), 2)


@pytest.mark.parametrize(
    ("html", "quote"),
    [
        ('<script src="https://widget.intercom.io/widget/abc"></script>', "Intercom"),
        (
            '<p><a class="btn" href="/order">Order now</a> or <a href="mailto:a@acme.example">write'
            " to us</a></p>",
            "Order now [→ https://acme.example/order] or write to us [→ mailto:a@acme.example]",
        ),
    ],
)
def test_a_quote_that_is_no_plain_text_costs_no_call_on_an_unchanged_site(rig, html, quote):
    site = employer()
    site.pages["/"] = site.pages["/"].replace("</main>", f"{html}</main>")
    rig.judge(site, says("met", quote), icp=icp_asking("Can one reach it?"))

    assert (refreshed(rig).segment, len(rig.api.calls)) == ("fit", 1)
