"""Defines the name of a list that a CRM keeps. `--help` imports it, so it imports little."""

import os
from dataclasses import dataclass
from pathlib import Path

from leadfleet.records.crm_name import CrmName


@dataclass(frozen=True)
class CrmList:
    """Names a HubSpot segment or a Salesforce list view, as in "hubspot:Customers"."""

    crm: CrmName
    name: str

    def __str__(self) -> str:
        return f"{self.crm}:{self.name}"


Origin = Path | CrmList  # where a list can be read again


def parse_crm_list(text: str) -> CrmList | None:
    """Return the CRM list that the text names, or None if it starts with no CRM's name."""
    prefix, colon, name = text.partition(":")
    crm = prefix.strip().lower()
    if not colon or crm not in tuple(CrmName):
        return None
    return CrmList(CrmName(crm), name.strip())


def parse_origin(text: str) -> Origin:
    """Return the CRM list or the file that a person has named. A file that exists comes first."""
    crm_list = parse_crm_list(text)
    if crm_list is None or os.path.exists(text):  # noqa: PTH110 - it never raises
        return Path(text).expanduser()
    return crm_list
