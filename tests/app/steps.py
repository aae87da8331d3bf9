from leadfleet.records.base import now
from tests.rig import ACME


def days_old(entry):
    return (now() - entry.note.checked_at).days


def refreshed(rig, site=None, days=31):
    rig.web.sites[ACME] = site or rig.web.sites[ACME]
    rig.age(None, days)
    rig.refresh()
    rig.drain()
    return rig.entry()
