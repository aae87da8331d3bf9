"""Which paths exist, and who may call them."""

import json
import re
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

from tests.standins.portal import companies, properties, segments
from tests.standins.portal.replies import Refusal, answer, not_found, require
from tests.standins.portal.search import search

TOKEN = "pat-stand-in-0123456789"
READ, WRITE = "crm.objects.companies.read", "crm.objects.companies.write"
READ_SCHEMA, WRITE_SCHEMA = "crm.schemas.companies.read", "crm.schemas.companies.write"
READ_LISTS, READ_OWNERS = "crm.lists.read", "crm.objects.owners.read"
SCOPES = (READ, WRITE, READ_SCHEMA, WRITE_SCHEMA, READ_LISTS, READ_OWNERS)
CREATE_OR_DELETE = (
    companies.create,
    companies.create_batch,
    companies.upsert_batch,
    companies.archive,
    companies.archive_batch,
    companies.merge,
)


class Call:
    def __init__(self, method, target, headers, content):
        self.method, self.headers = method, headers
        self.path, self.query = urlsplit(target).path, parse_qs(urlsplit(target).query)
        self.wants_archived = self.query.get("archived") == ["true"]
        self.text = content.decode(errors="replace")
        self.body = None
        with suppress(ValueError):
            self.body = json.loads(content)

    def listed(self, parameter):
        return [name for value in self.query.get(parameter, []) for name in value.split(",")]

    def inputs(self):
        inputs = self.body.get("inputs")
        well_formed = isinstance(inputs, list) and all(isinstance(i, dict) for i in inputs)
        require(well_formed, "inputs must be a list of objects.")
        return inputs


def _account(portal, call):
    return answer(
        {
            "portalId": portal.portal_id,
            "accountType": "STANDARD",
            "timeZone": "US/Eastern",
            "utcOffset": "-05:00",
            "utcOffsetMilliseconds": -18_000_000,
            "companyCurrency": "USD",
            "additionalCurrencies": [],
            "uiDomain": "app.hubspot.com",
            "dataHostingLocation": "na1",
        }
    )


_DATED = "(?:2025-09|2026-03|2026-09)"
_COMPANIES = f"/crm/(?:objects/{_DATED}|v3/objects)/(?:companies|0-2)"
_PROPERTIES = f"/crm/(?:properties/{_DATED}|v3/properties)/(?:companies|0-2)"
_LISTS = f"/crm/(?:lists/{_DATED}|v3/lists)"
_SEE_SCHEMA = (READ_SCHEMA, READ, WRITE)
_ROUTES = [  # any one of a route's scopes will do
    ("GET", f"/account-info/(?:{_DATED}|v3)/details", (), _account),
    ("GET", _COMPANIES, (READ,), companies.read_page),
    ("GET", _COMPANIES + "/([^/]+)", (READ,), companies.read),
    ("POST", _COMPANIES + "/batch/read", (READ,), companies.read_batch),
    ("POST", _COMPANIES + "/search", (READ,), search),
    ("POST", _COMPANIES + "/batch/update", (WRITE,), companies.update_batch),
    ("PATCH", _COMPANIES + "/([^/]+)", (WRITE,), companies.update),
    ("POST", _COMPANIES, (WRITE,), companies.create),
    ("POST", _COMPANIES + "/batch/create", (WRITE,), companies.create_batch),
    ("POST", _COMPANIES + "/batch/upsert", (WRITE,), companies.upsert_batch),
    ("POST", _COMPANIES + "/batch/archive", (WRITE,), companies.archive_batch),
    ("POST", _COMPANIES + "/merge", (WRITE,), companies.merge),
    ("DELETE", _COMPANIES + "/([^/]+)", (WRITE,), companies.archive),
    ("GET", _PROPERTIES + "/groups", _SEE_SCHEMA, properties.read_groups),
    ("GET", _PROPERTIES + "/groups/([^/]+)", _SEE_SCHEMA, properties.read_group),
    ("POST", _PROPERTIES + "/groups", (WRITE_SCHEMA,), properties.create_group),
    ("GET", _PROPERTIES, _SEE_SCHEMA, properties.read_all),
    ("GET", _PROPERTIES + "/([^/]+)", _SEE_SCHEMA, properties.read),
    ("POST", _PROPERTIES, (WRITE_SCHEMA,), properties.create),
    ("POST", _PROPERTIES + "/batch/create", (WRITE_SCHEMA,), properties.create_batch),
    ("PATCH", _PROPERTIES + "/([^/]+)", (WRITE_SCHEMA,), properties.update),
    ("DELETE", _PROPERTIES + "/([^/]+)", (WRITE_SCHEMA,), properties.archive),
    ("POST", _LISTS + "/search", (READ_LISTS,), segments.search),
    ("GET", _LISTS + r"/(\d+)/memberships", (READ_LISTS,), segments.members),
    ("GET", f"/crm/(?:owners/{_DATED}|v3/owners)", (READ_OWNERS,), segments.owners),
    ("GET", f"/crm/(?:limits/{_DATED}|v3/limits)/custom-properties", (READ,), properties.limits),
]


def route(call):
    """The endpoint, the arguments in its path, and its scopes."""
    for method, pattern, scopes, endpoint in _ROUTES:
        if method == call.method and (match := re.fullmatch(pattern, call.path)):
            return endpoint, match.groups(), scopes
    raise not_found(f"{call.method} {call.path}")


def admit(call, needed, granted):
    if call.headers.get("Authorization") != f"Bearer {TOKEN}":
        raise Refusal("Authentication credentials not found.", 401, "INVALID_AUTHENTICATION")
    if needed and granted.isdisjoint(needed):
        detail = {"message": "One is needed.", "context": {"requiredGranularScopes": list(needed)}}
        raise Refusal("A required scope is missing.", 403, "MISSING_SCOPES", errors=[detail])
    if call.method in ("POST", "PATCH"):
        if call.headers.get_content_type() != "application/json":
            raise Refusal("The body must be application/json.", 415)
        require(isinstance(call.body, dict), "The body is not a JSON object.")
