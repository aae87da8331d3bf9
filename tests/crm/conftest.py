"""Provides each CRM's stand-in, which fails any test that writes what is not ours."""

from functools import partial

import pytest

from leadfleet.crm.properties import PREFIX
from tests.crm.steps import define_ours, hurry, settings_for
from tests.standins.org import Org
from tests.standins.portal import Portal


@pytest.fixture(params=["hubspot", "salesforce"])
def crm(request):
    return request.param


@pytest.fixture
def bare_portal(crm, monkeypatch):
    """Start a stand-in for the CRM that has none of our properties yet."""
    with Portal() if crm == "hubspot" else Org() as portal:
        for name, value in settings_for(portal).items():
            monkeypatch.setenv(name, value)
        hurry(monkeypatch)
        yield portal
    assert portal.creates_and_deletes == getattr(portal, "auto_assigned", []) == []
    assert all(name.startswith(PREFIX) for _, written in portal.writes for name in written)


@pytest.fixture
def portal(bare_portal):
    """Return a stand-in that already has our fixed properties."""
    return define_ours(bare_portal)


@pytest.fixture
def preview(crm, command):
    return partial(command, "push", crm)


@pytest.fixture
def push(preview):
    return partial(preview, "--apply", "--yes")


@pytest.fixture
def undo(command):
    return partial(command, "undo", "--apply", "--yes")
