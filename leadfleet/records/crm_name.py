"""The names of the CRMs. `--help` imports this module, and should not wait for pydantic."""

from enum import StrEnum, auto


class CrmName(StrEnum):
    """Names a CRM. Each member needs an entry in `crm/registry.py`."""

    HUBSPOT = auto()
    SALESFORCE = auto()
