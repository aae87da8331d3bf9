"""Stores each reviewer's latest decisions in a run, so that they can be undone."""

from collections.abc import Iterator

from pydantic import Field

from leadfleet.ledger.runs.run import Run
from leadfleet.records.base import Record
from leadfleet.records.codes import Segment
from leadfleet.records.override import Override

_MAX_STEPS = 200
_TTL_S = 12 * 3600


class Step(Record):
    """Records one action of a reviewer's, with all that it replaced."""

    id: str
    segment: Segment | None = None
    comment: str = ""
    is_from_a_file: bool = False  # then each domain has a segment and a comment of its own
    website: str | None = None  # if a row was given this one, or none; that cannot be undone
    made: dict[str, Override] = Field(default_factory=dict)  # by domain
    replaced: dict[str, Override | None] = Field(default_factory=dict)  # by domain
    # The review flags that it cleared, by run name and domain.
    flags: dict[str, dict[str, str]] = Field(default_factory=dict)


class UndoLog:
    """Holds one reviewer's steps in one run, the latest first."""

    def __init__(self, run: Run, reviewer: str) -> None:
        self._store = run.store
        self._key = f"{run.key}:undo:{reviewer}"

    def latest(self) -> Step | None:
        stored = self._store.command("LINDEX", self._key, 0)
        return Step.model_validate_json(stored) if stored else None

    def steps(self) -> Iterator[Step]:
        return map(Step.model_validate_json, self._store.command("LRANGE", self._key, 0, -1))

    def find(self, step_id: str) -> Step | None:
        return next((step for step in self.steps() if step.id == step_id), None)

    def add(self, step: Step) -> None:
        self._store.command("LPUSH", self._key, step.model_dump_json())
        self._store.command("LTRIM", self._key, 0, _MAX_STEPS - 1)
        self._store.command("EXPIRE", self._key, _TTL_S)

    def remove(self, step: Step) -> None:
        self._store.command("LREM", self._key, 0, step.model_dump_json())
