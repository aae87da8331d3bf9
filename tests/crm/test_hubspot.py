"""Tests what only HubSpot has: its token, its limits and its answers."""

import pytest

from leadfleet.crm.connection import Connection
from leadfleet.crm.hubspot import companies
from leadfleet.sandbox.loopback_server import Reply
from tests.crm.steps import answering, decided, is_a_write, written

pytestmark = pytest.mark.parametrize("crm", ["hubspot"])


def test_search_waits_for_its_own_limit(rig, portal, push, monkeypatch):
    ids = decided(rig, portal, 60, with_ids=False)
    monkeypatch.setattr(companies, "_SEARCH_GAP_S", 0)
    portal.page_size = 15
    portal.limit_search(3)
    push()

    assert 429 in portal.statuses
    assert written(portal) == sorted(ids)


@pytest.mark.parametrize(
    "answer",
    [
        Reply("{}", 429, headers={"X-HubSpot-RateLimit-Interval-Milliseconds": "50"}),
        Reply("{}", 429, headers={"Retry-After": "0.05"}),
        Reply("{}", 477, headers={"Retry-After": "0.05"}),
    ],
)
def test_a_write_that_was_turned_away_is_sent_again(rig, portal, push, answer):
    ids = decided(rig, portal, 2)
    answering(portal, is_a_write, answer)
    push()

    assert written(portal) == sorted(ids)


@pytest.mark.parametrize(
    ("path", "body", "says"),
    [
        ("/read", '{"results": [], "errors": [{"category": "INTERNAL_ERROR"}]}', "could not read"),
        ("/2026-09/companies", "{}", "no usable answer"),
        ("/details", "<html>", "no usable answer"),
    ],
)
def test_an_answer_that_cannot_be_used_fails_the_push(
    rig, portal, push, monkeypatch, path, body, says
):
    decided(rig, portal, 1)
    monkeypatch.setattr(Connection, "delay", lambda *_: None)
    answering(portal, lambda _, asked: asked.endswith(path), Reply(body), times=9)

    assert says in push(code=1)


def test_a_missing_scope_is_named(rig, portal, push):
    decided(rig, portal, 1)
    portal.scopes.discard("crm.objects.companies.write")

    assert "needs oauth, crm.objects.companies.read, crm.objects" in push(code=1)
