"""Defines the recheck policy, which says when a stored finding is no longer good enough."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum, auto

from leadfleet.records.base import Record
from leadfleet.records.price import PricedModel

LONG_AGO = datetime.min.replace(tzinfo=UTC)


class Retry(StrEnum):
    """Says what becomes of the companies that have failed."""

    NEVER = auto()
    RESUME = auto()  # each goes on from its last stored step
    RESTART = auto()


class Recheck(Record):
    """Says which findings must be read or asked again. The default accepts every finding.

    A run, a refresh, `fresh`, a requeue and a second opinion differ only in this policy. It holds
    times rather than a list of questions, so work that is cut short never repeats.
    """

    as_of: datetime | None = None  # ages count from this time; with None they do not count
    max_age: timedelta = timedelta(days=30)  # for the questions that have no age of their own
    read_since: datetime | None = None  # older evidence is read again, whatever its age may be
    asked_since: datetime | None = None  # older answers are asked again, even of the same text
    pages_since: datetime | None = None  # the open questions may use no page from before this
    site: str = ""  # the findings must be about this site, to which the company has moved
    second_opinion: PricedModel | None = None
    retry: Retry = Retry.NEVER

    @property
    def second_model(self) -> str:
        return self.second_opinion.model if self.second_opinion else ""

    def as_stored(self) -> str:
        """Return it as a job keeps it. Only the producer needs `retry`."""
        return self.model_dump_json(exclude_defaults=True, exclude={"retry"})

    def oldest_evidence(self, own_age: timedelta | None = None) -> datetime:
        """Return the time before which evidence is too old for a question with that age."""
        oldest = self.read_since or LONG_AGO
        if self.as_of is None:
            return oldest
        return max(oldest, self.as_of - (self.max_age if own_age is None else own_age))

    def and_then(self, later: "Recheck") -> "Recheck":
        """Return the policy that asks for all that this one and a later one ask for."""
        ages = later if later.as_of else self
        return Recheck(
            as_of=ages.as_of,
            max_age=ages.max_age,
            read_since=latest(self.read_since, later.read_since),
            asked_since=latest(self.asked_since, later.asked_since),
            pages_since=latest(self.pages_since, later.pages_since),
            site=later.site or self.site,
            second_opinion=later.second_opinion or self.second_opinion,
            retry=later.retry,
        )

    def without_asking_again(self) -> "Recheck":
        """Return the policy that only reads again what this one would have asked again."""
        read_since = self.read_since
        if self.second_opinion is None:
            read_since = latest(read_since, self.asked_since)
        return Recheck(
            as_of=self.as_of, max_age=self.max_age, read_since=read_since, site=self.site
        )


def latest(*times: datetime | None) -> datetime | None:
    """Return the latest of the times that are not None."""
    return max(filter(None, times), default=None)
