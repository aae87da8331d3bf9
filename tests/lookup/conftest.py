import pytest

from leadfleet.worker import network
from leadfleet.worker.lookup import asking


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(network, "_WAIT_BEFORE_PROBING_S", 0)
    monkeypatch.setattr(network, "_PROBE_EVERY_S", 0)
    monkeypatch.setattr(asking, "_GATHER_FOR_S", 0.5)
