"""Reads HubSpot's segments of companies, which its API calls lists."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from leadfleet.crm.hubspot import replies
from leadfleet.crm.hubspot.api import (
    COMPANIES,
    COMPANY_TYPE,
    MERGED,
    PROPERTIES,
    VERSION,
    HubSpotApi,
)
from leadfleet.crm.list_protocol import Column, IncompleteList, Kind, SavedList
from leadfleet.errors import Fault, Repeat
from leadfleet.records.chunks import batched

Page = TypeVar("Page", bound=replies.Paged)

_LISTS = f"/crm/lists/{VERSION}"
_OWNERS = f"/crm/owners/{VERSION}"
# These are the most that HubSpot gives or takes in one request.
_LISTS_PAGE = 500
_MEMBERS_PAGE = 250
_OWNERS_PAGE = 100
_READ_BATCH = 100
_KINDS = {"number": Kind.NUMBER, "date": Kind.DATE, "datetime": Kind.DATE}


class HubSpotSegments:
    """Implements `CrmLists` for one HubSpot portal. That protocol documents the methods."""

    term: ClassVar[str] = "HubSpot segment"
    column_term: ClassVar[str] = "HubSpot company property"
    advice: ClassVar[str] = "Check it in HubSpot. It must be a segment of companies."
    id_heading: ClassVar[str] = "Company record ID"
    name_headings: ClassVar[Mapping[str, str]] = {"Company name": "name"}
    website_headings: ClassVar[Mapping[str, str]] = {
        "Company Domain Name": "domain",
        "Website URL": "website",
    }
    address_properties: ClassVar[Sequence[str]] = ("domain", "website", "hs_additional_domains")

    def __init__(self, api: HubSpotApi) -> None:
        self._api = api
        self._being_built: set[str] = set()  # the IDs of segments that lack members so far

    def all(self) -> list[SavedList]:
        found: list[replies.Segment] = []
        search: dict[str, Any] = {
            "objectTypeId": COMPANY_TYPE,
            "processingTypes": ["MANUAL", "DYNAMIC", "SNAPSHOT"],
            "listIds": [],
            "additionalProperties": [],
            "count": _LISTS_PAGE,
            "offset": 0,
        }
        while True:
            page = self._api.call(replies.Segments, "POST", f"{_LISTS}/search", json=search)
            found += (segment for segment in page.lists if segment.objectTypeId == COMPANY_TYPE)
            if not (page.hasMore and page.lists):
                break
            search["offset"] = page.offset
        self._being_built = {s.listId for s in found if s.processingStatus == "PROCESSING"}
        return [SavedList(segment.listId, segment.name) for segment in found]

    def columns(self) -> list[Column]:
        return [
            Column(found.name, found.label or found.name, _kind_of(found))
            for found in self._properties.values()
        ]

    def labels_of(self, column: Column) -> Mapping[str, str]:
        found = self._properties[column.name]
        if found.referencedObjectType == "OWNER":
            return self._owner_names
        return {option.value: option.label or option.value for option in found.options}

    def members(self, saved: SavedList, properties: Sequence[str]) -> dict[str, dict[str, str]]:
        if saved.id in self._being_built:
            raise Fault(
                f'HubSpot is still working out who is in the segment "{saved.name}". Try later.',
                Repeat(),
            )
        ids = self._member_ids(saved)
        members: dict[str, dict[str, str]] = {}
        accounted_for: set[str] = set()
        for batch in batched(ids, _READ_BATCH):
            answer = self._read(batch, properties)
            for record in answer.results:
                values = {name: value for name, value in record.properties.items() if value}
                members[record.id] = values
                accounted_for.update((record.id, *values.get(MERGED, "").split(";")))
            deleted = [error for error in answer.errors if error.category == "OBJECT_NOT_FOUND"]
            accounted_for.update(id_ for id_ in batch if any(e.mentions(id_) for e in deleted))
        if missing := set(ids) - accounted_for:
            raise IncompleteList(self.term, saved, len(ids) - len(missing), len(ids))
        return members

    def _member_ids(self, saved: SavedList) -> list[str]:
        path = f"{_LISTS}/{saved.id}/memberships"
        pages = list(self._pages(replies.Members, path, limit=_MEMBERS_PAGE))
        ids = list(dict.fromkeys(member.recordId for page in pages for member in page.results))
        # The lowest, since a company that joins meanwhile may belong on a page that has been read.
        total = min((page.total for page in pages if page.total is not None), default=0)
        if len(ids) < total:
            raise IncompleteList(self.term, saved, len(ids), total)
        return ids

    def _read(self, ids: list[str], properties: Sequence[str]) -> replies.BatchReply:
        body = {
            "inputs": [{"id": id_} for id_ in ids],
            "properties": [*properties, MERGED],
            "propertiesWithHistory": [],
        }
        return self._api.call(replies.BatchReply, "POST", f"{COMPANIES}/batch/read", json=body)

    def _pages(self, reply_type: type[Page], path: str, **query: object) -> Iterator[Page]:
        while True:
            page = self._api.call(reply_type, "GET", path, params=query)
            yield page
            if page.after is None:
                return
            query["after"] = page.after

    @cached_property
    def _properties(self) -> dict[str, replies.PropertyReply]:
        found = self._api.call(replies.Properties, "GET", PROPERTIES).results
        return {reply.name: reply for reply in found}

    @cached_property
    def _owner_names(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for archived in ("false", "true"):  # a person who has left may still own companies
            for page in self._pages(replies.Owners, _OWNERS, limit=_OWNERS_PAGE, archived=archived):
                names |= {owner.id: owner.name for owner in page.results}
        return names


def _kind_of(found: replies.PropertyReply) -> Kind:
    if found.fieldType == "checkbox":
        return Kind.CHOICES
    return _KINDS.get(found.type, Kind.TEXT)
