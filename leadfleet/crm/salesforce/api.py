"""Signs in to Salesforce, handles its limits, and interprets its error replies."""

from collections.abc import Iterator

import requests

from leadfleet.config.settings import Settings
from leadfleet.crm.connection import Connection, Refused, TryAgain
from leadfleet.crm.salesforce import replies
from leadfleet.errors import BadInput, Fault, ForOperator, Repeat
from leadfleet.records.crm_name import CrmName
from leadfleet.responses import at_path, field

DATA = "/services/data/v64.0"
_SIGN_IN = "/services/oauth2/token"
_SETTINGS = (
    "LEADFLEET_SALESFORCE_URL, LEADFLEET_SALESFORCE_CLIENT_ID and "
    "LEADFLEET_SALESFORCE_CLIENT_SECRET"
)
_BUSY_S = 5


class SalesforceApi(Connection):
    """Sends requests to Salesforce, and signs in again when the session ends."""

    crm = CrmName.SALESFORCE
    label = "Salesforce"

    def __init__(self, settings: Settings) -> None:
        url = settings.salesforce_url
        secret = settings.salesforce_client_secret
        if not (url and settings.salesforce_client_id and secret):
            raise BadInput(
                "Salesforce is not connected. Create an External Client App with the client "
                f"credentials flow, then set {_SETTINGS}."
            )
        super().__init__(url)
        self._secrets.append(secret.get_secret_value())
        self._credentials = {
            "grant_type": "client_credentials",
            "client_id": settings.salesforce_client_id.strip(),
            "client_secret": secret.get_secret_value(),
        }
        self._token_has_worked = False

    def sign_in(self) -> tuple[str, str]:
        """Get a new token. Return the IDs of the org and of the user that the app runs as."""
        self._token = ""
        granted = self.call(replies.Token, "POST", _SIGN_IN, data=self._credentials)
        self._use_token(granted.access_token)
        self._token_has_worked = False
        *_, org, user = granted.id.split("/")
        return org, user

    def query(self, soql: str, *, with_deleted: bool = False) -> Iterator[replies.Row]:
        """Yield the rows of a SOQL query, from all its pages."""
        for page in self.query_pages(soql, with_deleted=with_deleted):
            yield from page.records

    def query_pages(self, soql: str, *, with_deleted: bool = False) -> Iterator[replies.Query]:
        """Yield each page of a SOQL query's result."""
        path = f"{DATA}/{'queryAll' if with_deleted else 'query'}"
        answer = self.call(replies.Query, "GET", path, params={"q": soql})
        yield answer
        while answer.nextRecordsUrl:
            answer = self.call(replies.Query, "GET", answer.nextRecordsUrl)
            yield answer

    def _check(self, response: requests.Response) -> None:
        status = response.status_code
        if not 300 <= status < 500:
            self._token_has_worked = True
            return
        if not self._token:
            text = self.redact(field(response, "error_description") or response.reason)
            raise BadInput(
                f"Salesforce refused the sign-in: {text.rstrip('.')}.",
                ForOperator(f"Check {_SETTINGS}."),
                "The URL is the org's My Domain, such as https://acme.my.salesforce.com.",
            )
        errors = field(response)
        error = errors[0] if isinstance(errors, list) and errors else errors
        code = str(at_path(error, "errorCode") or "")
        text = self.redact(at_path(error, "message") or response.reason)
        if status == 401 and self._token_has_worked:
            self.sign_in()
            raise TryAgain("Salesforce keeps ending the session. Try later.", Repeat())
        if code == "REQUEST_LIMIT_EXCEEDED" and "TotalRequests" in text:
            raise Fault("The org's API calls for the last 24 hours are used up.", Repeat())
        if code == "REQUEST_LIMIT_EXCEEDED" or status == 429:
            raise self._rate_limit_error(_BUSY_S, text)
        if status in (401, 403):
            raise BadInput(
                f"Salesforce does not allow this: {text} The app needs the api scope, and its user "
                "needs API Enabled and to read and edit Accounts. To create fields, the user also "
                "needs Customize Application and to manage and assign permission sets."
            )
        raise Refused(self.label, status, text, code)
