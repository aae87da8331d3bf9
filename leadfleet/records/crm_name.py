"""Names the CRMs. It stands alone because `--help` imports it and should stay quick."""

from enum import StrEnum, auto


class CrmName(StrEnum):
    """Names a CRM. Each member needs an entry in `crm/registry.py`."""

    HUBSPOT = auto()
    SALESFORCE = auto()
