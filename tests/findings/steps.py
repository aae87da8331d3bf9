"""Findings and visits made by hand, for the tests of pure functions."""

from datetime import UTC, datetime, timedelta

from leadfleet.config.icp_file import parse_icp
from leadfleet.config.settings import Settings
from leadfleet.config.version import freeze
from leadfleet.findings.outcome import store_in_a_visit
from leadfleet.records.finding import Finding, Origin
from leadfleet.records.note import Evidence, Reading, Source

TODAY = datetime(2027, 1, 4, tzinfo=UTC)
ICP = """
name = "Bakeries"

[[criteria]]
id = "bakes"
question = "Does it bake its own bread?"

[[criteria]]
id = "chain"
kind = "disqualifier"
question = "Is it a franchise?"

[[criteria]]
id = "hiring"
kind = "nice"
question = "Is it hiring bakers?"
max_age_days = 7

[[criteria]]
id = "shop"
kind = "disqualifier"
uses = ["Shopify"]

[[criteria]]
id = "size"
column = "Staff"
min = 5
"""


def version_of(text=ICP, **settings):
    prices = {"price_input": 1, "price_output": 1}
    return freeze(parse_icp(text), Settings.model_validate(prices | settings))


VERSION = version_of()


def ago(days):
    return TODAY - timedelta(days=days)


def finding(name, verdict, *, days=0, answered=None, version=VERSION, **fields):
    """A finding whose page was read so many days ago, and answered then or `answered` days ago."""
    (criterion,) = (c for c in version.icp.criteria if c.id == name)
    at = ago(days if answered is None else answered)
    if criterion.column:
        cell = Evidence(id=name, verdict=verdict, source="column", **fields)
        return Finding(cell, Reading(at=at, read_at=at))
    page = Source(url="https://crumb.example/", fetched_at=ago(days), sha256="")
    key, wording = version.question_keys[name]
    asked = {"key": key, "wording": wording, "asked_at": at, "source": criterion.source}
    answer = Evidence(id=name, verdict=verdict, **asked, **fields)
    return Finding(answer, Reading(at=at, read_at=ago(days), pages=(page,)))


def findings(days=0, **verdicts):
    return {name: finding(name, verdict, days=days) for name, verdict in verdicts.items()}


def visit_with(found, *, days=0, icp_id="ours", company="crumb.example", **parts):
    """Return a visit that holds the findings, and the findings as they are in it."""
    origin = Origin(run="leads", version=VERSION.id, icp_id=icp_id, domain="crumb.example")
    return store_in_a_visit(found, origin, company, ago(days), **parts)
