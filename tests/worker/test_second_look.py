"""Tests that a no without a quote counts only once the model has seen all of the pages' text."""

import pytest

from leadfleet.sandbox.messages import Say, call, error
from leadfleet.sandbox.templates import page
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.worker.page.excerpt import CUT
from tests.rig import ACME, fetch

ICP = '[[criteria]]\nid = "cars"\nquestion = "Does it supply car makers?"\nif_absent = "not_met"\n'
EVIDENCE = "Toimitamme osia autotehtaille"  # it shares no word with the question
NO = call("write_note", criteria=[{"id": "cars", "verdict": "not_met"}])
YES = call("write_note", criteria=[{"id": "cars", "verdict": "met", "quote": EVIDENCE}])


def long_site(lines, *last):
    """Return a site with a page of `lines` filler lines, and the `last` lines near its end."""
    text = [f"Rivi {n} kertoo pitkästi ja tylsästi aivan muusta asiasta." for n in range(lines)]
    home = page("Acme", "Konepaja.", links={"Tuotteet": "/tuotteet"})
    return MadeUpSite({"/": home, "/tuotteet": page("Tuotteet", *text[:-9], *last, *text[-9:])})


def no_unless_shown(request):
    return YES if EVIDENCE in str(request["messages"]) else NO


def test_evidence_in_text_that_was_cut_is_shown_before_a_no_counts(rig):
    rig.api.always = no_unless_shown
    entry = rig.judge(long_site(1000, EVIDENCE), icp=ICP)

    assert (EVIDENCE in rig.shown, entry.segment, len(rig.api.calls)) == (False, "fit", 2)


def test_a_no_counts_once_the_rest_has_been_shown(rig):
    entry = rig.judge(long_site(1000), NO, NO, icp=ICP)

    assert (entry.segment, entry.reason, rig.paths.count("/tuotteet")) == ("not_fit", None, 1)


def test_no_line_is_shown_twice(rig):
    rig.judge(long_site(1000), NO, NO, icp=ICP)
    lines = [line for result in rig.results() for line in result.split("\n") if "Rivi" in line]

    assert len(lines) == len(set(lines)) == 1000


def test_a_yes_needs_no_second_look(rig):
    site = long_site(1000)
    site.pages["/"] += f"<p>{EVIDENCE}</p>"

    assert (rig.judge(site, YES, icp=ICP).segment, len(rig.api.calls)) == ("fit", 1)


@pytest.mark.parametrize("limit", [{"survey_chars": 5000}, {"page_chars": 5000}, {"max_steps": 1}])
def test_silence_is_unknown_where_the_limits_leave_no_room_for_the_rest(rig, limit):
    entry = rig.judge(long_site(1000), NO, icp=ICP, **limit)

    assert (entry.segment, entry.reason, len(rig.api.calls)) == ("unknown", "partial", 1)


def test_a_no_that_was_written_before_the_rest_was_shown_never_counts(rig):
    rig.api.always = Say(text="Hm.")

    assert rig.judge(long_site(1000, EVIDENCE), NO, icp=ICP).segment == "unknown"


def test_the_rest_is_shown_once_though_the_call_after_it_must_be_retried(rig):
    entry = rig.judge(
        long_site(1000), NO, Say(calls=NO.calls, stop_reason="max_tokens"), NO, icp=ICP
    )

    assert (entry.segment, str(rig.results()).count("Rivi 999 ")) == ("not_fit", 1)


def test_the_second_look_survives_a_fault_of_the_api(rig):
    entry = rig.judge(long_site(1000, EVIDENCE), NO, error(500), YES, icp=ICP)

    assert (entry.segment, str(rig.results()).count(EVIDENCE)) == ("fit", 1)


def test_the_second_look_works_in_batches(rig):
    rig.api.always = no_unless_shown
    entry = rig.judge(long_site(1000, EVIDENCE), icp=ICP, order={"batch": True}, batch_wait_s=0)

    assert entry.segment == "fit"


def test_a_misquote_after_the_second_look_still_gets_its_second_chance(rig):
    wrong = call(
        "write_note", criteria=[{"id": "cars", "verdict": "met", "quote": "Not there at all"}]
    )

    assert rig.judge(long_site(1000, EVIDENCE), NO, wrong, YES, icp=ICP).segment == "fit"


def test_the_model_can_fetch_a_cut_page_again_for_the_rest(rig):
    rig.judge(long_site(1000, EVIDENCE), fetch(f"{ACME}/tuotteet/"), YES, icp=ICP)

    assert (CUT in rig.shown, EVIDENCE in rig.results()[-1]) == (True, True)
