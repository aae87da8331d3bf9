"""Narrows a filter down to the rows that may pass it, by the run's index and with no note read."""

from collections.abc import Callable, Container

from leadfleet.ledger.icps import decisions
from leadfleet.ledger.runs import ranking
from leadfleet.ledger.runs.ranking import Group
from leadfleet.ledger.runs.run import Run
from leadfleet.records.status import State


class _EveryDomain:
    def __contains__(self, domain: object) -> bool:
        return True


EVERY_DOMAIN = _EveryDomain()


def candidates(
    run: Run, may_pass: Callable[[Group], bool], at_most: int | None = None
) -> Container[str]:
    """Return the domains in the groups that may pass, and any other whose result may.

    That is every domain if the index cannot tell, or if there would be more than `at_most`.
    """
    status = run.status()
    chosen = list(filter(may_pass, ranking.groups(run)))
    is_too_many = at_most is not None and sum(group.size for group in chosen) > at_most
    # In any other state, a domain may move to another group while the groups are read.
    is_at_rest = status.state is not State.RUNNING and not status.loading
    if is_too_many or not is_at_rest:
        return EVERY_DOMAIN
    found = {domain for domains, _ in ranking.members(run, chosen) for domain in domains}
    if run.is_sampled():  # a decision shows on a row outside the sample too
        found.update(decisions.decisions_of(run.store, run.icp_id()))
    return found
