"""Looks for one company's website, by the cheapest means first.

Each candidate's result and each answer of the model's goes into the job's journal, so another
attempt goes through the same steps without repeating their work.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from leadfleet.domains.guesses import guesses
from leadfleet.ledger.jobs.lease import Lease
from leadfleet.records.base import now
from leadfleet.records.codes import Failure
from leadfleet.records.journal import Checked
from leadfleet.records.website import Match, NameQuery, Source, Website
from leadfleet.worker.agent.loop import Model
from leadfleet.worker.fetch.fetcher import NO_ANSWER
from leadfleet.worker.lookup import asking, candidates, choice
from leadfleet.worker.network import NetworkWatch
from leadfleet.worker.ports import Site

_MOST_MOVES = 2

Candidates = Sequence[tuple[str, Source]]


@dataclass
class LookUp:
    """Makes one attempt at a name."""

    lease: Lease
    query: NameQuery
    known: Sequence[str]  # the domains of the ledger's companies of that name
    site_at: Callable[[str], Site]
    model: Model
    network: NetworkWatch
    is_last_attempt: bool
    _checked: dict[str, Checked] = field(init=False, default_factory=dict)  # in the steps so far

    def __post_init__(self) -> None:
        self._journalled = {e.domain: e for e in self.lease.events if isinstance(e, Checked)}

    def find(self) -> Website | Failure:
        """Return the outcome, or a failure that leaves it open."""
        for step in self._steps():
            if isinstance(step, Failure):
                return step
            trouble = self._check_all(step)
            if choice.is_settled(self._matches):
                break
            if trouble:
                return trouble
        return self._outcome()

    def _steps(self) -> Iterator[Candidates | Failure]:
        """Yield each group of candidates. One is paid for only when it is asked for."""
        query = self.query
        if not query.only_searches:
            # Together, since a namesake that the ledger knows must not hide a second match.
            free = dict.fromkeys(self.known, Source.LEDGER)
            for domain in guesses(query.name, query.place.country):
                free.setdefault(domain, Source.GUESS)
            yield list(free.items())
            yield _from(Source.MODEL, asking.suggested_domains(self.lease, self.model))
        if self.lease.options.search_web and choice.is_worth_a_search(query, self._matches):
            yield _from(Source.SEARCH, asking.searched_domains(self.lease, self.model, query))

    @property
    def _matches(self) -> list[Match]:
        return [checked.match for checked in self._checked.values() if checked.match]

    def _check_all(self, domains: Candidates) -> Failure | None:
        """Check the candidates. Return a failure if one is worth another attempt."""
        while True:
            results = (self._check(domain, source) for domain, source in domains)
            failures = dict(filter(None, results))
            silent = [domain for domain, failure in failures.items() if failure.reason in NO_ANSWER]
            # Most guesses do not exist, but that is concluded only while our own network is up.
            if not (silent and self.network.waited_out_outage(after_guesses=True)):
                break

        trouble = None
        for domain, failure in failures.items():
            if domain in silent:
                self._record(Checked(domain=domain))
            elif failure.retryable and not self.is_last_attempt:
                trouble = failure
            else:
                self._record(Checked(domain=domain, is_unread=True))
        return trouble

    def _check(self, domain: str, source: Source) -> tuple[str, Failure] | None:
        """Check a candidate, or the site that it leads to. Return the one that failed, and how."""
        for _ in range(_MOST_MOVES + 1):
            if domain in self._journalled:
                self._checked[domain] = self._journalled[domain]
            else:
                result = candidates.check(self.query, self.site_at(domain), source)
                if isinstance(result, Failure):
                    return domain, result
                self._record(result)
            domain = self._checked[domain].leads_to
            if not domain:
                break
        return None

    def _record(self, checked: Checked) -> None:
        self.lease.record(checked)
        self._checked[checked.domain] = self._journalled[checked.domain] = checked

    def _outcome(self) -> Website:
        best = choice.best_matches(self._matches)
        if len(best) == 1:
            return Website(name=self.query.name, at=now(), match=best[0])
        return Website(
            name=self.query.name,
            at=now(),
            rivals=tuple(match.domain for match in best),
            tried=tuple(self._checked),
            unread=tuple(domain for domain, each in self._checked.items() if each.is_unread),
            was_searched=self.lease.options.search_web,
        )


def _from(source: Source, domains: list[str] | Failure) -> Candidates | Failure:
    if isinstance(domains, Failure):
        return domains
    return [(domain, source) for domain in domains]
