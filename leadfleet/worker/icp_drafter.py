"""Has the model draft an ICP from a description, and checks the draft as it would a file."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, cast, get_args

from pydantic import ValidationError
from tenacity import RetryCallState, Retrying, retry_if_result, stop_after_attempt

from leadfleet.config.criterion import Kind
from leadfleet.config.field_spec import FieldType
from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import example, problems
from leadfleet.config.settings import Settings
from leadfleet.config.tools import known_tools
from leadfleet.config.version import Version, freeze
from leadfleet.errors import BadInput, Fault, RunCommand
from leadfleet.records.clean_text import tidy
from leadfleet.records.header import place_of
from leadfleet.records.journal import Nudge, Opening, ToolResult, Turn
from leadfleet.records.money import Micros, usd
from leadfleet.worker.agent.call import next_call
from leadfleet.worker.agent.prompt import Prompt
from leadfleet.worker.agent.tool_schemas import STRING, list_of, object_of, one_of, tool
from leadfleet.worker.agent.transcript import Transcript
from leadfleet.worker.clock import process_clock
from leadfleet.worker.model.access import Access
from leadfleet.worker.model.api_errors import ApiErrorKind, ApiFault
from leadfleet.worker.model.messages_api import Api

_MAX_CHARS = 4000
_TURNS = 2  # a draft, and one chance to correct it
_TRIES = 3  # of each call
_MAX_COLUMNS = 200

_PROMPT = Prompt.of(
    """\
You turn a sales team's description of whom it sells to into an ideal customer profile. Call \
write_icp once.

Write three to eight criteria, each of one of four sorts, with the other sorts' keys left empty.
- A rule on a column of the team's list, where it has one for the fact, such as size or country: \
the column's exact name, and then min and max as digits, or one_of, or none_of, or contains for \
cells that list several things, or within_days as digits for a column of past dates. Values may \
be countries, states, or regions such as EU, EMEA, DACH, Nordics, APAC and LATAM. \
Add a question if the site could answer when the cell is blank.
- uses, for tools that a company's site loads: any of those named below, or a host.
- any_of, with the ids of other criteria, where any one of them is enough. Give those the kind \
member and the weight 0, or make them nice if they should also rank the leads.
- Otherwise one yes-or-no question that a company's own public website could answer; leave out \
what sites do not say, such as revenue or budget. Open jobs are read from its job board.

Use must for what every \
customer has, disqualifier for whom the team does not want (asked so that yes rules the company \
out), and nice for what makes a lead better. Weights rank the leads: 1 is usual, up to 3 for a \
strong sign, and 0 for a disqualifier. look_at has one or two words likely to be in the link to \
the page with the answer, or none for the home page. if_absent is not_met only where a site that \
had the thing would surely say so. Add up to three fields for facts that the team would sort or \
route by; choices are for the type choice alone, and the type technologies lists every tool found. \
The types phone, email and social find the company's own at no cost, and need no question: add \
phone and email, beyond those three, if the team will call or write. Add a field of the type \
people only if the description says whom the team asks for, with a question that names those \
roles. Add an opener, a first sentence for each fit, only if the description asks for that. \
Add tiers only if the description ranks its customers: each has the lowest score, from 0 to 100, \
of the fits in it, and a score is the share of all the weights that a company earns. \
Ids are short, in lower case with underscores. context says in a sentence or two who is selling \
what, from the description alone.

The tools: """
    + ", ".join(tool.name for tool in known_tools()),
    tool(
        "write_icp",
        "Record the profile.",
        name=STRING,
        context=STRING,
        criteria=list_of(
            object_of(
                id=STRING,
                question=STRING,
                kind=one_of(Kind),
                weight={"type": "number"},
                look_at=list_of(STRING),
                if_absent=one_of(["unknown", "not_met"]),
                column=STRING,
                min=STRING,
                max=STRING,
                one_of=list_of(STRING),
                none_of=list_of(STRING),
                contains=list_of(STRING),
                within_days=STRING,
                uses=list_of(STRING),
                any_of=list_of(STRING),
            )
        ),
        fields=list_of(
            object_of(
                id=STRING,
                question=STRING,
                type=one_of(get_args(FieldType)),
                choices=list_of(STRING),
                look_at=list_of(STRING),
            )
        ),
        tiers=list_of(object_of(name=STRING, lowest_score={"type": "number"})),
    ),
)


class Drafted(NamedTuple):
    """Holds a valid ICP, with the model that drafted it and what that cost."""

    icp: Icp
    model: str
    cost: Micros


def draft_icp(description: str, settings: Settings, columns: Sequence[str] = ()) -> Drafted:
    """Draft an ICP whose rules use only the list's `columns`, or raise Fault if the model fails."""
    description = tidy(description)
    if not 0 < len(description) <= _MAX_CHARS:
        raise BadInput(f"Say whom you sell to, in up to {_MAX_CHARS:,} characters.")
    version = freeze(example(), settings)
    access = Access(settings)
    access.check_model(version.model)
    api = Api(access, process_clock())
    opening = Opening(prompt_version=_PROMPT.version, text=description)
    transcript = Transcript([opening, Nudge(text=_describe_list(columns))])
    for _ in range(_TURNS):
        turn = _ask(api, version, transcript)
        transcript.steps.append(turn)
        cost = sum(made.cost for made in transcript.turns)
        result = _check_draft(turn, columns)
        if isinstance(result, Icp):
            return Drafted(result, turn.model, cost)
        mistakes = result
        if not turn.is_cut_off:
            for call in turn.calls:
                transcript.steps.append(ToolResult(call_id=call.id, text=mistakes, is_error=True))
        transcript.steps.append(Nudge(text="Call write_icp with a profile that has no mistake."))
    raise Fault(
        f"The model drafted no usable ICP, at a cost of {usd(cost)}: {tidy(mistakes)}",
        "Describe your customers in other words.",
        RunCommand("Or start from an example with {}.", "init"),
    )


def _describe_list(columns: Sequence[str]) -> str:
    if not columns:
        return "No list is known, so write no rule."
    names = [tidy(name)[:100] for name in columns[:_MAX_COLUMNS]]
    return f"The list's columns: {json.dumps(names, ensure_ascii=False)}"


def _check_draft(turn: Turn, columns: Sequence[str]) -> Icp | str:
    """Return the ICP that the model wrote in this turn, or its mistakes."""
    if turn.stop_reason != "tool_use" or not turn.calls:
        return "There is no profile."
    try:
        icp = Icp.model_validate(_normalise(turn.calls[0].input))
    except ValidationError as error:
        return " ".join(f"{problem}." for problem in problems(error))
    for rule in icp.rules:
        if place_of(columns, rule.column) is None:
            return f"The list has no column {rule.column!r}."
    return icp


def _ask(api: Api, version: Version, transcript: Transcript) -> Turn:
    retrying = Retrying(
        retry=retry_if_result(_is_retryable),
        stop=stop_after_attempt(_TRIES),
        wait=lambda state: min(_last_fault(state).retry_after_s, 30) or state.attempt_number,
        retry_error_callback=_last_fault,
    )
    answer = retrying(api.call, version, next_call(version, _PROMPT, transcript))
    if isinstance(answer, ApiFault):
        raise Fault(
            f"The API gave no draft: {answer.detail} Try again.",
            RunCommand("Or use plain {}.", "init"),
        )
    return answer.turn


def _is_retryable(answer: object) -> bool:
    transient = (ApiErrorKind.RATE_LIMIT, ApiErrorKind.DOWN, ApiErrorKind.TRANSIENT)
    return isinstance(answer, ApiFault) and answer.kind in transient and not answer.maybe_billed


def _last_fault(state: RetryCallState) -> ApiFault:
    assert state.outcome is not None
    return cast(ApiFault, state.outcome.result())


def _normalise(data: Any) -> Any:
    """Tidy a draft and drop its empty values, so that what is checked is what will be written."""
    if isinstance(data, dict):
        given = {key: _normalise(value) for key, value in data.items() if value not in ("", None)}
        # Even a strict tool may give an enum in another case, as "Must" for "must".
        for key in given.keys() & {"kind", "if_absent", "type"}:
            given[key] = str(given[key]).lower()
        # These come as text, since a strict tool's number cannot be empty.
        for key in given.keys() & {"min", "max", "within_days"}:
            with suppress(ValueError, TypeError):
                given[key] = float(given[key])
        # These come as a list, since a strict tool's object has fixed keys.
        if "tiers" in given:
            with suppress(KeyError, TypeError):
                given["tiers"] = {tier["name"]: tier["lowest_score"] for tier in given["tiers"]}
        return given
    if isinstance(data, list):
        return list(map(_normalise, data))
    return tidy(data) if isinstance(data, str) else data
