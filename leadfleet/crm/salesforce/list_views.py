"""Reads Salesforce's list views of Accounts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from leadfleet.crm.list_protocol import Column, IncompleteList, Kind, SavedList
from leadfleet.crm.salesforce import replies
from leadfleet.crm.salesforce.api import DATA, SalesforceApi
from leadfleet.errors import BadInput
from leadfleet.responses import at_path

_ACCOUNT = f"{DATA}/sobjects/Account"
_FROM_ONWARDS = re.compile(r"\sFROM\s+Account\b.*", re.IGNORECASE | re.DOTALL)
_KINDS = {
    **dict.fromkeys(("int", "long", "double", "currency", "percent"), Kind.NUMBER),
    **dict.fromkeys(("date", "datetime"), Kind.DATE),
    "multipicklist": Kind.CHOICES,
}
_COMPOUND_TYPES = ("address", "location")  # each of their parts is a field too
_NAMED_OBJECTS = (("User",), ("Account",), ("RecordType",))  # people see their names, not IDs


class SalesforceListViews:
    """Implements `CrmLists` for one Salesforce org. That protocol documents the methods."""

    term: ClassVar[str] = "Salesforce list view"
    column_term: ClassVar[str] = "Salesforce Account field"
    advice: ClassVar[str] = (
        "Check it in Salesforce. It must be a view of Accounts, and the app's user must be able "
        "to see it and them."
    )
    id_heading: ClassVar[str] = "Account ID"
    name_headings: ClassVar[Mapping[str, str]] = {"Account Name": "Name"}
    website_headings: ClassVar[Mapping[str, str]] = {"Website": "Website"}
    address_properties: ClassVar[Sequence[str]] = ("Website",)

    def __init__(self, api: SalesforceApi) -> None:
        self._api = api
        self._without_query: set[str] = set()  # the IDs of views that SOQL cannot express

    def all(self) -> list[SavedList]:
        page = self._api.call(replies.ListViews, "GET", f"{_ACCOUNT}/listviews")
        views = list(page.listviews)
        while page.nextRecordsUrl:
            page = self._api.call(replies.ListViews, "GET", page.nextRecordsUrl)
            views += page.listviews
        self._without_query = {view.id for view in views if not view.soqlCompatible}
        return [SavedList(view.id, view.label, view.developerName) for view in views]

    def columns(self) -> list[Column]:
        return [column for field in self._fields.values() for column in _columns_of(field)]

    def labels_of(self, column: Column) -> Mapping[str, str]:
        field = self._fields.get(column.name)
        choices = field.picklistValues if field else ()
        return {choice.value: choice.label or choice.value for choice in choices}

    def members(self, saved: SavedList, properties: Sequence[str]) -> dict[str, dict[str, str]]:
        """Run the view's own query with our fields, since its results stop at 2,000 rows."""
        selected = ", ".join(dict.fromkeys(["Id", *properties]))
        members = {}
        total = 0
        for page in self._api.query_pages(f"SELECT {selected}{self._filter_of(saved)}"):
            total = max(total, page.totalSize)
            for row in page.records:
                values = {name: at_path(row, *name.split(".")) for name in properties}
                members[row["Id"]] = {k: str(v) for k, v in values.items() if v is not None}
        if len(members) < total:
            raise IncompleteList(self.term, saved, len(members), total)
        return members

    def _filter_of(self, saved: SavedList) -> str:
        """Return the view's query from its FROM onwards."""
        if saved.id not in self._without_query:
            path = f"{_ACCOUNT}/listviews/{saved.id}/describe"
            query = self._api.call(replies.ListViewDescription, "GET", path).query
            if found := _FROM_ONWARDS.search(query):
                return found[0]
        raise BadInput(
            f'Salesforce gives no query for the list view "{saved.name}", so it cannot be read in '
            "full. Make a view that filters on the Account's own fields."
        )

    @cached_property
    def _fields(self) -> dict[str, replies.Definition]:
        account = self._api.call(replies.Description, "GET", f"{_ACCOUNT}/describe")
        return {field.name: field for field in account.fields}


def _columns_of(field: replies.Definition) -> Iterator[Column]:
    """Yield a field's column and, for a link such as the owner's, one with the linked name."""
    if field.type in _COMPOUND_TYPES:
        return
    label = field.label or field.name
    if field.relationshipName and field.referenceTo in _NAMED_OBJECTS:
        linked_label = label.removesuffix(" ID")
        yield Column(f"{field.relationshipName}.Name", linked_label, Kind.TEXT)
        label = f"{linked_label} ID"
    yield Column(field.name, label, _KINDS.get(field.type, Kind.TEXT))
