"""Describes Salesforce for the registry of CRMs."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from leadfleet.config.settings import Settings
from leadfleet.crm.list_protocol import CrmLists
from leadfleet.crm.protocol import Crm, Vendor
from leadfleet.crm.salesforce.accounts import Salesforce
from leadfleet.crm.salesforce.api import SalesforceApi
from leadfleet.crm.salesforce.list_views import SalesforceListViews
from leadfleet.lists.columns.id_columns import IdHeadings


@contextmanager
def _connect(settings: Settings) -> Iterator[Crm]:
    with closing(SalesforceApi(settings)) as api:
        yield Salesforce(api)


@contextmanager
def _open_lists(settings: Settings) -> Iterator[CrmLists]:
    with closing(SalesforceApi(settings)) as api:
        api.sign_in()
        yield SalesforceListViews(api)


SALESFORCE = Vendor(
    label=SalesforceApi.label,
    portal_term="org",
    id_headings=IdHeadings(
        company=[
            r"((salesforce|sfdc) )?(18 (digit|char(acter)?) )?account ?id( 18)?",
            # A bare "Id" is not ambiguous, because each ID shows whether it is an Account's.
            r"((salesforce|sfdc) )?(record )?id( 18)?",
        ],
    ),
    is_configured=lambda settings: bool(settings.salesforce_client_secret),
    connect=_connect,
    open_lists=_open_lists,
)
