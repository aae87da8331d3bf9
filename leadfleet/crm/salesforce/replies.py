"""Models the parts of Salesforce's replies that a push reads."""

from typing import Any

from pydantic import Field, RootModel

from leadfleet.crm.connection import CrmReply, Many

Row = dict[str, Any]


class Token(CrmReply):
    access_token: str = Field(pattern=r"^[!-~]+$")
    id: str = Field(pattern=r"/\w{15,18}/\w{15,18}$")  # it ends in the org's ID and the user's


class PicklistValue(CrmReply):
    value: str
    active: bool = True


class Definition(CrmReply):
    name: str
    type: str
    length: int = 0
    updateable: bool
    restrictedPicklist: bool = False  # noqa: N815
    picklistValues: Many[PicklistValue] = ()  # noqa: N815


class Description(CrmReply):
    fields: tuple[Definition, ...]


class Created(CrmReply):
    id: str


class Query(CrmReply):
    records: tuple[Row, ...]
    nextRecordsUrl: str | None = None  # noqa: N815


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
