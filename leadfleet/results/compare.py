"""What changed in a pass, or between two versions or runs, and why."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.config.questions import Criterion, Question
from leadfleet.config.version import Version
from leadfleet.errors import BadInput, GiveOption
from leadfleet.findings.derive_note import deciding_criteria
from leadfleet.ledger.jobs import updates
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Placement
from leadfleet.ledger.runs.versions import RunVersion, find_version, history
from leadfleet.records.codes import Segment, Verdict
from leadfleet.records.entry import Entry
from leadfleet.records.note import Evidence, Note, answer_json


class NothingToCompare(BadInput):
    pass


class Cause(NamedTuple):
    """A criterion that moved a domain. Its evidence is None in a version that lacks it."""

    criterion: Criterion
    before: Evidence | None
    after: Evidence | None

    @property
    def telling(self) -> Evidence:
        """The new evidence, unless only the old has anything to show."""
        shown = [evidence for evidence in (self.after, self.before) if evidence]
        return next((e for e in shown if e.verdict is not Verdict.UNKNOWN), shown[0])


class Flip(NamedTuple):
    domain: str
    before: Segment
    after: Segment
    causes: list[Cause]
    remark: str  # when no criterion did it
    override: Segment | None


@dataclass(frozen=True)
class UnreadFlips:
    """A page of a long run needs the notes of only the flips that it shows."""

    old: RunVersion
    new: RunVersion
    domains: list[str]

    def __len__(self) -> int:
        return len(self.domains)

    def __iter__(self) -> Iterator[Flip]:
        return iter(self[:])

    def __getitem__(self, stretch: slice) -> list[Flip]:
        then, now = (
            it.run.entries(self.domains[stretch], notes=True) for it in (self.old, self.new)
        )
        pairs = ((was.note, entry) for was, entry in zip(then, now, strict=True) if was.note)
        return _flips(self.old, self.new, pairs)


@dataclass(frozen=True)
class Diff:
    old: RunVersion
    new: RunVersion
    compared: int
    uncompared: int  # domains of the new version that lack a note in either
    flips: list[Flip] | UnreadFlips
    first_fits: list[str]  # those that had no verdict before
    since: datetime | None = None  # when the pass began, if it is within one version

    @property
    def against(self) -> str | None:
        return self.old.run.name if self.old.run.id != self.new.run.id else None

    def changes(self) -> list[str]:
        return list(changes_between(self.old.version, self.new.version))

    def as_json(self) -> dict[str, Any]:
        def cause_json(cause: Cause) -> dict[str, Any]:
            return {
                "id": cause.criterion.id,
                "kind": cause.criterion.kind,
                "from": cause.before and cause.before.verdict,
                "to": cause.after and cause.after.verdict,
                **cause.telling.model_dump(include={"why", "quote", "url", "source"}),
                "old": cause.before and answer_json(cause.before),
                "new": cause.after and answer_json(cause.after),
            }

        flips = [
            {
                "domain": flip.domain,
                "from": flip.before,
                "to": flip.after,
                "override": flip.override,
                "remark": flip.remark,
                "causes": list(map(cause_json, flip.causes)),
            }
            for flip in self.flips
        ]
        counts = {"compared": self.compared, "uncompared": self.uncompared}
        versions = {"from": self.old.number, "to": self.new.number}
        basis = {"against": self.against, "since": self.since and self.since.isoformat()}
        return (
            versions
            | basis
            | {"changes": self.changes(), **counts, "flips": flips}
            | {"first_fits": self.first_fits}
        )


def diff(run: Run, old_number: int | None, new_number: int | None, against: Run | None) -> Diff:
    """By default the latest change: a pass, else the version before, else the run before."""
    new = find_version(run, new_number)
    if against is not None or old_number is not None:
        return _between(find_version(against or run, old_number), new)
    since = updates.pass_began_at(run) if new_number is None else None
    old = None if since else _version_before(run, new) or _run_before(new)
    if old and not _has_moved_on(old, new):
        return _between(old, new)
    before = new.run.notes_before_the_pass()
    if not (since or old or before):
        raise NothingToCompare(
            f"The run {run.name!r} has one version and has not been refreshed, so there is nothing "
            "to compare.",
            GiveOption(
                "Edit its ICP and start the run again, or name another run with {}.",
                "against",
                otherwise="Edit its ICP first.",
            ),
        )
    status, listed = new.run.status(), new.run.domains()
    entries = list(new.run.entries(sorted(before.keys() & listed), notes=True))
    flips = _flips(new, new, ((then, e) for e in entries if (then := before[e.domain])))
    firsts = [entry for entry in entries if entry.segment and before[entry.domain] is None]
    fits = [entry.domain for entry in firsts if entry.segment is Segment.FIT]
    judged = sum(status.segments.values()) - len(firsts)
    return Diff(new, new, judged, status.total - judged, flips, fits, since or new.opened_at)


def _between(old: RunVersion, new: RunVersion) -> Diff:
    domains = sorted(new.run.domains())
    both = zip(old.run.entries(domains), new.run.entries(domains), strict=True)
    segments = [(now.domain, then.segment, now.segment) for then, now in both if now.segment]
    fits = [domain for domain, then, now in segments if then is None and now is Segment.FIT]
    compared = sum(then is not None for _, then, _ in segments)
    moved = sorted((then, now, domain) for domain, then, now in segments if then and then != now)
    flips = UnreadFlips(old, new, [domain for _, _, domain in moved])
    return Diff(old, new, compared, len(domains) - compared, flips, fits)


def _flips(old: RunVersion, new: RunVersion, pairs: Iterable[tuple[Note, Entry]]) -> list[Flip]:
    flips = []
    for then, now in pairs:
        if now.note and now.note.segment is not then.segment:
            causes = _causes(old.version.icp, then, new.version.icp, now.note)
            remark = "" if causes else str(now.reason or then.reason or "")
            decided = now.override.segment if now.override else None
            flips.append(Flip(now.domain, then.segment, now.note.segment, causes, remark, decided))
    return sorted(flips, key=lambda flip: (flip.before, flip.after))


def ruled_out_by(icp: Icp, note: Note | None) -> list[tuple[Criterion, Evidence]]:
    judged = zip(icp.criteria, note.evidence, strict=True) if note and note.verdicts else ()
    return [(criterion, item) for criterion, item in judged if criterion.rules_out(item.verdict)]


def _causes(old_icp: Icp, old: Note, new_icp: Icp, new: Note) -> list[Cause]:
    # A company moves down because of what now holds it, and up because of what no longer does.
    moved_down = new.segment is Segment.NOT_FIT or old.segment is Segment.FIT
    criteria = deciding_criteria(new_icp, new) if moved_down else deciding_criteria(old_icp, old)
    before, after = ({item.id: item for item in note.evidence} for note in (old, new))
    current = {criterion.id: criterion for criterion in new_icp.criteria}
    return [Cause(current.get(c.id, c), before.get(c.id), after.get(c.id)) for c in criteria]


def _version_before(run: Run, new: RunVersion) -> RunVersion | None:
    others = [past for past in history(run) if past.number != new.number]
    earlier = [past for past in others if past.opened_at <= new.opened_at]
    # A sample that was tried on the way says nothing of the rest of the list.
    whole = [] if new.run.is_sampled() else [past for past in earlier if not past.run.is_sampled()]
    return max(whole or earlier or others, key=lambda past: past.opened_at, default=None)


def _has_moved_on(old: RunVersion, new: RunVersion) -> bool:
    """Tell whether an earlier run has changed since this one began, and so is not its past."""
    if old.run.id == new.run.id:
        return False
    began = datetime.fromtimestamp(new.run.created_at_ms() / 1000, UTC)
    pass_at = updates.pass_began_at(old.run)
    has_a_later_version = len(old.run.version_ids()) > 1 and old.opened_at > began
    return has_a_later_version or (pass_at is not None and pass_at > began)


def _run_before(new: RunVersion) -> RunVersion | None:
    """Return the latest earlier run that has the same ICP and some of the same domains."""
    ours, created = new.run.domains(), new.run.created_at_ms()
    for run in sorted(
        all_runs(new.run.store, Placement.LATEST), key=Run.created_at_ms, reverse=True
    ):
        old = find_version(run, None)
        has_the_icp = run.id != new.run.id and run.icp_id() == new.run.icp_id()
        if has_the_icp and run.created_at_ms() <= created and not ours.isdisjoint(run.domains()):
            return old
    return None


def changes_between(old: Version, new: Version) -> Iterator[str]:
    def asked(question: Question) -> dict[str, Any]:
        return question.model_dump(exclude={"weight", "max_age_days"})

    before, after = ({q.id: asked(q) for q in version.icp.questions} for version in (old, new))
    yield from (f"added {name}" for name in after if name not in before)
    yield from (f"removed {name}" for name in before if name not in after)
    yield from (f"changed {name}" for name in after if before.get(name, after[name]) != after[name])
    if old.icp.context != new.icp.context:
        yield "changed the context"
    if old.model != new.model:
        yield f"{new.model} in place of {old.model}"
    if old.bounds != new.bounds:
        yield "changed the bounds"
