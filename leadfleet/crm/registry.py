"""Lists the CRMs that leadfleet can write to.

To add one, write its package, add its name to `CrmName`, and enter its `Vendor` here.
"""

from leadfleet.crm.hubspot.vendor import HUBSPOT
from leadfleet.crm.protocol import Vendor
from leadfleet.crm.salesforce.vendor import SALESFORCE
from leadfleet.records.crm_name import CrmName

VENDORS: dict[CrmName, Vendor] = {
    CrmName.HUBSPOT: HUBSPOT,
    CrmName.SALESFORCE: SALESFORCE,
}
