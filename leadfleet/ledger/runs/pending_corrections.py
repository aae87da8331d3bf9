"""Stores the websites that people have typed for a run, until its list has been given them."""

from dataclasses import dataclass

from leadfleet.ledger.runs.run import Run
from leadfleet.records.base import Record
from leadfleet.records.website import Website


class Replaced(Record):
    """Describes the company that a row had before a correction."""

    domain: str
    was_judged: bool


class Correction(Record):
    """Holds a person's website for some rows."""

    key: str
    own_domain: str  # that the rows give, if they are not stored under the key
    website: Website
    replaced: Replaced | None = None  # stored before the list is touched, for a second attempt


@dataclass(frozen=True)
class PendingCorrections:
    """Holds one run's corrections that are not yet wholly applied."""

    run: Run

    def count(self) -> int:
        return int(self.run.store.command("HLEN", self._key))

    def all(self) -> list[Correction]:
        """Return the corrections, the oldest first."""
        found = map(Correction.model_validate_json, self.run.store.fields(self._key).values())
        return sorted(found, key=lambda correction: correction.website.at)

    def put(self, correction: Correction) -> None:
        self.run.store.command("HSET", self._key, _field(correction), correction.model_dump_json())

    def remove(self, correction: Correction) -> None:
        self.run.store.command("HDEL", self._key, _field(correction))

    def forget(self, domain: str) -> None:
        """Remove the corrections that name a domain or a row's key."""
        for each in self.all():
            named = [each.key, each.own_domain, each.website.domain, each.website.replaces]
            if domain in named or (each.replaced and each.replaced.domain == domain):
                self.remove(each)

    @property
    def _key(self) -> str:
        return f"{self.run.key}:corrections"


def _field(correction: Correction) -> str:
    return f"{correction.key} {correction.website.at.isoformat()}"
