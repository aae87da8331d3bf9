"""The ideal customer profile: the criteria that a company is judged against."""

import hashlib
import tomllib
from collections import Counter
from difflib import get_close_matches
from enum import StrEnum, auto
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, ValidationError, model_validator
from pydantic_core import ErrorDetails

from leadfleet.errors import BadInput
from leadfleet.records.base import Record

# Export columns, less their lf_ prefix.
LEADING_COLUMNS = (
    "domain",
    "status",
    "segment",
    "reason",
    "needs_review",
    "company",
    "summary",
    "next_action",
)
TRAILING_COLUMNS = ("checked_at", "pages_fetched", "cost_usd", "model", "icp_version")

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]


class Kind(StrEnum):
    MUST = auto()
    DISQUALIFIER = auto()
    NICE = auto()


class Criterion(Record):
    model_config = ConfigDict(extra="forbid")

    id: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")
    question: Text
    kind: Kind = Kind.MUST
    look_at: tuple[Text, ...] = ()
    if_absent: Literal["unknown", "not_met"] = "unknown"


class Icp(Record):
    model_config = ConfigDict(extra="forbid")

    name: Text = "My ICP"
    criteria: tuple[Criterion, ...] = Field(max_length=20)

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not any(criterion.kind is Kind.MUST for criterion in self.criteria):
            raise ValueError('add a must-have: a criterion with no kind, or with kind = "must"')
        for column, count in Counter(self.columns()).items():
            if count > 1:
                raise ValueError(f"the column {column} would appear twice; choose another id")
        return self

    def columns(self) -> list[str]:
        own = (c.id + suffix for c in self.criteria for suffix in ("", "_why", "_quote", "_url"))
        return [f"lf_{name}" for name in (*LEADING_COLUMNS, *own, *TRAILING_COLUMNS)]

    @cached_property
    def version(self) -> str:
        """Changes with the criteria alone: not with the name, the comments or the layout."""
        criteria = self.model_dump_json(include={"criteria"}, exclude_defaults=True)
        return "icp-" + hashlib.sha256(criteria.encode()).hexdigest()[:8]


def example_text() -> str:
    return (files("leadfleet.config") / "examples" / "saas.toml").read_text(encoding="utf-8")


def default_icp() -> Icp:
    return Icp.model_validate(tomllib.loads(example_text()))


def load_icp(path: Path) -> Icp:
    try:
        return Icp.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise BadInput(
            f"Cannot read the ICP {path}: {error.strerror}. `leadfleet init` writes one."
        ) from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(
            f'{path} is not valid TOML: {error}. Text goes in straight double quotes: id = "saas".'
        ) from None
    except ValidationError as error:
        problems = "".join(f"\n  {_explain(problem)}" for problem in error.errors())
        raise BadInput(f"{path} needs a change:{problems}") from None


def _explain(problem: ErrorDetails) -> str:
    where = [f"criterion {p + 1}" if isinstance(p, int) else p for p in problem["loc"][:3]]
    in_criterion = len(where) > 1
    match problem["type"]:
        case "extra_forbidden":
            keys = list((Criterion if in_criterion else Icp).model_fields)
            fix = "unknown key; use " + " or ".join(get_close_matches(where[-1], keys, 1) or keys)
        case "missing":
            fix = "missing; add it" if in_criterion else "missing; add a [[criteria]] section"
        case "string_pattern_mismatch":
            fix = "use up to 40 lower-case letters, digits and _, starting with a letter"
        case "tuple_type":
            fix = 'write a list, like ["pricing"]' if in_criterion else "write [[criteria]]"
        case _:
            fix = problem["msg"].removeprefix("Value error, ")
    place = ", ".join(where[1:] if in_criterion else where)
    return f"{place}: {fix}" if place else fix
