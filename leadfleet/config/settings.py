"""Defines the settings, and loads them from LEADFLEET_* variables, .env and those saved."""

from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import (
    Field,
    FilePath,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from leadfleet.config import saved_settings
from leadfleet.config.bounds import Bounds, Timing
from leadfleet.config.saved_settings import SERVICES, Service
from leadfleet.errors import BadInput, ForOperator, RunCommand

_SCHEMES = {
    "redis_url": ("redis", "rediss", "unix"),
    "proxy": ("http", "https"),
    "anthropic_base_url": ("https", "http"),
    "hubspot_url": ("https", "http"),
    "salesforce_url": ("https", "http"),
    "webhook_url": ("https", "http"),
}
_NOT_FOR_WORKERS = (
    "hubspot_token",
    "salesforce_client_secret",
    "api_token",
    "webhook_url",
    "webhook_secret",
)


class Settings(Timing, Bounds):
    """Holds every setting. `load_settings` fills one in from the environment."""

    anthropic_api_key: SecretStr | None = Field(
        None, validation_alias="anthropic_api_key", description="Your Anthropic API key."
    )
    anthropic_auth_token: SecretStr | None = Field(
        None,
        validation_alias="anthropic_auth_token",
        description="A gateway's token. It is used when no API key is set.",
    )
    anthropic_workspace_id: str = Field(
        "",
        validation_alias="anthropic_workspace_id",
        pattern=r"^[\w-]*$",
        description="The workspace to bill, for a key that is not tied to one.",
    )
    anthropic_base_url: str = Field(
        "https://api.anthropic.com",
        validation_alias="anthropic_base_url",
        description="Where the Messages API is.",
    )
    model: str = Field("claude-haiku-5-5", description="The model that judges.")
    price_input: Decimal | None = Field(
        None, ge=0, description="Dollars per million input tokens, for a model with no known price."
    )
    price_output: Decimal | None = Field(
        None, ge=0, description="The same for output tokens. Set both to 0 for a local server."
    )
    redis_url: SecretStr | None = Field(
        None, description="A shared Redis. Unset: a private one, with its data in `LEADFLEET_HOME`."
    )
    home: Path = Field(
        default_factory=lambda: user_data_path("leadfleet"),
        description="The data folder. Unset: your user's data folder.",
    )
    redis_linger_s: float = Field(
        180,
        ge=0,
        le=3600,
        description="How long the private Redis waits for the next command. 0 stops it at once.",
    )
    concurrency: int = Field(
        200, ge=1, le=2000, description="Domains in flight, for `run` or for one `worker`."
    )
    processes: int | None = Field(
        None,
        ge=1,
        le=256,
        description="The worker processes of `run`. Unset: one for each 50 domains in flight, and "
        "at most one for each core.",
    )
    lease_s: float = Field(
        30, ge=1, le=3600, description="How long a silent worker keeps its domains."
    )
    keep_pages_days: float = Field(
        7, gt=0, le=3650, description="How long page text is kept after its domain has ended."
    )
    ledger_mb: int = Field(
        1400,
        ge=1,
        le=1_000_000,
        description="The size of the private Redis above which the oldest page text goes early.",
    )
    proxy: SecretStr | None = Field(None, description="An HTTP proxy for site requests.")
    render: Literal["auto", "never"] = Field(
        "auto", description="`auto` runs a page's scripts if it has no content without; or `never`."
    )
    ca_bundle: FilePath | None = Field(
        None, description="Certificates to trust for sites, in place of the usual."
    )
    allow_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode] = Field(
        (), description="Non-public networks that sites may be on, such as `10.1.0.0/16,::1`."
    )
    contact: str = Field(
        "",
        pattern=r"^[ -'*-~]*$",
        max_length=200,
        description="A URL or e-mail address for the User-Agent, for site owners to reach you.",
    )
    flower_address: str = Field("127.0.0.1", description="The address that Flower listens on.")
    flower_port: int | None = Field(
        None,
        ge=0,
        le=65535,
        description="Flower's port. Unset: 5555. A run takes a free one if need be.",
    )
    flower_password: SecretStr | None = Field(
        None, description="Flower's password, for the user `leadfleet`. Needed beyond loopback."
    )
    review_address: str = Field("127.0.0.1", description="The address of the review page.")
    review_port: int | None = Field(
        None, ge=0, le=65535, description="Its port. Unset: 8765, or a free one if that is taken."
    )
    review_password: SecretStr | None = Field(
        None, description="Its password, for the user `leadfleet`. Needed beyond loopback."
    )
    api_token: SecretStr | None = Field(
        None, description="The bearer token for the HTTP API. Unset: the API is off."
    )
    webhook_url: SecretStr | None = Field(
        None, description="Gets an event when a run finishes or pauses."
    )
    webhook_secret: SecretStr | None = Field(
        None, description="Signs those events: `whsec_` and then a key in base64."
    )
    hubspot_token: SecretStr | None = Field(
        None, description="A HubSpot service key or private app token, for `push` and `undo`."
    )
    hubspot_url: str = Field("https://api.hubapi.com", description="Where HubSpot's API is.")
    salesforce_url: str | None = Field(
        None, description="Your org's My Domain, such as `https://acme.my.salesforce.com`."
    )
    salesforce_client_id: str = Field("", description="Your External Client App's consumer key.")
    salesforce_client_secret: SecretStr | None = Field(None, description="Its consumer secret.")

    @field_validator(*_SCHEMES)
    @classmethod
    def _is_url(cls, value: SecretStr | str | None, info: ValidationInfo) -> SecretStr | str | None:
        if value is None:
            return None
        schemes = _SCHEMES[str(info.field_name)]
        try:
            url = urlsplit(value if isinstance(value, str) else value.get_secret_value())
            usable = url.scheme in schemes and url.port != 0 and bool(url.hostname or url.path)
        except ValueError:  # its text may quote a password
            usable = False
        if not usable:
            raise ValueError(
                f"should be a URL like {schemes[0]}://host:port, with any password percent-encoded"
            )
        return value

    @field_validator(
        "anthropic_api_key",
        "anthropic_auth_token",
        "hubspot_token",
        "salesforce_client_secret",
        "api_token",
    )
    @classmethod
    def _fits_a_header(cls, value: SecretStr | None) -> SecretStr | None:
        key = value.get_secret_value().strip() if value else ""
        if not (key.isascii() and key.isprintable()):
            raise ValueError("holds a character that no key has; copy the key again")
        return SecretStr(key) if key else None

    @field_validator("webhook_secret")
    @classmethod
    def _is_a_key(cls, value: SecretStr | None) -> SecretStr | None:
        with suppress(ValueError):
            if value is None or signing_key(value):
                return value
        raise ValueError("should be whsec_ and then base64, as from `openssl rand -base64 32`")

    @field_validator("allow_networks", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("home", "ca_bundle")
    @classmethod
    def _absolute(cls, value: Path | None) -> Path | None:
        return None if value is None else value.expanduser().resolve()

    @model_validator(mode="after")
    def _both_prices(self) -> Self:
        if (self.price_input is None) != (self.price_output is None):
            raise ValueError(
                "set both LEADFLEET_PRICE_INPUT and LEADFLEET_PRICE_OUTPUT, or neither"
            )
        return self

    @property
    def has_api_key(self) -> bool:
        return bool(self.anthropic_api_key or self.anthropic_auth_token)

    def api_key(self) -> str:
        """Return the API key or else the gateway's token. Raise BadInput if neither is set."""
        key = self.anthropic_api_key or self.anthropic_auth_token
        if key is None:
            raise BadInput(
                "No API key. Create one at https://console.anthropic.com, then set "
                "ANTHROPIC_API_KEY where leadfleet runs.",
                ForOperator("A .env file in its folder will do."),
                RunCommand("On one machine, you can save it under Settings in {}.", "app"),
                RunCommand("To try leadfleet without a key, run {}.", "demo"),
            )
        return key.get_secret_value()

    @property
    def max_ledger_bytes(self) -> int | None:
        """Return the size to keep a private ledger within. A shared one is its owner's to size."""
        return None if self.redis_url else self.ledger_mb * 1_000_000

    def for_worker(self) -> dict[str, Any]:
        """Return the settings as JSON data for a worker, with the secrets it needs unmasked."""
        secrets = {name: v.get_secret_value() for name, v in self if isinstance(v, SecretStr)}
        return self.model_dump(mode="json") | secrets | dict.fromkeys(_NOT_FOR_WORKERS)

    def given_secret(self, service: Service) -> str:
        """Return the name of the service's secret if the environment gives one, or else ""."""
        names = (service.secret, service.other_secret)
        return next((name for name in names if name in self.model_fields_set), "")

    def savable(self, service: Service) -> list[str]:
        """Return those of the service's settings that the environment leaves open.

        A secret in the environment takes all the credentials with it, so that no saved address
        can receive it.
        """
        names = service.preferences if self.given_secret(service) else service.editable
        return [name for name in names if name not in self.model_fields_set]

    def with_saved(self, saved: Mapping[str, str]) -> "Settings":
        """Return a copy in which the saved settings take the place of the defaults.

        They do not count as given, so a saved model does not change a run that has another.
        """
        stored = Settings.model_validate(saved)
        values = dict(self)
        for service in SERVICES.values():
            savable = self.savable(service)
            values |= {name: getattr(stored, name) for name in savable}
            is_for_this_address = saved.get(service.address) == values[service.address]
            if service.secret in savable and not is_for_this_address:
                values[service.secret] = None
        return Settings.model_construct(set(self.model_fields_set), **values)


class _FromEnvironment(BaseSettings, Settings):
    model_config = SettingsConfigDict(
        env_prefix="LEADFLEET_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
    )


def signing_key(secret: SecretStr) -> bytes:
    """Decode a webhook secret into the key that signs events."""
    text = secret.get_secret_value().strip().removeprefix("whsec_")
    return b64decode(text + "=" * (-len(text) % 4), validate=True)


def variable_for(field: str) -> str:
    """Return the name of the environment variable for a setting."""
    return field.upper() if field.startswith("anthropic_") else f"LEADFLEET_{field.upper()}"


def load_settings(**given: Any) -> Settings:
    """Load the settings: those `given` win, then the environment, ./.env and the saved ones."""
    settings = _from_environment(given)
    try:
        return settings.with_saved(saved_settings.read(settings.home))
    except ValidationError:
        raise saved_settings.unreadable(settings.home) from None


def _from_environment(given: dict[str, Any]) -> Settings:
    if unknown := sorted(given.keys() - Settings.model_fields.keys()):
        raise BadInput(
            f"There is no setting {unknown[0]!r}. Use a variable's name in lower case and without "
            "LEADFLEET_, such as model or redis_url."
        )
    try:
        return _FromEnvironment(**given)
    except UnicodeDecodeError:
        raise BadInput(".env is not UTF-8 text. Save it as UTF-8.") from None
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            name = variable_for(str(problem["loc"][0])) if problem["loc"] else "Settings"
            problems.append(f"{name}: {problem['msg'].removeprefix('Value error, ')}.")
        where = "the keywords, the environment or .env" if given else "the environment or in .env"
        raise BadInput(f"{' '.join(problems)} Change it in {where}.") from None
