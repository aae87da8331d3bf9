"""Stores and undoes a person's decisions on companies. Every front end uses `decide`."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from typing import NamedTuple

from leadfleet.app.runtime.context import App
from leadfleet.errors import BadInput, Conflict
from leadfleet.ledger.icps import decisions, icp_records
from leadfleet.ledger.icps.decisions import Swap
from leadfleet.ledger.icps.undo_log import Step, UndoLog
from leadfleet.ledger.runs import membership
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.run import Run
from leadfleet.records.base import now
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Segment
from leadfleet.records.override import MAX_COMMENT_CHARS, Override


class Choice(NamedTuple):
    """Holds what a person has chosen for one domain."""

    segment: Segment | None  # None takes a decision back
    comment: str | None = ""  # None keeps the one before, if that was for the same segment


class LatestDecision(NamedTuple):
    """Holds the decision that stands on a domain, and whether this reviewer made it."""

    domain: str
    decision: Override | None  # None if there is none, or if it was taken back
    is_own: bool


# Tells whether the person knew of a domain's latest decision.
HasSeen = Callable[[str, Override | None], bool]
_MAX_DOMAINS_NAMED = 10


def decide(
    run: Run, choices: Mapping[str, Choice], has_seen: HasSeen = lambda domain, decision: True
) -> dict[str, Swap]:
    """Decide domains under the run's ICP. Return each change that was made.

    A domain is left alone if `has_seen` says that the person did not know its latest decision.
    """
    icp_version = run.version().icp.version
    made: dict[str, Swap] = {}
    pending = set(choices)
    while pending:  # someone else may decide a domain between the reading and the writing
        swaps = {}
        for domain, before in decisions.decisions_on(run, pending).items():
            if has_seen(domain, before):
                swaps[domain] = Swap(before, _decision(choices[domain], before, icp_version))
        pending = decisions.swap(run, swaps)
        made |= {domain: swap for domain, swap in swaps.items() if domain not in pending}
    return made


def take_over(run: Run, made: Mapping[str, Override]) -> None:
    """Make decisions of other ICPs hold under the run's too, with their dates and comments."""
    before = decisions.decisions_on(run, made)
    decisions.swap(run, {domain: Swap(before[domain], made[domain]) for domain in made})


def _decision(choice: Choice, before: Override | None, icp_version: str) -> Override:
    if choice.comment is None:
        comment = before.comment if before and before.segment == choice.segment else ""
    else:
        comment = tidy(choice.comment)
    if len(comment) > MAX_COMMENT_CHARS:
        raise BadInput(f"A comment has at most {MAX_COMMENT_CHARS:,} characters. Shorten it.")
    return Override(segment=choice.segment, comment=comment, icp_version=icp_version, at=now())


def stamp_of(decision: Override | None) -> str:
    """Return the text by which a form says which decision the person has seen."""
    return f"{decision.at.timestamp():.3f}" if decision and decision.segment else ""


@dataclass(frozen=True)
class Reviewer:
    """Makes one browser's decisions on the page, and logs them so that each can be undone."""

    app: App
    run: str
    name: str  # of the browser

    def decide(
        self, step_id: str, seen: Mapping[str, str], segment: Segment | None, comment: str | None
    ) -> list[str]:
        """Decide domains as one undoable step. Return those skipped, as they were decided since.

        `seen` has each domain's stamp. With no comment, each keeps its own unless its segment
        changes.
        """
        if not seen:
            raise BadInput("Tick the companies to decide first.")
        run = find_run(self.app.store, self.run).at()
        for domain in seen:
            membership.require(run, domain)

        def has_seen(domain: str, decision: Override | None) -> bool:
            return stamp_of(decision) == seen[domain]

        step = Step(id=step_id, segment=segment, comment=comment or "")
        made = self.carry_out(step, dict.fromkeys(seen, Choice(segment, comment)), has_seen)
        return [domain for domain in seen if domain not in made]

    def carry_out(self, step: Step, choices: Mapping[str, Choice], has_seen: HasSeen) -> set[str]:
        """Decide domains, and log them under `step`. Return those that were decided.

        A step with the id of the latest amends it, so a form that is sent twice is one decision.
        """
        run = find_run(self.app.store, self.run).at()
        log = UndoLog(run, self.name)
        with self.app.list_lock(f"{run.name} {self.name}"):
            latest = log.latest()
            amended = latest if latest and latest.id == step.id else None

            def is_known(domain: str, decision: Override | None) -> bool:
                is_ours = bool(amended and decision and amended.made.get(domain) == decision)
                return is_ours or has_seen(domain, decision)

            flags = _flags_on(run, choices.keys())
            swaps = decide(run, choices, is_known)
            if not swaps:
                return set()

            made = {domain: swap.new for domain, swap in swaps.items() if swap.new}
            replaced = {domain: swap.expected for domain, swap in swaps.items()}
            if amended:  # undoing must restore what was there before the step's first version
                log.remove(amended)
                replaced |= amended.replaced
                flags |= amended.flags
            log.add(step.model_copy(update={"made": made, "replaced": replaced, "flags": flags}))
        return set(swaps)

    def log_website(self, domain: str) -> None:
        """Log that a row was given a website, so that an undo meant for that takes nothing else."""
        log = UndoLog(find_run(self.app.store, self.run), self.name)
        log.add(Step(id=uuid.uuid4().hex, website=domain))

    def latest(self) -> Step | None:
        """Return this browser's latest step that can be undone."""
        return UndoLog(find_run(self.app.store, self.run), self.name).latest()

    def undo(self, step_id: str) -> list[str]:
        """Undo a step, and return those of its domains that the run still has.

        If someone has decided any of them since, undo only the rest and raise `Conflict`.
        """
        run = find_run(self.app.store, self.run)
        log = UndoLog(run, self.name)
        step = log.find(step_id)
        if step is None:
            raise Conflict("That decision has been taken back already.")
        if step.website is not None:
            log.remove(step)
            raise Conflict(
                "A website is not taken back by Undo, so nothing was changed. Type the right one "
                "on the company's page, or under “Skipped and duplicate rows”."
            )

        swaps = {domain: Swap(made, step.replaced[domain]) for domain, made in step.made.items()}
        overtaken = decisions.swap(run, swaps)
        undone = [domain for domain in swaps if domain not in overtaken]
        for name, flags in step.flags.items():
            for domain in flags.keys() & undone:
                decisions.flag(Run(run.store, name), domain, flags[domain])
        log.remove(step)
        if overtaken:
            raise self.conflict_over(overtaken, "The rest were taken back." if undone else "")
        return list(membership.among(run, undone))

    def latest_decisions(self, domains: Iterable[str]) -> list[LatestDecision]:
        """Return the decision that stands on each domain, and whether this browser made it."""
        run = find_run(self.app.store, self.run)
        logs = [UndoLog(other, self.name) for other in icp_records.runs_of(run.store, run.icp_id())]
        own = {made for log in logs for step in log.steps() for made in step.made.items()}
        return [
            LatestDecision(
                domain,
                decision if decision and decision.segment else None,
                is_own=(domain, decision) in own,
            )
            for domain, decision in decisions.decisions_on(run, sorted(domains)).items()
        ]

    def conflict_over(self, domains: Iterable[str], about_the_rest: str) -> Conflict:
        """Return the error that says who has decided these domains since they were shown."""
        by_sentence = defaultdict(list)
        for latest in self.latest_decisions(domains):
            by_sentence[_conflict_sentence(latest)].append(latest.domain)
        sentences = [sentence.format(_listed(names)) for sentence, names in by_sentence.items()]
        return Conflict(*sentences, about_the_rest)


def _conflict_sentence(latest: LatestDecision) -> str:
    if latest.decision is None:
        return "The decision on {} has been taken back since, so that stands."
    if latest.is_own:
        return "You have decided {} in another tab since, so that stands."
    return "Someone else has decided {} since, so that stands."


def _listed(domains: list[str]) -> str:
    named = ", ".join(domains[:_MAX_DOMAINS_NAMED])
    more = len(domains) - _MAX_DOMAINS_NAMED
    return f"{named} and {more:,} more" if more > 0 else named


def _flags_on(run: Run, domains: Set[str]) -> dict[str, dict[str, str]]:
    """Return the flags that deciding these domains would take down, by the name of their run."""
    found = {}
    for other in icp_records.runs_of(run.store, run.icp_id()):
        flags = decisions.flags(other)
        matching = {domain: flags[domain] for domain in flags.keys() & domains}
        if matching:
            found[other.name] = matching
    return found
