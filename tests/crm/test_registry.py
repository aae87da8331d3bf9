"""Every CRM is looked up in one registry, and none is the default."""

import json

import pytest
from pydantic import ValidationError

from leadfleet.crm.registry import VENDORS
from leadfleet.ledger.formats import open_format
from leadfleet.records.base import now
from leadfleet.records.crm_name import CrmName
from leadfleet.records.push_records import Push
from tests import stored
from tests.crm.steps import decided


def test_every_crm_has_an_entry():
    assert set(VENDORS) == set(CrmName)


def test_a_crm_without_an_entry_is_not_taken_for_another(rig, portal, push, crm, monkeypatch):
    decided(rig, portal, 1)
    monkeypatch.delitem(VENDORS, crm)

    with pytest.raises(KeyError, match=crm):
        push()


def test_a_push_must_name_its_crm():
    with pytest.raises(ValidationError, match="crm"):
        Push(number=1, portal="7", run="leads", version="1", started_at=now())


def test_the_pushes_of_format_2_become_hubspots(store):
    stored.load(store, stored.FOLDER / "format-2.jsonl")
    open_format(store)

    assert json.loads(store.fields("lf:pushes")["1"])["crm"] == "hubspot"
