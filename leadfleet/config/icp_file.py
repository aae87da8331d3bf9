"""Reads and writes ICP files, and explains the mistakes in one."""

import re
import tomllib
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path

import tomli_w
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from leadfleet.config.criterion import Criterion
from leadfleet.config.field_spec import FieldSpec
from leadfleet.config.icp import Icp
from leadfleet.errors import BadInput, RunCommand
from leadfleet.records.base import Record

EXAMPLES = ("saas", "shops", "manufacturers", "local", "outbound")
_SECTIONS: dict[object, tuple[str, type[Record]]] = {
    "criteria": ("criterion", Criterion),
    "fields": ("field", FieldSpec),
}
# A key that is spelt nearly like a known one may mean its opposite, as not_uses does of uses.
_NEGATION = re.compile(
    r"(?:^|_)(?:(?:is_?|do_?|does_?)?(?:not|nt)(?!e)|none|non|no(?=_)|never|neither|without|except"
    r"|exclud(?:es?|ing))|^(?:no|un)(?=use|contain|one_?of)"
)
_OPPOSITES = (("min", "max"), ("max", "min"), ("present", "absent"))
_NEGATABLE_TESTS = ("contains", "uses")


def example_text(name: str = "saas") -> str:
    """Return the text of an example ICP that comes with leadfleet."""
    if name not in EXAMPLES:
        raise BadInput(f"There is no example {name!r}. Use one of: {', '.join(EXAMPLES)}.")
    return (files("leadfleet.config") / "examples" / f"{name}.toml").read_text(encoding="utf-8")


def example(name: str = "saas") -> Icp:
    """Return an example ICP that comes with leadfleet."""
    return Icp.model_validate(tomllib.loads(example_text(name)))


def load_icp(path: Path | None) -> Icp:
    """Return the ICP in a file, or the default ICP if no path is given."""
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
    """Parse an ICP's text, or raise BadInput with every mistake in it under `name`."""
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
    """Describe each mistake in an ICP, with its key and its fix."""
    return list(dict.fromkeys(map(_explain, error.errors())))


def as_toml(icp: Icp) -> str:
    """Return the text of an ICP file, without the keys that have their default value."""
    # Given the whole ICP, tomli-w would write short criteria inline, where they are hard to edit.
    sections = [_toml_keys(icp)]
    sections += (f"[[criteria]]\n{_toml_keys(criterion)}" for criterion in icp.criteria)
    sections += (f"[[fields]]\n{_toml_keys(field)}" for field in icp.fields)
    if icp.tiers:
        sections.append(tomli_w.dumps({"tiers": dict(icp.tiers)}))
    return "\n".join(filter(None, sections))


def _toml_keys(record: Record) -> str:
    sections = {"criteria", "fields", "tiers"}
    given = record.model_dump(mode="json", exclude_defaults=True, exclude=sections)
    for key, value in given.items():
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
            given[key] = int(value)  # min = 50, and not 50.0
    return tomli_w.dumps(given)


def _explain(problem: ErrorDetails) -> str:
    """Word one of pydantic's errors as a place and a fix, like "criterion 2, id: missing"."""
    where = list(problem["loc"][:3])
    owner: type[Record] = Icp
    if len(where) > 1:
        noun, owner = _SECTIONS[where[0]]
        where[:2] = [f"{noun} {int(where[1]) + 1}"]
    key = str(where[-1]) if where else ""
    fix = _fix_for(problem, key, owner)
    return f"{', '.join(map(str, where))}: {fix}" if where else fix


def _fix_for(problem: ErrorDetails, key: str, owner: type[Record]) -> str:
    match problem["type"]:
        case "extra_forbidden":
            return _fix_for_a_stray_key(key, owner)
        case "missing":
            return "missing; add a [[criteria]] section" if owner is Icp else "missing; add it"
        case "string_pattern_mismatch":
            return "use up to 40 lower-case letters, digits and _, starting with a letter"
        case "string_type":
            return "write it as text, in double quotes"
        case "float_type":
            return "write a number with no quotes, like 2"
        case "too_long":
            return f"too many; keep at most {problem['ctx']['max_length']}"
        case "tuple_type" if owner is not Icp:
            return 'write a list, like ["one", "two"]'
        case "tuple_type" | "model_type":
            return f"write each as a section of its own, headed [[{problem['loc'][0]}]]"
    return problem["msg"].removeprefix("Value error, ")


def _fix_for_a_stray_key(key: str, owner: type[Record]) -> str:
    if key == "tiers":
        return "write them in a section of their own, headed [tiers]"
    if owner is not Icp and key in Icp.model_fields:
        return "move it to the top of the file, above the first [[criteria]]"
    return f"unknown key; use {_suggest_key(key, list(owner.model_fields))}"


def _suggest_key(unknown: str, known: list[str]) -> str:
    """Say what to write in place of an unknown key, and never a key of the opposite meaning."""
    spelling = unknown.lower().replace("-", "_")
    positive = _NEGATION.sub("", spelling).strip("_")
    if _NEGATION.search(spelling):
        if positive in ("", "of", "in"):  # exclude, not_in
            positive = "one_of"
        opposites = get_close_matches(positive, known, 1)
        if opposites and opposites[0] in ("one_of", "none_of"):
            return "none_of"
        if opposites and opposites[0] in _NEGATABLE_TESTS:
            return f'{opposites[0]} with kind = "disqualifier"'
        return " or ".join(key for key in known if key not in opposites)
    for word, opposite in _OPPOSITES:
        if word in spelling and opposite not in spelling:
            known = [key for key in known if opposite not in key]
    positive_keys = [key for key in known if key != "none_of"]
    return " or ".join(get_close_matches(unknown, positive_keys, 1) or known)
