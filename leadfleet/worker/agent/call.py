"""Builds the next call to the model, and works out the most that it can cost."""

from typing import Any, NamedTuple

from leadfleet.config.price_lookup import is_on_bedrock
from leadfleet.config.version import Version
from leadfleet.records.money import Micros
from leadfleet.worker.agent.prompt import Prompt
from leadfleet.worker.agent.transcript import Transcript


class Call(NamedTuple):
    """Holds the parameters of a Messages API request, and the most that it can cost."""

    params: dict[str, Any]
    worst_case: Micros


def next_call(version: Version, prompt: Prompt, transcript: Transcript) -> Call:
    """Return the call that continues the transcript."""
    was_cut = any(turn.stop_reason == "max_tokens" for turn in transcript.turns)
    max_tokens = version.output_tokens(after_a_cut=was_cut)
    tools = prompt.tools
    if is_on_bedrock(version.model):  # it may refuse `strict`, and code checks the input anyway
        tools = [{key: value for key, value in tool.items() if key != "strict"} for tool in tools]
    params = {
        "model": version.model,
        "max_tokens": max_tokens,
        "system": prompt.system,
        "tools": tools,
        "messages": transcript.messages(),
    }
    if effort := version.bounds.effort:
        params["output_config"] = {"effort": effort}
    max_input_tokens = prompt.size + transcript.most_tokens()
    return Call(params, version.price.worst_case(max_input_tokens, max_tokens))
