"""HubSpot's answers, as far as a push reads them."""

from typing import Any

from leadfleet.crm.connection import CrmReply, Many


class Account(CrmReply):
    portalId: int  # noqa: N815


class PropertyOption(CrmReply):
    value: str
    label: str = ""
    hidden: bool = False


class PropertyReply(CrmReply):
    name: str
    type: str
    options: Many[PropertyOption] = ()


class Properties(CrmReply):
    results: tuple[PropertyReply, ...]


class FoundCompany(CrmReply):
    id: str
    properties: dict[str, str | None] = {}  # noqa: RUF012 - pydantic copies it


class HubSpotError(CrmReply):
    category: str | None = None
    message: str | None = None
    context: dict[str, Many[str]] | None = None

    def names(self, *ids: str) -> bool:
        return any(name in ids for names in (self.context or {}).values() for name in names)


class BatchReply(CrmReply):
    results: Many[FoundCompany] = ()
    errors: Many[HubSpotError] = ()


class SearchReply(CrmReply):
    results: tuple[FoundCompany, ...]
    total: int = 0
    paging: dict[str, Any] | None = None

    @property
    def after(self) -> str | None:
        """Where the next page starts, if there is one."""
        return ((self.paging or {}).get("next") or {}).get("after")
