"""Models the parts of HubSpot's replies that a push reads."""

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

    def mentions(self, *ids: str) -> bool:
        """Tell whether the error's context has any of these IDs."""
        context = self.context or {}
        return any(value in ids for values in context.values() for value in values)


class BatchReply(CrmReply):
    results: Many[FoundCompany] = ()
    errors: Many[HubSpotError] = ()


class SearchReply(CrmReply):
    results: tuple[FoundCompany, ...]
    total: int = 0
    paging: dict[str, Any] | None = None

    @property
    def after(self) -> str | None:
        """Return the cursor of the next page, if there is one."""
        paging = self.paging or {}
        next_page = paging.get("next") or {}
        return next_page.get("after")
