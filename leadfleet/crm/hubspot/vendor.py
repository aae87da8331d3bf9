"""Describes HubSpot for the registry of CRMs."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from leadfleet.config.settings import Settings
from leadfleet.crm.hubspot.api import HubSpotApi
from leadfleet.crm.hubspot.companies import HubSpot
from leadfleet.crm.hubspot.segments import HubSpotSegments
from leadfleet.crm.list_protocol import CrmLists
from leadfleet.crm.protocol import Crm, Vendor
from leadfleet.lists.columns.id_columns import IdHeadings


@contextmanager
def _connect(settings: Settings) -> Iterator[Crm]:
    with closing(HubSpotApi(settings)) as api:
        yield HubSpot(api)


@contextmanager
def _open_lists(settings: Settings) -> Iterator[CrmLists]:
    with closing(HubSpotApi(settings)) as api:
        yield HubSpotSegments(api)


HUBSPOT = Vendor(
    label=HubSpotApi.label,
    portal_term="portal",
    id_headings=IdHeadings(
        company=[r"record id compan(y|ies)|company record id|hub ?spot company id"],
        ambiguous=[r"record id|hs object id|hub ?spot (record )?id"],
    ),
    is_configured=lambda settings: bool(settings.hubspot_token),
    connect=_connect,
    open_lists=_open_lists,
)
