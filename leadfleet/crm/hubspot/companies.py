"""Finds, reads and updates HubSpot's companies."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from leadfleet.crm.hubspot import replies
from leadfleet.crm.hubspot.api import COMPANIES, MERGED, VERSION, HubSpotApi
from leadfleet.crm.hubspot.schema import HubSpotSchema
from leadfleet.crm.properties import Property
from leadfleet.crm.protocol import CrmCompany
from leadfleet.errors import Fault, Repeat
from leadfleet.records.chunks import batched
from leadfleet.records.push_records import Values, Write

# These keep a search within HubSpot's limits.
_SEARCH_PAGE = 200
_SEARCH_VALUES = 100
_SEARCH_CHARS = 2700
_SEARCH_RESULTS = 10_000
_SEARCH_GAP_S = 0.21  # five a second


class HubSpot:
    """Implements `Crm` for one HubSpot portal. That protocol documents the methods."""

    batch_size = 100

    def __init__(self, api: HubSpotApi) -> None:
        self.api = api
        account = api.call(replies.Account, "GET", f"/account-info/{VERSION}/details")
        self.portal = str(account.portalId)
        self._schema = HubSpotSchema(api)

    def id_in(self, cell: str) -> str | None:
        if cell.isascii() and cell.isdecimal() and len(cell) < 20:
            return str(int(cell))
        return None if cell else ""

    def missing(self, wanted: Iterable[Property]) -> list[Property]:
        return self._schema.missing(wanted)

    def warnings_about(
        self, missing: Collection[Property], writes: Collection[Values]
    ) -> list[str]:
        return self._schema.warnings_about_limit(missing)

    def create(self, properties: Collection[Property]) -> None:
        self._schema.create(properties)

    def find(self, domains: Collection[str]) -> dict[str, list[str]]:
        found = defaultdict(set)
        for spellings in _search_groups(domains):
            for company in map(self._company, self._search(spellings)):
                found[company.domain].add(company.id)
        return {domain: sorted(ids) for domain, ids in found.items()}

    def read(self, ids: Iterable[str]) -> dict[str, CrmCompany]:
        asked_for = ["name", "domain", MERGED, *self._schema.types]
        found: dict[str, CrmCompany] = {}
        for batch in batched(dict.fromkeys(ids), self.batch_size):
            inputs = [{"id": company} for company in batch]
            body = {"inputs": inputs, "properties": asked_for, "propertiesWithHistory": []}
            answer = self.api.call(replies.BatchReply, "POST", f"{COMPANIES}/batch/read", json=body)
            for error in answer.errors:
                if error.category != "OBJECT_NOT_FOUND":
                    raise Fault(
                        f"HubSpot could not read some companies: {self._error_text(error)}",
                        Repeat(),
                    )
            for company in map(self._company, answer.results):
                ids_asked_for = {company.id, *company.merged}.intersection(batch)
                found |= dict.fromkeys(ids_asked_for, company)
        return found

    def update(self, writes: Collection[Write]) -> dict[str, str]:
        inputs = [
            {"id": w.company, "properties": w.after, "objectWriteTraceId": w.key} for w in writes
        ]
        path = f"{COMPANIES}/batch/update"
        answer = self.api.call(
            replies.BatchReply, "POST", path, json={"inputs": inputs}, idempotent=False
        )
        if not answer.errors:
            return {}
        accepted = {record.id for record in answer.results}
        refusals = {}
        for write in writes:
            if write.company not in accepted:
                own_errors = (e for e in answer.errors if e.mentions(write.key, write.company))
                refusals[write.company] = self._error_text(next(own_errors, answer.errors[0]))
        return refusals

    def _company(self, record: replies.FoundCompany) -> CrmCompany:
        read = defaultdict(str, {name: value or "" for name, value in record.properties.items()})
        values = ((name, kind, read[name]) for name, kind in self._schema.types.items())
        company = CrmCompany.of(record.id, read["name"], read["domain"], values)
        return company._replace(merged=frozenset(filter(None, read[MERGED].split(";"))))

    def _error_text(self, error: replies.HubSpotError) -> str:
        return self.api.redact(error.message or error.category or "No reason was given.")

    def _search(self, spellings: list[str]) -> Iterator[replies.FoundCompany]:
        condition = {"propertyName": "domain", "operator": "IN", "values": spellings}
        body = {"filterGroups": [{"filters": [condition]}], "properties": ["domain"]}
        page: dict[str, object] = {"limit": _SEARCH_PAGE}
        while True:
            answer = self.api.call(
                replies.SearchReply, "POST", f"{COMPANIES}/search", json=body | page
            )
            self.api.delay(_SEARCH_GAP_S)
            if answer.total > _SEARCH_RESULTS:
                raise Fault(
                    f"More than {_SEARCH_RESULTS:,} companies share a few of the list's domains, "
                    "which is more than HubSpot's search shows. Push a list with Record IDs."
                )
            yield from answer.results
            if answer.after is None:
                return
            page["after"] = answer.after


def _search_groups(domains: Iterable[str]) -> Iterator[list[str]]:
    """Yield each domain with and without www., in groups that one search can take."""
    group: list[str] = []
    for domain in domains:
        both = [domain, f"www.{domain}"]
        if len(group) == _SEARCH_VALUES or len(json.dumps(group + both)) > _SEARCH_CHARS:
            yield group
            group = []
        group += both
    if group:
        yield group
