"""Finds the decisions that a list has under other ICPs, which a run takes only when asked to."""

from leadfleet.ledger.icps import decisions, icp_records
from leadfleet.producer.plan import Plan
from leadfleet.records.override import Override


def decided_elsewhere(plan: Plan) -> dict[str, Override]:
    """Return the latest decision under other ICPs on each domain that the plan's ICP lacks one for.

    The ICP's own decision is never replaced. If it was taken back, only a later one counts.
    """
    store = plan.run.store
    latest: dict[str, Override] = {}
    for known in icp_records.known_icps(store):
        if known.id == plan.icp_id:
            continue
        for domain, decision in decisions.decisions_of(store, known.id).items():
            is_later = domain not in latest or decision.at > latest[domain].at
            if decision.segment and is_later and domain in plan.leads.domains:
                latest[domain] = decision

    for domain, own in decisions.decisions_of(store, plan.icp_id).items():
        if domain in latest and (own.segment or own.at >= latest[domain].at):
            del latest[domain]
    return latest
