"""Reading and writing ICP files."""

import json
import tomllib
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from leadfleet.config.icp import Icp
from leadfleet.config.questions import Criterion, FieldSpec
from leadfleet.errors import BadInput, RunCommand
from leadfleet.records.base import Record

EXAMPLES = ("saas", "shops", "manufacturers", "local", "outbound")
_SECTIONS: dict[object, tuple[str, type[Record]]] = {
    "criteria": ("criterion", Criterion),
    "fields": ("field", FieldSpec),
}


def example_text(name: str = "saas") -> str:
    if name not in EXAMPLES:
        raise BadInput(f"There is no example {name!r}. Use one of: {', '.join(EXAMPLES)}.")
    return (files("leadfleet.config") / "examples" / f"{name}.toml").read_text(encoding="utf-8")


def example(name: str = "saas") -> Icp:
    return Icp.model_validate(tomllib.loads(example_text(name)))


def load_icp(path: Path | None) -> Icp:
    """The ICP in that file or, with none, the default."""
    if path is None:
        return example()
    try:
        return parse_icp(path.read_text(encoding="utf-8-sig"), str(path))
    except OSError as error:
        raise BadInput(
            f"Cannot read the ICP {path}: {error.strerror}.", RunCommand("{} writes one.", "init")
        ) from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_icp(text: str, name: str = "The ICP") -> Icp:
    try:
        return Icp.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(
            f'{name} is not valid TOML: {error}. Text goes in straight double quotes: id = "saas". '
            "Each criterion starts with [[criteria]], and each field with [[fields]]."
        ) from None
    except ValidationError as error:
        lines = "".join(f"\n  {problem}" for problem in problems(error))
        raise BadInput(f"{name} needs a change:{lines}") from None


def problems(error: ValidationError) -> list[str]:
    """Each mistake in an ICP, with its key and its fix."""
    return list(dict.fromkeys(map(_explain, error.errors())))


def as_toml(icp: Icp) -> str:
    def keys(record: Record) -> str:
        given = record.model_dump(
            mode="json", exclude_defaults=True, exclude={*map(str, _SECTIONS)}
        )
        return "".join(f"{key} = {_value(value)}\n" for key, value in given.items())

    sections = [f"[[criteria]]\n{keys(criterion)}" for criterion in icp.criteria]
    sections += (f"[[fields]]\n{keys(field)}" for field in icp.fields)
    return "\n".join([keys(icp), *sections])


def _value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if not isinstance(value, str):
        return f"{value:.15g}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")  # and so a TOML string


def _explain(problem: ErrorDetails) -> str:
    where = list(problem["loc"][:3])
    owner: type[Record] = Icp
    if len(where) > 1:
        noun, owner = _SECTIONS[where[0]]
        where[:2] = [f"{noun} {int(where[1]) + 1}"]
    key = str(where[-1]) if where else ""
    match problem["type"]:
        case "extra_forbidden" if owner is not Icp and key in Icp.model_fields:
            fix = "move it to the top of the file, above the first [[criteria]]"
        case "extra_forbidden":
            keys = list(owner.model_fields)
            fix = "unknown key; use " + " or ".join(get_close_matches(key, keys, 1) or keys)
        case "missing":
            fix = "missing; add a [[criteria]] section" if owner is Icp else "missing; add it"
        case "string_pattern_mismatch":
            fix = "use up to 40 lower-case letters, digits and _, starting with a letter"
        case "string_type":
            fix = "write it as text, in double quotes"
        case "float_type":
            fix = "write a number with no quotes, like 2"
        case "too_long":
            fix = f"too many; keep at most {problem['ctx']['max_length']}"
        case "tuple_type" if owner is not Icp:
            fix = 'write a list, like ["one", "two"]'
        case "tuple_type" | "model_type":
            fix = f"write each as a section of its own, headed [[{problem['loc'][0]}]]"
        case _:
            fix = problem["msg"].removeprefix("Value error, ")
    return f"{', '.join(map(str, where))}: {fix}" if where else fix
