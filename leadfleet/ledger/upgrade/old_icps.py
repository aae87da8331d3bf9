"""Gives each old run's ICP an identity, and moves the run's decisions to that ICP."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from leadfleet.config.icp import Icp
from leadfleet.config.questions import short_hash
from leadfleet.findings.identity import KnownIcp, file_key, identify
from leadfleet.ledger import keys
from leadfleet.ledger.icps import decisions, icp_records
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import history
from leadfleet.ledger.store import Store
from leadfleet.records.override import Override

View = dict[str, Override | None]  # what a run shows as decided, for each domain that it has


@dataclass
class _Identity:
    """Collects what the runs that are to share one ICP have had and decided."""

    id: str
    icp: Icp
    fingerprints: set[str] = field(default_factory=set)
    files: dict[str, Icp] = field(default_factory=dict)
    view: View = field(default_factory=dict)

    def agrees_with(self, view: View) -> bool:
        return all(self.view[domain] == view[domain] for domain in self.view.keys() & view.keys())


def give_icps_identities(store: Store, runs: Sequence[Run]) -> None:
    """Let runs share an ICP if they would today, unless that would change what one exports.

    It is one transaction, so it is done for every run or for none.
    """
    if any(run.icp_id() for run in runs):
        return
    identities: list[_Identity] = []
    commands: list[Sequence[str]] = []
    for run in runs:
        oldest_first = sorted(history(run), key=lambda known: known.opened_at)
        versions = [known.version.icp for known in oldest_first]
        path = run.options().icp_path
        view = _view_of(run)
        identity = _identity_for(run, versions, view, identities)
        identity.icp = versions[-1]
        identity.fingerprints.update(icp.fingerprint for icp in versions)
        identity.view |= view
        if path:
            identity.files[file_key(path)] = versions[-1]
        commands += _commands_to_join(run, identity.id, versions, view)
    store.commands(commands)


def _commands_to_join(
    run: Run, icp_id: str, versions: Sequence[Icp], view: View
) -> Iterator[list[str]]:
    """Yield the Redis commands that give the run this ICP, and move its decisions there."""
    path = run.options().icp_path
    for icp in versions:
        yield ["HSET", keys.icp_key(icp_id), *icp_records.fields_for(icp, path)]
    last_used = float(run.store.command("ZSCORE", keys.RUNS, run.id))
    yield ["ZADD", keys.ICPS, "GT", f"{last_used:.0f}", icp_id]
    yield ["SADD", keys.icp_key(icp_id, "runs"), run.id]
    for version in run.at_each_version():
        yield ["HSET", version.key_of("about"), "icp", icp_id]
    if not last_used:  # only a backtest has no time of use
        yield ["HSET", run.key, "has_own_history", "1"]
    yield ["UNLINK", f"{run.key}:overrides"]
    decisions_key = keys.icp_key(icp_id, "decisions")
    for domain, decision in view.items():
        if decision:
            yield ["HSET", decisions_key, domain, decisions.as_stored(decision)]


def _identity_for(
    run: Run, versions: Sequence[Icp], view: View, identities: list[_Identity]
) -> _Identity:
    """Return the identity that the run has, which is added to `identities` if it is new."""
    agreeing = {other.id: other for other in reversed(identities) if other.agrees_with(view)}
    known = [
        KnownIcp(other.id, other.icp, other.fingerprints, other.files)
        for other in agreeing.values()
    ]
    for icp in reversed(versions):
        icp_id = identify(icp, run.options().icp_path, known)
        if icp_id in agreeing:
            return agreeing[icp_id]
    first = versions[0]
    identity = _Identity(short_hash(f"{first.fingerprint} {run.id}"), first)
    identities.append(identity)
    return identity


def _view_of(run: Run) -> View:
    view: View = {}
    for version in run.at_each_version():
        view |= dict.fromkeys(version.stored_list().domains() | version.domains())
    for domain, text in run.store.fields(f"{run.key}:overrides").items():
        view[domain] = Override.model_validate_json(text)
    return view
