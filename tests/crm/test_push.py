"""Tests a push's confirmation, its matching, and what it does and does not write."""

import re

import pytest

from leadfleet.config.settings import load_settings
from leadfleet.ledger.pushes import all_pushes
from leadfleet.records.codes import Segment
from leadfleet.sandbox.loopback_server import redirect
from leadfleet.sandbox.templates import sales_only
from leadfleet.sandbox.web import MadeUpSite
from tests.crm.steps import SEGMENT, decided, left, settings_for, written
from tests.rig import ACME, PITCH, acme, decide, note


@pytest.fixture
def company(bare_portal):
    """Add Acme to a CRM that has none of our properties, and return its ID."""
    return bare_portal.add(f"www.{ACME}", "Acme Ltd", phone="1")


def test_a_dry_run_shows_each_change(rig, company, preview):
    rig.judge()
    said = preview()

    assert all(
        part in said for part in ("Acme Ltd", 'empty -> "fit"', "Properties to create", "dry run")
    )


def test_a_dry_run_touches_nothing(rig, bare_portal, company, preview):
    start, definitions = bare_portal.snapshot(), set(bare_portal.definitions)
    rig.judge()
    assert len(preview("--json")["changes"]) == 1
    preview()

    assert (bare_portal.snapshot(), set(bare_portal.definitions), all_pushes(rig.store)) == (
        start,
        definitions,
        [],
    )


def test_a_push_adds_the_verdict_to_what_the_company_had(rig, bare_portal, company, push):
    start = bare_portal.snapshot()
    made = rig.judge().note

    assert push("--json")["done"] == 1
    values = bare_portal.snapshot()[company]
    assert values.items() >= start[company].items()
    assert (values[SEGMENT], values["leadfleet_score"], values["leadfleet_summary"]) == (
        "fit",
        "100",
        PITCH,
    )
    assert (
        f'public_pricing: met. "$19 per month" https://{ACME}/pricing'
        in values["leadfleet_evidence"]
    )
    assert (values["leadfleet_icp_version"], values["leadfleet_date"]) == (
        made.icp_version,
        str(made.checked_at.date()),
    )


def test_a_second_push_writes_nothing(rig, bare_portal, company, push):
    rig.judge()
    push()

    assert "1 up to date" in push()
    assert (written(bare_portal), len(all_pushes(rig.store))) == ([company], 1)


def test_undo_restores_what_the_company_had(rig, bare_portal, company, push, undo):
    start = bare_portal.snapshot()
    rig.judge()
    assert push("--json")["done"] == 1
    undo()
    assert bare_portal.snapshot() == start


@pytest.mark.parametrize("verb", ["push", "undo"])
def test_nothing_is_written_without_a_yes(rig, portal, command, push, crm, verb):
    decided(rig, portal, 1)
    if verb == "undo":
        push()
    verb = ("push", crm) if verb == "push" else ("undo",)
    before = len(portal.writes)

    assert "dry run" in command(*verb)
    assert "Add --apply" in command(*verb, "--yes", code=2)
    assert "add --yes" in command(*verb, "--apply", code=2)
    assert "Nothing was written" in command(*verb, "--apply", stdin="\n", code=1)
    assert len(portal.writes) == before
    assert "Write to 1 company" in command(*verb, "--apply", stdin="y\n")
    assert len(portal.writes) == before + 1


def test_only_rows_with_one_sure_match_by_record_id_or_domain_are_written(
    rig, portal, preview, push, crm
):
    portal.page_size = 2
    by_id, _ = portal.add("renamed.example"), portal.add("a.example")
    by_domain, _ = portal.add("WWW.B.example"), portal.add("shop.b.example")
    portal.add("twice.example"), portal.add("www.twice.example"), portal.add("rounded.example")
    deleted = portal.add("deleted.example")
    portal.archive(deleted)
    kept = portal.add("m.example")
    merged = portal.add("m.example")
    survivor = portal.merge(kept, merged, new_id=True)
    shared = portal.add("one.example")
    rows = {
        "a.example": f"00{by_id}" if crm == "hubspot" else by_id[:15],
        "b.example": "",
        "twice.example": "",
        "none.example": "",
        "deleted.example": deleted,
        "m.example": merged,
        "rounded.example": "1.23457E+10" if crm == "hubspot" else by_id[:14],
        "one.example": shared,
        "other.example": shared,
    }
    rig.enqueue(
        text="\n".join(("Record ID,Website", *(f"{i},{domain}" for domain, i in rows.items())))
    )
    for domain in rows:
        decide(rig.run, domain, Segment.NOT_FIT if domain == "other.example" else Segment.FIT)

    assert "whose domain is renamed.example" in preview()
    assert left(push("--json")) == {
        "twice.example": "several_matches",
        "none.example": "no_match",
        "deleted.example": "no_match",
        "rounded.example": "no_match",
        "one.example": "conflict",
    }
    assert written(portal) == sorted([by_id, by_domain, survivor])


def test_the_ids_of_contacts_or_of_another_portal_are_not_taken_for_companies(
    rig, portal, preview, push, crm
):
    strangers = [portal.add(f"stranger{n}.example") for n in range(3)]
    ours = [portal.add(f"firm{n}.example") for n in range(3)]
    rows = [f"{i},Sam,firm{n}.example" for n, i in enumerate(strangers)]
    rig.enqueue(text="\n".join(("Record ID,Owner,Website", *rows)))
    for n in range(3):
        decide(rig.run, f"firm{n}.example", Segment.FIT)

    def targets(*options):
        return [change["company"] for change in preview("--json", *options)["changes"]]

    assert "--by-domain" in push(code=2)
    assert (targets("--by-domain"), targets("--id-column", "Record ID")) == (ours, strangers)
    if crm == "salesforce":  # whose IDs say what they are of
        rows = [row.replace("001", "003", 1) for row in rows]
    for name in ("First Name", "Contact name", "Job Title", "Vorname"):
        rig.enqueue(text="\n".join((f"Record ID,{name},Website", *rows)))
        assert (targets(), portal.writes) == (ours, [])


def add_judged(rig, portal, *domains):
    """Judge the domains, add them to the CRM, and return their IDs."""
    rig.enqueue(*domains, max_attempts=1)
    rig.drain()
    return [portal.add(domain) for domain in domains]


def test_doubt_is_held_back_until_it_is_decided(rig, portal, push):
    (doubtful,) = rig.firms(1)
    rig.api.script(doubtful, *[note(b2b_saas=("met", "Words that are nowhere."))] * 2)
    (company,) = add_judged(rig, portal, doubtful)

    assert left(push("--json")) == {doubtful: "needs_review"}
    assert portal.companies[company].get(SEGMENT) is None
    decide(rig.run, doubtful, Segment.NOT_FIT)
    push()
    assert portal.companies[company][SEGMENT] == "not_fit"


def test_an_override_wins_until_it_is_taken_back(rig, portal, push):
    rig.web.sites["big.example"] = sales_only("Big", PITCH)
    (company,) = add_judged(rig, portal, "big.example")
    decide(rig.run, "big.example", Segment.FIT, "They have a trial now")

    assert left(push("--json")) == {}
    assert portal.companies[company][SEGMENT] == "fit"
    assert "They have a trial now" in portal.companies[company]["leadfleet_evidence"]
    decide(rig.run, "big.example", None)
    push()
    assert portal.companies[company][SEGMENT] == "not_fit"


def test_unknown_replaces_no_decision(rig, portal, push):
    vague, blank = rig.firms(2)
    for domain in (vague, blank):
        rig.api.script(domain, note(b2b_saas=("unknown", "")))
    companies = add_judged(rig, portal, vague, blank)
    portal.edit(companies[0], **{SEGMENT: "not_fit"})

    for _ in range(2):
        assert left(push("--json")) == {vague: "keeps_segment"}
        assert [portal.companies[id_][SEGMENT] for id_ in companies] == ["not_fit", "unknown"]


def test_a_company_with_no_verdict_is_passed_over(rig, portal, push):
    (company,) = add_judged(rig, portal, "dead.example")

    assert left(push("--json")) == {}
    assert portal.companies[company].get(SEGMENT) is None


def test_the_same_command_goes_on_from_where_the_limit_stopped_it(rig, portal, push, undo):
    ids = decided(rig, portal, 510)
    start = portal.snapshot()

    assert re.search(r"\b10 remain.*--limit", push())
    assert len(portal.writes) == 500
    assert push("--limit", 7, "--json")["remaining"] == 3
    push()
    assert written(portal) == sorted(ids)
    assert undo("--json")["remaining"] == 10
    undo()
    assert portal.snapshot() == start


def test_a_verdict_that_returns_to_an_earlier_one_is_written_again(rig, portal, push, undo):
    (company,) = decided(rig, portal, 1)
    for segment in (Segment.FIT, Segment.NOT_FIT, Segment.FIT):
        decide(rig.run, "firm000.example", segment)
        push()
        assert portal.companies[company][SEGMENT] == segment
    undo()

    assert portal.companies[company][SEGMENT] == "not_fit"


def test_a_property_of_our_name_that_could_not_hold_our_values_is_refused(rig, bare_portal, push):
    decided(rig, bare_portal, 1)
    bare_portal.define("leadfleet_score", "string", "text")

    assert re.search("leadfleet_score(__c)? is not of the type [nN]umber", push(code=2))
    assert SEGMENT not in bare_portal.definitions


def test_an_edit_in_the_crm_outlasts_new_notes_and_merges_but_not_a_later_override(
    rig, portal, push
):
    company = portal.add(ACME)
    rig.judge()
    push()
    portal.edit(company, leadfleet_summary="Our own words")
    rig.age(ACME, 3)
    (change,) = push("--json")["changes"]
    assert list(change["after"]) == ["leadfleet_date"]

    portal.edit(company, **{SEGMENT: "not_fit"})
    company = portal.merge(company, portal.add("other.example"), new_id=True)
    rig.age(ACME, 3)
    report = push("--json")
    assert (report["changes"], left(report)) == ([], {ACME: "changed_since"})

    decide(rig.run, ACME, Segment.FIT)
    push()
    assert portal.companies[company][SEGMENT] == "fit"


def test_a_push_restores_a_deleted_property_with_its_value(rig, portal, push):
    (company,) = decided(rig, portal, 1)
    push()
    del portal.definitions[SEGMENT], portal.companies[company][SEGMENT]
    push()

    assert portal.companies[company][SEGMENT] == "fit"


def test_a_company_with_a_row_under_review_is_not_written_through_another(rig, portal, push):
    doubtful, other = rig.firms(2)
    rig.api.script(doubtful, *[note(b2b_saas=("met", "Words that are nowhere."))] * 2)
    company = portal.add("")
    rig.enqueue(text=f"Record ID,Website\n{company},{doubtful}\n{company},{other}")
    rig.drain()

    assert left(push("--json")) == {doubtful: "needs_review", other: "conflict"}
    assert portal.writes == []


def test_no_secret_is_stored_or_printed_or_sent_in_the_clear(
    rig, portal, command, push, crm, monkeypatch
):
    decided(rig, portal, 1)
    said = push() + command("pushes")
    stored = [rig.store.command("HVALS", key) for key in ("lf:pushes", "lf:push:1")]
    (address, _), *_, (variable, secret) = settings_for(portal).items()

    seen = f"{said} {stored} {load_settings().for_worker()}"
    assert (secret in seen, portal.TOKEN in seen) == (False, False)
    for value, says in (("wrong", "refused the"), ("", "then set LEADFLEET_")):
        monkeypatch.setenv(variable, value)
        assert says in push(code=2)
    monkeypatch.setenv(variable, secret)
    monkeypatch.setenv(address, f"http://{crm}.example")
    assert "in the clear" in push(code=2)


def test_a_company_that_has_moved_is_found_by_its_new_domain_unless_its_old_one_is_there(
    rig, portal, push
):
    olds = ("one.example", "two.example")
    for old in olds:
        new = old.replace("example", "test")
        rig.web.sites[new] = acme()
        rig.web.sites[old] = MadeUpSite({"*": redirect(f"https://{new}/")})
    moved, stayed, _ = portal.add("one.test"), portal.add("two.example"), portal.add("two.test")
    rig.enqueue(*olds)
    rig.drain()
    push()

    assert written(portal) == sorted([moved, stayed])
