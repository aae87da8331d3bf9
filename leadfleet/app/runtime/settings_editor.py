"""Describes, checks and saves the API key, the model and the CRMs' credentials."""

import threading
from collections.abc import Callable, Mapping
from enum import StrEnum, auto
from typing import NamedTuple
from urllib.parse import urlsplit

from pydantic import ValidationError

from leadfleet.app.runtime import setup_checks
from leadfleet.config import saved_settings
from leadfleet.config.home import holds_demo_data
from leadfleet.config.listening import is_loopback
from leadfleet.config.saved_settings import ANTHROPIC, SERVICES, Service
from leadfleet.config.settings import Settings, variable_for
from leadfleet.errors import BadInput, Conflict, NotFound
from leadfleet.records.crm_name import CrmName


class ReadOnly(StrEnum):
    """Says why no setting can be saved here."""

    SHARED_FLEET = auto()  # its workers would never see the file
    SHARED_PAGE = auto()  # one visitor's secret would be used by all
    DEMO_FOLDER = auto()  # real work would be stored among made-up runs


class Setting(NamedTuple):
    """Describes one setting, without its value if that is secret."""

    name: str
    variable: str
    value: str
    is_secret: bool
    is_locked: bool  # the environment decides it


class ServiceState(NamedTuple):
    """Describes the settings of one outside service."""

    settings: list[Setting]
    is_connected: bool  # it has a secret, from wherever
    secret_variable: str  # the variable that gives the secret, or "" if none does
    has_saved_secret: bool
    given_host: str  # where the environment sends the secret, or "" if it gives no address

    @property
    def is_saved_for_another_address(self) -> bool:
        return self.has_saved_secret and not self.is_connected


class InvalidSetting(BadInput):
    """Reports that what was entered for the setting `name` cannot be used."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(problem)
        self.name = name


class SettingsEditor:
    """Edits the user's saved settings. `on_change` is given the new settings after each change."""

    def __init__(self, settings: Settings, on_change: Callable[[Settings], None]) -> None:
        self.settings = settings
        self._on_change = on_change
        self._lock = threading.Lock()

    @property
    def read_only(self) -> ReadOnly | None:
        """Return why nothing can be saved, or None if it can."""
        settings = self.settings
        if settings.redis_url is not None:
            return ReadOnly.SHARED_FLEET
        # The page has a password wherever others can reach it, even through a proxy.
        if settings.review_password is not None or not is_loopback(settings.review_address):
            return ReadOnly.SHARED_PAGE
        if holds_demo_data(settings.home):
            return ReadOnly.DEMO_FOLDER
        return None

    def describe(self) -> dict[str, ServiceState]:
        """Return the state of each service, by its name."""
        saved = saved_settings.read(self.settings.home)
        return {name: self._state_of(service, saved) for name, service in SERVICES.items()}

    def save(self, name: str, entered: Mapping[str, str]) -> None:
        """Check what was entered for a service as `doctor` would, and save it only if it works.

        A secret that is left empty stays as it is saved.
        """
        service = self._editable_service(name)
        names = self.settings.savable(service)
        values = {setting: entered.get(setting, "").strip() for setting in names}
        _validate(service, values)
        with self._lock:
            saved = self._merged(service, values)
            _check(name, self.settings.with_saved(saved))
            self._store(saved)

    def remove(self, name: str) -> None:
        """Delete the saved credentials of a service."""
        service = self._editable_service(name)
        with self._lock:
            saved = saved_settings.read(self.settings.home)
            for setting in (*service.credentials, service.address):
                saved.pop(setting, None)
            self._store(saved)

    def _editable_service(self, name: str) -> Service:
        if name not in SERVICES:
            raise NotFound("There are no such settings.")
        if self.read_only:
            raise Conflict("Settings cannot be changed here. The Settings page says where.")
        return SERVICES[name]

    def _state_of(self, service: Service, saved: Mapping[str, str]) -> ServiceState:
        settings = self.settings
        savable = settings.savable(service)
        described = []
        for name in service.editable:
            is_secret = name == service.secret
            value = "" if is_secret else getattr(settings, name) or ""
            is_locked = name not in savable
            described.append(Setting(name, variable_for(name), value, is_secret, is_locked))
        given_secret = settings.given_secret(service)
        is_address_given = service.address in settings.model_fields_set
        given_address = getattr(settings, service.address) if is_address_given else ""
        return ServiceState(
            described,
            is_connected=bool(given_secret or getattr(settings, service.secret)),
            secret_variable=variable_for(given_secret) if given_secret else "",
            has_saved_secret=service.secret in saved,
            given_host=urlsplit(given_address or "").hostname or "",
        )

    def _merged(self, service: Service, values: dict[str, str]) -> dict[str, str]:
        """Return the saved settings with these values. An empty one goes back to its default."""
        saved = saved_settings.read(self.settings.home)
        if service.secret in values:
            address = values.get(service.address, getattr(self.settings, service.address))
            secret = values[service.secret] or _saved_secret(service, saved, address)
            values = values | {service.secret: secret, service.address: address}
        return {name: value for name, value in (saved | values).items() if value}

    def _store(self, saved: dict[str, str]) -> None:
        saved_settings.write(self.settings.home, saved)
        self.settings = self.settings.with_saved(saved)
        self._on_change(self.settings)


def _saved_secret(service: Service, saved: Mapping[str, str], address: str) -> str:
    """Return the saved secret, or raise `InvalidSetting` if none was saved for this address."""
    if service.secret not in saved:
        raise InvalidSetting(service.secret, "Fill this in.")
    if saved.get(service.address) != address:
        raise InvalidSetting(service.secret, "Enter this again, since the address has changed.")
    return saved[service.secret]


def _validate(service: Service, values: Mapping[str, str]) -> None:
    """Raise `InvalidSetting` for the first value that is not of the right form."""
    if service.address in values and not _is_encrypted_or_local(values[service.address]):
        raise InvalidSetting(service.address, "Give the whole address, with https:// at its start.")
    try:
        Settings.model_validate({name: value for name, value in values.items() if value})
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        raise InvalidSetting(name, "That cannot be right. Copy it again.") from None


def _is_encrypted_or_local(address: str) -> bool:
    try:
        url = urlsplit(address)
    except ValueError:
        return False
    return bool(url.hostname) and (url.scheme == "https" or is_loopback(url.hostname or ""))


def _check(name: str, settings: Settings) -> None:
    if name == ANTHROPIC:
        setup_checks.check_key(settings)
        setup_checks.check_model(settings)
    else:
        setup_checks.check_crm(settings, CrmName(name))
