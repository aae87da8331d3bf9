"""Holds the helpers that the tests of push and undo share."""

from leadfleet.app.icps.deciding import Choice, decide
from leadfleet.app.results.search import Search, Show, find
from leadfleet.records.codes import Segment
from tests.standins.org import Org

SEGMENT = "leadfleet_segment"


def settings_for(portal):
    """Return the environment variables that connect leadfleet to a stand-in."""
    if isinstance(portal, Org):
        given = {"URL": portal.url, "CLIENT_ID": Org.CLIENT_ID, "CLIENT_SECRET": Org.CLIENT_SECRET}
        return {f"LEADFLEET_SALESFORCE_{name}": value for name, value in given.items()}
    return {"LEADFLEET_HUBSPOT_URL": portal.url, "LEADFLEET_HUBSPOT_TOKEN": portal.TOKEN}


def hurry(monkeypatch):
    """Shorten the waits that only a real CRM needs."""
    for wait in ("delivery._SETTLE_S", "hubspot.schema._SETTLE_S", "salesforce.accounts._LOCKED_S"):
        monkeypatch.setattr(f"leadfleet.crm.{wait}", 0)
    monkeypatch.setattr("leadfleet.crm.salesforce.api._BUSY_S", 0.1)


def define_ours(portal):
    """Give a stand-in our fixed properties, and return it."""
    portal.define(SEGMENT, "enumeration", "select", options=["fit", "not_fit", "unknown"])
    portal.define("leadfleet_score", "number", "number")
    portal.define("leadfleet_summary", "string", "textarea")
    portal.define("leadfleet_evidence", "string", "textarea")
    portal.define("leadfleet_icp_version", "string", "text")
    portal.define("leadfleet_date", "date", "date")
    return portal


def batch_of(portal):
    """Return how many writes one request to this CRM takes."""
    return 200 if isinstance(portal, Org) else 100


def is_a_write(method, path):
    return path.endswith("/batch/update") or (method, path[-8:]) == ("PATCH", "sobjects")


def is_a_read(method, path):
    return method == "POST" and path.endswith(("/batch/read", "/sobjects/Account"))


def decided(rig, portal, count, *, with_ids=True):
    """Add companies to the CRM and to a run, and return their IDs.

    Each is a fit by a person's decision, so none needs judging.
    """
    domains = [f"firm{n:03}.example" for n in range(count)]
    ids = [portal.add(domain, f"Firm {n}") for n, domain in enumerate(domains)]
    rows = (f"{i if with_ids else ''},{domain}" for i, domain in zip(ids, domains, strict=True))
    rig.enqueue(text="\n".join(("Record ID,Website", *rows)))
    decide(rig.run, dict.fromkeys(domains, Choice(Segment.FIT)))
    return ids


def written(portal):
    """Return the ID of the company in each write that the CRM took, sorted."""
    return sorted(company for company, _ in portal.writes)


def left(report):
    """Return the reason why each domain in a JSON report was left out."""
    return {item["domain"]: item["why"] for item in report["left"]}


def queue(rig):
    """Return the domains that need review."""
    return find(rig.run, Search(show=Show.REVIEW))[1]


def answering(portal, is_the_one, reply, times=1):
    """Answer the next matching requests with `reply`, which may be a function, and skip them."""
    replies = [reply] * times
    respond = portal.respond

    def answer(call):
        if not (replies and is_the_one(call.method, call.path)):
            return respond(call)
        scripted = replies.pop()
        return scripted() if callable(scripted) else scripted

    portal.respond = answer
