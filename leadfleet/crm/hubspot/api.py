"""HubSpot's token and rate limits, and what each of its refusals means."""

import re

import requests

from leadfleet.config.settings import Settings
from leadfleet.crm.connection import Connection, Refused
from leadfleet.errors import BadInput, Fault, Repeat
from leadfleet.records.crm_name import CrmName
from leadfleet.responses import field, number

VERSION = "2026-09"
_SCOPES = "crm.objects.companies.read, crm.objects.companies.write and crm.schemas.companies.write"
_LIMIT_HEADER = "X-HubSpot-RateLimit-"
_TURNED_AWAY = (423, 429, 477)  # locked, rate-limited, moving between data centres
_INNER_MESSAGE = re.compile(r'"message": ?"((?:[^"\\]|\\.)+)"')


class HubSpotApi(Connection):
    crm = CrmName.HUBSPOT
    label = "HubSpot"

    def __init__(self, settings: Settings) -> None:
        if settings.hubspot_token is None:
            raise BadInput(
                f"No HubSpot token. Create a service key with the scopes {_SCOPES}, then set "
                "LEADFLEET_HUBSPOT_TOKEN."
            )
        super().__init__(settings.hubspot_url)
        self._use(settings.hubspot_token.get_secret_value())

    def printable(self, said: object) -> str:
        """A refused value comes as JSON inside the message."""
        inner = _INNER_MESSAGE.findall(str(said))
        return super().printable(" ".join(inner).replace('\\"', '"') or said)

    def _check(self, response: requests.Response) -> None:
        status = response.status_code
        if response.headers.get(f"{_LIMIT_HEADER}Remaining") == "0" and status not in _TURNED_AWAY:
            self.rest(_interval_s(response))
        if not 300 <= status < 500:
            return
        said = self.printable(field(response, "message") or response.reason)
        if status in _TURNED_AWAY:
            if field(response, "policyName") == "DAILY":
                raise Fault("The portal's API calls are used up until its midnight.", Repeat())
            usual_s = _interval_s(response) if status == 429 else 2
            raise self._after_a_wait(number(response.headers, "Retry-After") or usual_s, said)
        if status == 401:
            raise BadInput(f"HubSpot refused the token: {said} Check LEADFLEET_HUBSPOT_TOKEN.")
        if status == 403:
            raise BadInput(f"HubSpot does not allow this: {said} The token needs oauth, {_SCOPES}.")
        raise Refused(self.label, status, said)


def _interval_s(response: requests.Response) -> float:
    """The span of the burst limit. Search has a limit of its own, by the second, and no headers."""
    return number(response.headers, f"{_LIMIT_HEADER}Interval-Milliseconds") / 1000 or 1
