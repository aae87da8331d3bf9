"""Starts the made-up sites and the stand-in API together, and gives the settings that use them."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from leadfleet.config.settings import variable_for
from leadfleet.sandbox.standin import KEY, StandIn
from leadfleet.sandbox.web import MadeUpSite, Web


@dataclass(frozen=True)
class World:
    """Holds the running servers of one sandbox."""

    web: Web
    api: StandIn
    ca_bundle: Path

    def settings(self) -> dict[str, str]:
        """Return the settings that send all of leadfleet's traffic to these servers."""
        return {
            "anthropic_api_key": KEY,
            "anthropic_base_url": self.api.url,
            "proxy": self.web.url,
            "ca_bundle": str(self.ca_bundle),
        }

    def environment(self) -> dict[str, str]:
        """Return the same settings as environment variables."""
        return {variable_for(name): value for name, value in self.settings().items()}


@contextmanager
def sandbox(
    sites: Mapping[str, MadeUpSite] | None = None,
    *,
    page_delay_s: float = 0,
    model_delay_s: float = 0,
) -> Iterator[World]:
    """Run the sites and the stand-in for the length of a `with` block."""
    with (
        tempfile.TemporaryDirectory(prefix="leadfleet-sandbox-") as folder,
        Web(sites, page_delay_s) as web,
        StandIn(model_delay_s) as api,
    ):
        yield World(web, api, web.write_ca_bundle(Path(folder) / "ca.pem"))
