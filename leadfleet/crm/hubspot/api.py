"""Handles HubSpot's token and rate limits, and interprets its error replies."""

import re

import requests

from leadfleet.config.settings import Settings
from leadfleet.crm.connection import Connection, Refused
from leadfleet.errors import BadInput, Fault, ForOperator, Repeat
from leadfleet.records.crm_name import CrmName
from leadfleet.responses import field, number

VERSION = "2026-09"
COMPANIES = f"/crm/objects/{VERSION}/companies"
PROPERTIES = f"/crm/properties/{VERSION}/companies"
COMPANY_TYPE = "0-2"
MERGED = "hs_merged_object_ids"
_SCOPES = "crm.objects.companies.read, crm.objects.companies.write and crm.schemas.companies.write"
_LIST_SCOPES = (
    "To read a segment it needs crm.lists.read, and for a rule on its owners "
    "crm.objects.owners.read."
)
_LIMIT_HEADER = "X-HubSpot-RateLimit-"
_RETRY_STATUSES = (423, 429, 477)  # locked, rate-limited, moving between data centres
_INNER_MESSAGE = re.compile(r'"message": ?"((?:[^"\\]|\\.)+)"')


class HubSpotApi(Connection):
    """Sends requests to HubSpot with the service key from the settings."""

    crm = CrmName.HUBSPOT
    label = "HubSpot"

    def __init__(self, settings: Settings) -> None:
        if settings.hubspot_token is None:
            raise BadInput(
                f"No HubSpot token. Create a service key with the scopes {_SCOPES}, then set "
                "LEADFLEET_HUBSPOT_TOKEN.",
                _LIST_SCOPES,
            )
        super().__init__(settings.hubspot_url)
        self._use_token(settings.hubspot_token.get_secret_value())

    def redact(self, message: object) -> str:
        """Also unwrap the message about a refused value, which HubSpot nests as JSON."""
        inner = _INNER_MESSAGE.findall(str(message))
        return super().redact(" ".join(inner).replace('\\"', '"') or message)

    def _check(self, response: requests.Response) -> None:
        status = response.status_code
        if (
            response.headers.get(f"{_LIMIT_HEADER}Remaining") == "0"
            and status not in _RETRY_STATUSES
        ):
            self.delay(_interval_s(response))
        if not 300 <= status < 500:
            return
        message = self.redact(field(response, "message") or response.reason)
        if status in _RETRY_STATUSES:
            if field(response, "policyName") == "DAILY":
                raise Fault("The portal's API calls are used up until its midnight.", Repeat())
            usual_s = _interval_s(response) if status == 429 else 2
            raise self._rate_limit_error(
                number(response.headers, "Retry-After") or usual_s, message
            )
        if status == 401:
            raise BadInput(
                f"HubSpot refused the token: {message}",
                ForOperator("Check LEADFLEET_HUBSPOT_TOKEN."),
            )
        if status == 403:
            raise BadInput(
                f"HubSpot does not allow this: {message} The token needs oauth, {_SCOPES}.",
                _LIST_SCOPES,
            )
        raise Refused(self.label, status, message)


def _interval_s(response: requests.Response) -> float:
    """Return the burst limit's window. Search is limited by the second, and sends no headers."""
    return number(response.headers, f"{_LIMIT_HEADER}Interval-Milliseconds") / 1000 or 1
