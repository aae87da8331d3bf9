"""The decisions that a run's list has under other ICPs, which it takes only when asked to."""

from leadfleet.ledger.icps import decisions, icp_records
from leadfleet.producer.plan import Plan
from leadfleet.records.override import Override


def decided_elsewhere(plan: Plan) -> dict[str, Override]:
    """Return the latest decision on each domain under other ICPs, where it is later than ours."""
    store = plan.run.store
    ours = decisions.decisions_of(store, plan.icp_id)
    latest: dict[str, Override] = {}
    for known in icp_records.known_icps(store):
        theirs = decisions.decisions_of(store, known.id) if known.id != plan.icp_id else {}
        for domain, decision in theirs.items():
            rival = latest.get(domain) or ours.get(domain)
            is_later = rival is None or decision.at > rival.at
            if decision.segment and is_later and domain in plan.leads.domains:
                latest[domain] = decision
    return latest
