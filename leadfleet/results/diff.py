"""Holds the result of a comparison: its flips, its news and what changed in the ICP."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from leadfleet.config.version_changes import changes_between
from leadfleet.ledger.runs.versions import RunVersion
from leadfleet.records.codes import Segment
from leadfleet.results.digest import ChangedAnswer
from leadfleet.results.flips import Flip, LazyFlips, flip_json


class News(NamedTuple):
    """Lists the answers about one company that have changed because the company has."""

    domain: str
    segment: Segment  # a person's, if there is one
    has_flipped: bool
    answers: list[ChangedAnswer]

    def as_json(self) -> dict[str, Any]:
        answers = [answer.as_json() for answer in self.answers]
        return {"domain": self.domain, "segment": self.segment, "answers": answers}


@dataclass(frozen=True)
class Diff:
    """Holds the flips between two versions. For a refresh, `old` and `new` are the same."""

    old: RunVersion
    new: RunVersion
    compared: int
    uncompared: int  # domains of the new version that lack a note in either
    flips: list[Flip] | LazyFlips
    first_fits: list[str]  # those that had no verdict before
    news: list[News]  # whether or not they have flipped, the best first
    since: datetime | None = None  # when the pass began, if it is within one version
    unconfirmed: frozenset[str] = frozenset()  # those of its domains that may be the wrong website

    @property
    def against(self) -> str | None:
        """Return the other run's name, if two runs are compared."""
        return self.old.run.name if self.old.run.id != self.new.run.id else None

    @property
    def news_beside_flips(self) -> list[News]:
        """Return the news of the companies whose segment is as it was."""
        return [company for company in self.news if not company.has_flipped]

    def answers_beside(self, flip: Flip) -> list[ChangedAnswer]:
        """Return a flipped company's changed answers, less those that caused the flip."""
        causes = {cause.criterion.id for cause in flip.causes}
        answers = self._answers_by_domain.get(flip.domain, [])
        return [answer for answer in answers if answer.question.id not in causes]

    @cached_property
    def _answers_by_domain(self) -> dict[str, list[ChangedAnswer]]:
        return {company.domain: company.answers for company in self.news}

    def changes(self) -> list[str]:
        """List what differs between the two versions' ICPs, models and bounds."""
        return list(changes_between(self.old.version, self.new.version))

    def labelled_changes(self) -> list[str]:
        """List the same as `changes`, with each question's wording in place of its id."""
        old, new = self.old.version, self.new.version
        return list(changes_between(old, new, lambda question: f"“{question.wording}”"))

    def as_json(self) -> dict[str, Any]:
        return {
            "from": self.old.number,
            "to": self.new.number,
            "against": self.against,
            "since": self.since.isoformat() if self.since else None,
            "changes": self.changes(),
            "compared": self.compared,
            "uncompared": self.uncompared,
            "flips": [flip_json(flip) for flip in self.flips],
            "first_fits": self.first_fits,
            "unconfirmed": sorted(self.unconfirmed),
            "news": [company.as_json() for company in self.news],
        }
