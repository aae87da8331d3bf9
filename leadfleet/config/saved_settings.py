"""Stores the settings that a person has saved on the page, in a file that only they can read.

Each secret is stored with the address that it was checked against, and is used for no other.
"""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from leadfleet.config.home import writing_in
from leadfleet.errors import BadInput
from leadfleet.records.crm_name import CrmName

ANTHROPIC = "anthropic"


class Service(NamedTuple):
    """Names the settings with which leadfleet signs in to an outside service."""

    secret: str
    address: str  # where the secret is sent
    credentials: tuple[str, ...]  # those that a person enters together, the secret included
    preferences: tuple[str, ...] = ()  # those that hold whoever gives the secret
    other_secret: str = ""  # one that the environment may give in its place

    @property
    def editable(self) -> tuple[str, ...]:
        return self.credentials + self.preferences


SERVICES: dict[str, Service] = {
    ANTHROPIC: Service(
        secret="anthropic_api_key",
        address="anthropic_base_url",
        credentials=("anthropic_api_key", "anthropic_workspace_id"),
        preferences=("model",),
        other_secret="anthropic_auth_token",
    ),
    CrmName.HUBSPOT: Service(
        secret="hubspot_token", address="hubspot_url", credentials=("hubspot_token",)
    ),
    CrmName.SALESFORCE: Service(
        secret="salesforce_client_secret",
        address="salesforce_url",
        credentials=("salesforce_url", "salesforce_client_id", "salesforce_client_secret"),
    ),
}


def path_in(home: Path) -> Path:
    return home / "settings.json"


def read(home: Path) -> dict[str, str]:
    """Return the settings that are saved in a data folder, by name."""
    path = path_in(home)
    if not os.path.exists(path):  # noqa: PTH110 - it never raises
        return {}
    try:
        return TypeAdapter(dict[str, str]).validate_json(path.read_bytes())
    except (OSError, ValueError):  # the error's text may quote a secret
        raise unreadable(home) from None


def unreadable(home: Path) -> BadInput:
    return BadInput(
        f"The saved settings in {path_in(home)} cannot be read. Delete that file, and enter them "
        "again on the Settings page."
    )


def write(home: Path, saved: Mapping[str, str]) -> None:
    """Replace the saved settings in one step, so that a crash leaves the old or the new ones."""
    with writing_in(home):
        descriptor, name = tempfile.mkstemp(prefix=".settings-", dir=home)  # with the mode 600
        draft = Path(name)
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
                print(json.dumps(saved, indent=2), file=stream, flush=True)
                os.fsync(descriptor)
            draft.replace(path_in(home))
        finally:
            draft.unlink(missing_ok=True)
