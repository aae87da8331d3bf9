"""Stores what a person has picked for a run, for everyone who opens it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from leadfleet.ledger.runs.run import Run

Preference = Literal[
    "columns",  # those of the list that its table shows
    "crm_columns",  # the properties that a rule could test, besides those that were pulled
    "properties",  # the criteria and fields with a CRM property of their own
]


def choose(run: Run, what: Preference, names: Sequence[str]) -> None:
    """Store the names that were picked for this preference."""
    run.store.command("SET", f"{run.key}:{what}", json.dumps(list(names)))


def chosen(run: Run, what: Preference) -> list[str] | None:
    """Return the names that were picked for this preference, or None if nobody has picked."""
    stored = run.store.command("GET", f"{run.key}:{what}")
    return None if stored is None else list(json.loads(stored))


def update_push_form(run: Run, options: Mapping[str, object]) -> None:
    """Store these of the options that the form for the run's next push starts with."""
    pairs = (part for name, value in options.items() for part in (name, json.dumps(value)))
    run.store.command("HSET", f"{run.key}:push_form", *pairs)


def push_form(run: Run) -> dict[str, Any]:
    """Return the options that `update_push_form` has stored, by name."""
    stored = run.store.fields(f"{run.key}:push_form")
    return {name: json.loads(value) for name, value in stored.items()}
