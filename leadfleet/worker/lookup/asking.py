"""Gets a look-up its candidates from the model, and never pays for the same answer twice."""

from collections.abc import Callable
from typing import TypeVar

from leadfleet.ledger.jobs import lookups
from leadfleet.ledger.jobs.lease import Lease
from leadfleet.ledger.runs.websites import Websites
from leadfleet.records.codes import Failure
from leadfleet.records.journal import Opening, Turn
from leadfleet.records.website import NameQuery
from leadfleet.worker.agent.call import Call
from leadfleet.worker.agent.loop import Model
from leadfleet.worker.lookup import calls

_GATHER_FOR_S = 3

Answer = TypeVar("Answer")


def suggested_domains(lease: Lease, model: Model) -> list[str] | Failure:
    """Return the model's suggestions for the job's name. Raise Waiting until it has been asked."""
    if keys := lookups.gather_names(lease, calls.NAMES_TO_A_CALL, _GATHER_FOR_S):
        queries = Websites(lease.store, lease.run_key).queries(keys)
        message = calls.message_about(list(queries.values()))
        answers = _answer(
            lease,
            model,
            Opening(prompt_version="suggestions", text=message),
            lambda _: calls.suggestions_call(lease.version, message, len(queries)),
            lambda turn: calls.suggestions_in(turn, len(queries)),
        )
        if isinstance(answers, Failure):
            return answers
        lookups.share_suggestions(lease, dict(zip(queries, answers, strict=True)))
    return lookups.suggestions_for(lease) or []


def searched_domains(lease: Lease, model: Model, query: NameQuery) -> list[str] | Failure:
    """Return the domains that one web search for the company finds."""
    message = calls.message_about([query])

    def call(last: Turn | None) -> Call:
        paused = last.content if last and calls.is_paused_before_its_search(last) else ()
        return calls.search_call(lease.version, message, paused)

    opening = Opening(prompt_version="search", text=message)
    return _answer(lease, model, opening, call, lambda turn: calls.results_in(turn, query.name))


def _answer(
    lease: Lease,
    model: Model,
    opening: Opening,
    call: Callable[[Turn | None], Call],
    read: Callable[[Turn], Answer | Failure],
) -> Answer | Failure:
    """Read the answer that the journal has to this opening or, if it has no good one, a new one."""
    last = _last_turn_after(lease, opening)
    if last and not isinstance(earlier := read(last), Failure):
        return earlier
    if last is None:
        lease.record(opening)
    turn = model.ask(call(last))
    if isinstance(turn, Failure):
        return turn
    lease.record(turn)
    return read(turn)


def _last_turn_after(lease: Lease, opening: Opening) -> Turn | None:
    last, is_after = None, False
    for event in lease.history:
        if isinstance(event, Opening):
            is_after = (event.prompt_version, event.text) == (opening.prompt_version, opening.text)
        elif is_after and isinstance(event, Turn):
            last = event
    return last
