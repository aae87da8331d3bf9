"""Holds the API's address and credentials, and checks the key and the model at no cost.

The checks use plain HTTP, so that a command need not wait for the SDK's slow import.
"""

import hashlib
from urllib.parse import quote

import httpx2

from leadfleet.config.price_lookup import is_on_bedrock
from leadfleet.config.settings import Settings
from leadfleet.errors import BadInput, Fault, ForOperator, GiveOption
from leadfleet.records.status import Pause
from leadfleet.responses import field
from leadfleet.worker.model import api_errors

_API_VERSION = "2023-06-01"
_CHECK_TIMEOUT_S = 15


class Access:
    """Holds the address, key and TLS settings with which the Anthropic API is called."""

    def __init__(self, settings: Settings) -> None:
        self.key = settings.api_key()
        self.base_url = settings.anthropic_base_url
        self.host = httpx2.URL(self.base_url).host
        workspace = settings.anthropic_workspace_id
        self.workspace_header = {"anthropic-workspace-id": workspace} if workspace else {}
        # Limits and batches are an account's. The ledger knows it by this, and never by its key.
        credentials = f"{self.base_url} {self.key} {workspace}"
        self.account = hashlib.sha256(credentials.encode()).hexdigest()[:12]
        try:
            self.tls = httpx2.create_ssl_context()
        except OSError as error:
            raise BadInput(f"SSL_CERT_FILE cannot be used: {error}. Give a PEM file.") from None
        self._key_name = (
            "ANTHROPIC_API_KEY" if settings.anthropic_api_key else "ANTHROPIC_AUTH_TOKEN"
        )
        self._is_bedrock = self.host.endswith(".api.aws") or is_on_bedrock(settings.model)

    def client(self, timeout_s: float) -> httpx2.Client:
        """Return an authenticated HTTP client for paths under /v1."""
        headers = {"Authorization": f"Bearer {self.key}", "anthropic-version": _API_VERSION}
        return httpx2.Client(
            base_url=f"{self.base_url.rstrip('/')}/v1",
            headers=headers | self.workspace_header,
            verify=self.tls,
            timeout=httpx2.Timeout(timeout_s, connect=min(timeout_s, 10)),
        )

    def check_model(self, model: str) -> None:
        """Raise BadInput for a key or a model that no call could succeed with."""
        response = self._get(f"models/{quote(model, safe='')}")
        if response.status_code == 404 and self.base_url.rstrip("/").endswith("/v1"):
            raise BadInput("ANTHROPIC_BASE_URL ends in /v1, which is added to it. Leave that off.")
        if self._is_bedrock or is_on_bedrock(model):  # it has no Models API
            return
        self._refuse_bad_account(response)
        # A local server may have no such endpoint at all; its 404 then names no model.
        message = str(field(response, "error", "message"))
        if response.status_code == 404 and model in message and "/models" not in message:
            raise BadInput(
                f"The API has no model {model!r}.", ForOperator("Check LEADFLEET_MODEL.")
            )
        if field(response, "lifecycle") == "retired":
            raise BadInput(
                f"The model {model!r} is retired.", ForOperator("Set LEADFLEET_MODEL to another.")
            )

    def check_key(self) -> None:
        """Raise BadInput if the API refuses the key or the workspace."""
        response = self._get("models?limit=1")
        if not self._is_bedrock:
            self._refuse_bad_account(response)

    def check_batches(self) -> None:
        """Raise BadInput if the API does not offer Message Batches."""
        if self._get("messages/batches?limit=1").status_code in (403, 404, 405, 501):
            raise BadInput(
                f"The API at {self.host} offers no Message Batches.",
                GiveOption("Start the run with {}.", "no_batch"),
            )

    def reachable(self) -> bool:
        """Tell whether the API answers at all, even with an error."""
        try:
            self._get("models?limit=1", timeout_s=5)
        except Fault:
            return False
        return True

    def _get(self, path: str, timeout_s: float = _CHECK_TIMEOUT_S) -> httpx2.Response:
        try:
            with self.client(timeout_s) as client:
                return client.get(path)
        except httpx2.HTTPError as error:
            if advice := api_errors.certificate_advice(error):
                raise BadInput(advice) from None
            raise Fault(
                f"The API at {self.host} could not be reached. Check this machine's connection "
                "and ANTHROPIC_BASE_URL."
            ) from None

    def _refuse_bad_account(self, response: httpx2.Response) -> None:
        if not response.is_error:
            return
        fault = api_errors.from_response(response, self.key)
        if api_errors.WORKSPACE_ADVICE in fault.detail:
            raise BadInput(f"The API refused the workspace: {fault.detail}")
        if fault.kind is Pause.KEY or response.status_code == 403:
            raise BadInput(
                f"The API refused the key: {fault.detail}", ForOperator(f"Check {self._key_name}.")
            )
