"""Tests over HTTP what the page stores of people's decisions, and how it shows them."""

import html
import json
import re

import pytest

from leadfleet.app.icps.deciding import Reviewer, stamp_of
from leadfleet.config.icp_file import example_text
from leadfleet.records.edit_key import decision_checksum
from tests.rig import ACME, AGENCY, agency, decide, eventually
from tests.web.test_review import OURS, get, post

BOOKS = "xn--bcher-kva.example"
ME = OURS | {"Cookie": "leadfleet-reviewer=me"}


def text_of(response):
    """Return the words that a page shows, without its markup."""
    return " ".join(html.unescape(re.sub("<[^>]*>", "", response.data.decode())).split())


@pytest.fixture
def me(rig):
    """Enqueue two companies, and return the reviewer whose cookie is in ME."""
    rig.enqueue(ACME, BOOKS)
    return Reviewer(rig.app, rig.run.name, "me")


def test_undo_takes_back_a_files_edits_and_not_the_decision_before(rig, review, me):
    me.decide("earlier", {ACME: ""}, "fit", "")
    edit = [BOOKS, None, "not_fit", "A shop", decision_checksum(BOOKS, None)]
    url = review(rig.run)
    post(f"{url}/edits/apply", ME, step="file", agreed=json.dumps([edit]))
    assert rig.entry(BOOKS).override.comment == "A shop"
    assert "You last took a file’s edits to bücher.example" in text_of(get(f"{url}/domains", **ME))

    me.undo(me.latest().id)
    assert (rig.entry(ACME).final_segment, rig.entry(BOOKS).override) == ("fit", None)


def test_a_decision_on_many_keeps_only_the_comments_that_were_for_its_segment(rig, me):
    decide(rig.run, ACME, "fit", "A great lead")
    decide(rig.run, BOOKS, "not_fit", "A shop")
    seen = {domain: stamp_of(rig.entry(domain).override) for domain in (ACME, BOOKS)}
    me.decide("many", seen, "not_fit", None)

    assert [rig.entry(domain).override.comment for domain in seen] == ["", "A shop"]


@pytest.mark.parametrize(
    ("browser", "on_one", "on_many"),
    [
        ("me", "In another tab, you marked", "You have decided bücher.example in another tab"),
        ("other", "Someone else marked", "Someone else has decided bücher.example"),
    ],
)
def test_a_conflict_tells_ones_own_tab_from_someone_else(rig, review, me, browser, on_one, on_many):
    Reviewer(rig.app, rig.run.name, browser).decide("first", {BOOKS: ""}, "fit", "")
    url = review(rig.run)
    form = {"step": "second", "segment": "unknown"}

    assert on_one in text_of(post(f"{url}/domains/{BOOKS}/override", ME, **form))
    assert on_many in text_of(post(f"{url}/decide", ME, company=BOOKS, back="/domains", **form))


def test_a_conflict_on_the_queues_last_company_is_shown_with_the_empty_queue(rig, review, me):
    decide(rig.run, ACME, "fit")
    form = {"step": "1", "segment": "not_fit", "comment": "A rival", "following": ACME}
    shown = text_of(post(f"{review(rig.run)}/domains/{ACME}/override", ME, **form))

    assert "You wrote: “A rival”" in shown
    assert "Nothing so far" in shown


@pytest.mark.parametrize("path", ["/domains", f"/domains/{ACME}"])
def test_a_company_marked_fit_shows_the_comment_and_is_not_ruled_out(rig, review, path):
    rig.judge(agency(), icp=example_text() + AGENCY)
    url = review(rig.run) + path
    ruling = re.compile("rules it out:|Ruled out by|so out")
    assert ruling.search(text_of(get(url)))

    decide(rig.run, ACME, "fit", "They sell software too")
    shown = text_of(get(url))
    assert not ruling.search(shown)
    assert "“They sell software too”" in shown


def test_a_companys_history_names_questions_by_their_wording(rig, review):
    for icp in (example_text(), example_text() + AGENCY, example_text()):
        rig.judge(agency(), icp=icp)
    shown = text_of(get(f"{review(rig.run)}/domains/{ACME}"))

    assert "Is it an agency? Yes." in shown
    assert "No longer asked: Is it an agency?" in shown


def test_a_question_that_was_not_asked_names_the_rule_by_its_wording(rig, review):
    rule = '\n[[criteria]]\nid = "big_enough"\ncolumn = "Staff"\nmin = 50\n'
    rig.enqueue(text=f"Website,Staff\n{ACME},9", icp=example_text() + rule)
    shown = text_of(get(f"{review(rig.run)}/domains/{ACME}"))

    assert 'Not asked, since it had failed on “"Staff" is at least 50”' in shown


def test_the_changes_tab_names_questions_and_companies_as_people_do(rig, review):
    rig.web.sites[BOOKS] = agency()
    for icp in (example_text(), example_text() + AGENCY):
        rig.enqueue(BOOKS, icp=icp)
        rig.drain()
    url = f"{review(rig.run)}/changes"
    eventually(lambda: "changed segment" in text_of(get(url)))
    shown = text_of(get(url))

    assert "added “Is it an agency?”" in shown
    assert "bücher.example" in shown
