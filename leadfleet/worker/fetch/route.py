"""Says how this process reaches sites. The environment's proxies and .netrc play no part."""

import ssl
from dataclasses import dataclass
from importlib.metadata import version
from typing import Self

import certifi

from leadfleet.config.settings import Settings
from leadfleet.errors import BadInput
from leadfleet.worker.fetch.addresses import Dialer
from leadfleet.worker.fetch.robots import PRODUCT


@dataclass(frozen=True)
class Route:
    """Holds the user agent, certificates, dialer and proxy that every request to a site uses."""

    user_agent: str
    tls: ssl.SSLContext
    dialer: Dialer
    proxy: str | None

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Build the route, or raise BadInput if the CA bundle is unusable."""
        contact = f"; +{settings.contact}" if settings.contact else ""
        try:
            tls = ssl.create_default_context(cafile=settings.ca_bundle or certifi.where())
            if not settings.ca_bundle:
                tls.load_default_certs()  # the system's, which has a company's own
        except ssl.SSLError:
            raise BadInput(
                f"LEADFLEET_CA_BUNDLE: {settings.ca_bundle} holds no certificate. Give a PEM file."
            ) from None
        return cls(
            user_agent=f"{PRODUCT}/{version('leadfleet')} (lead qualification bot{contact})",
            tls=tls,
            dialer=Dialer(settings.allow_networks),
            proxy=settings.proxy.get_secret_value() if settings.proxy else None,
        )
