"""Models the parts of HubSpot's replies that leadfleet reads."""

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
    label: str = ""
    fieldType: str = ""  # noqa: N815
    referencedObjectType: str | None = None  # noqa: N815
    options: Many[PropertyOption] = ()


class Properties(CrmReply):
    results: tuple[PropertyReply, ...]


class ObjectLimit(CrmReply):
    objectTypeId: str  # noqa: N815
    limit: int
    usage: int


class PropertyLimits(CrmReply):
    overallLimit: int  # noqa: N815
    overallUsage: int  # noqa: N815
    byObjectType: Many[ObjectLimit] = ()  # noqa: N815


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


class Paged(CrmReply):
    paging: dict[str, Any] | None = None

    @property
    def after(self) -> str | None:
        """Return the cursor of the next page, if there is one."""
        paging = self.paging or {}
        next_page = paging.get("next") or {}
        return next_page.get("after")


class SearchReply(Paged):
    results: tuple[FoundCompany, ...]
    total: int = 0


class Segment(CrmReply):
    listId: str  # noqa: N815
    name: str
    objectTypeId: str  # noqa: N815
    processingStatus: str = ""  # noqa: N815


class Segments(CrmReply):
    lists: tuple[Segment, ...]
    hasMore: bool  # noqa: N815
    offset: int  # of the next page


class Member(CrmReply):
    recordId: str  # noqa: N815


class Members(Paged):
    results: tuple[Member, ...]
    total: int | None = None


class Owner(CrmReply):
    id: str
    firstName: str | None = None  # noqa: N815
    lastName: str | None = None  # noqa: N815
    email: str | None = None

    @property
    def name(self) -> str:
        """Return the full name or, for a person who has given none, the e-mail address."""
        full_name = " ".join(filter(None, (self.firstName, self.lastName)))
        return full_name or self.email or self.id


class Owners(Paged):
    results: tuple[Owner, ...]
