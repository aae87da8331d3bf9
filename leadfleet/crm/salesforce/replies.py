"""Models the parts of Salesforce's replies that leadfleet reads."""

from typing import Any

from pydantic import Field, RootModel

from leadfleet.crm.connection import CrmReply, Many

Row = dict[str, Any]


class Token(CrmReply):
    access_token: str = Field(pattern=r"^[!-~]+$")
    id: str = Field(pattern=r"/\w{15,18}/\w{15,18}$")  # it ends in the org's ID and the user's


class PicklistValue(CrmReply):
    value: str
    label: str | None = None
    active: bool = True


class Definition(CrmReply):
    name: str
    label: str = ""
    type: str
    length: int = 0
    precision: int = 0
    scale: int = 0
    updateable: bool
    restrictedPicklist: bool = False  # noqa: N815
    picklistValues: Many[PicklistValue] = ()  # noqa: N815
    relationshipName: str | None = None  # noqa: N815
    referenceTo: Many[str] = ()  # noqa: N815


class Description(CrmReply):
    fields: tuple[Definition, ...]


class Created(CrmReply):
    id: str


class Query(CrmReply):
    records: tuple[Row, ...]
    totalSize: int = 0  # noqa: N815
    nextRecordsUrl: str | None = None  # noqa: N815


class ListView(CrmReply):
    id: str
    label: str
    developerName: str  # noqa: N815
    soqlCompatible: bool = True  # noqa: N815


class ListViews(CrmReply):
    listviews: tuple[ListView, ...]
    nextRecordsUrl: str | None = None  # noqa: N815


class ListViewDescription(CrmReply):
    query: str


class Rows(RootModel[tuple[Row | None, ...]]):
    pass


class SalesforceError(CrmReply):
    statusCode: str = ""  # noqa: N815
    message: str = ""


class Saved(CrmReply):
    success: bool
    errors: Many[SalesforceError] = ()


class Saves(RootModel[tuple[Saved, ...]]):
    pass
