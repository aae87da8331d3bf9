"""The sites and the stand-in together, with the settings that lead to them."""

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
    web: Web
    api: StandIn
    ca_bundle: Path

    def settings(self) -> dict[str, str]:
        return {
            "anthropic_api_key": KEY,
            "anthropic_base_url": self.api.url,
            "proxy": self.web.url,
            "ca_bundle": str(self.ca_bundle),
        }

    def environment(self) -> dict[str, str]:
        return {variable_for(name): value for name, value in self.settings().items()}


@contextmanager
def sandbox(
    sites: Mapping[str, MadeUpSite] | None = None,
    *,
    page_delay_s: float = 0,
    model_delay_s: float = 0,
) -> Iterator[World]:
    with (
        tempfile.TemporaryDirectory(prefix="leadfleet-sandbox-") as folder,
        Web(sites, page_delay_s) as web,
        StandIn(model_delay_s) as api,
    ):
        yield World(web, api, web.write_ca_bundle(Path(folder) / "ca.pem"))
