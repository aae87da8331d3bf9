"""Runs the agent's loop: check the bounds, ask the model and run its tools, until there is a note.

Its only state is the journal. Each step is stored before the next starts, so a retry on any
worker resumes from the last one, and every bound holds across attempts.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple, Protocol

from pydantic import ValidationError

from leadfleet.config.version import Version
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.journal import Nudge, ToolCall, ToolResult, Turn
from leadfleet.worker.agent import prompt
from leadfleet.worker.agent.brief import Brief
from leadfleet.worker.agent.call import Call, next_call
from leadfleet.worker.agent.checks.coverage import Coverage
from leadfleet.worker.agent.checks.draft import Draft
from leadfleet.worker.agent.checks.judgement import Judgement, revise
from leadfleet.worker.agent.checks.quote_sources import Sources
from leadfleet.worker.agent.checks.reviewed import as_a_review
from leadfleet.worker.agent.checks.verify import judge
from leadfleet.worker.agent.fetch_page_tool import FetchPageTool, refusal
from leadfleet.worker.agent.transcript import Transcript
from leadfleet.worker.ports import Journal


class Model(Protocol):
    def ask(self, call: Call) -> Turn | Failure:
        """Return the model's next turn, or why there is none."""


class Ended(NamedTuple):
    """Says how the loop ended. `judgement` is None if the model never wrote a valid note."""

    judgement: Judgement | None
    bound: Reason | None = None  # the one that stopped it, if any


@dataclass(frozen=True)
class Agent:
    """Judges one company, continuing the conversation that is in its journal."""

    brief: Brief
    fetch_page: FetchPageTool
    model: Model
    journal: Journal
    quoted_before: Collection[str] = ()
    _judgements: dict[tuple[int, str], Judgement | None] = field(default_factory=dict, init=False)

    @property
    def version(self) -> Version:
        return self.brief.version

    @property
    def transcript(self) -> Transcript:
        return Transcript.latest(self.journal.events)

    @property
    def turns_left(self) -> int:
        return self.version.bounds.max_steps - len(self.transcript.turns)

    def run(self) -> Ended | Failure:
        """Run until a note is accepted, a bound is reached or the model fails."""
        while True:
            if ending := self._act():
                return ending
            if ending := self._ask():
                return ending

    def _ask(self) -> Ended | Failure | None:
        """Ask the model for its next turn and record it, unless a bound forbids the call."""
        if self.turns_left <= 0:
            return self._end(Reason.STEP_CAP)
        last_turn = Nudge(text=prompt.LAST_TURN)
        if self.turns_left == 1 and not self._was_just_sent(last_turn):
            self.journal.record(last_turn)

        call = next_call(self.version, self.brief.prompt, self.transcript)
        spent = sum(event.cost for event in self.journal.events if isinstance(event, Turn))
        if spent + call.worst_case > self.version.cost_cap:
            return self._end(Reason.COST_CAP)

        turn = self.model.ask(call)
        if isinstance(turn, Failure):
            return turn
        self.journal.record(turn)
        return None

    def _act(self) -> Ended | Failure | None:
        """Do what is still to be done about the model's latest turn."""
        turns = self.transcript.turns
        if not turns:
            return None
        turn = turns[-1]
        answered = sum(isinstance(step, ToolResult) for step in self.transcript.since_last_turn())
        if turn.stop_reason == "refusal":
            return self._end(Reason.REFUSED)
        if turn.stop_reason == "model_context_window_exceeded":
            detail = "The pages do not fit the model's context. Lower LEADFLEET_SURVEY_CHARS."
            return Failure(reason=Reason.MODEL_ERROR, detail=detail)
        if not _calls_tools(turn):
            return self._remind(turn)
        for call in turn.calls[answered:]:
            result = self._run_tool(call)
            if isinstance(result, Ended):
                return result
            self.journal.record(result)
        self._show_unseen_pages(turn)
        return None

    def _show_unseen_pages(self, turn: Turn) -> None:
        """Fetch the pages that the model must see before its note can count."""
        transcript = self.transcript
        is_done = any(isinstance(step, Turn) for step in transcript.since_last_turn())
        notes = [call for call in turn.calls if call.name == prompt.WRITE_NOTE]
        if is_done or not notes:
            return
        judgement = self._judge(notes[-1])
        if judgement is None:
            return
        urls = [url for url in judgement.unseen if self.fetch_page.can_show([url], transcript)]
        if urls:
            results = self.fetch_page.load(urls, transcript)
            self.journal.record(*self.fetch_page.as_turn(results, transcript))

    def _remind(self, turn: Turn) -> Ended | None:
        """Remind a model that called no tool to call one, or end if it has had enough reminders."""
        idle_turns = sum(not _calls_tools(earlier) for earlier in self.transcript.turns)
        if idle_turns > self.version.bounds.max_reminders:
            return self._end(Reason.STALLED)
        reminder = Nudge(text=prompt.REMINDER)
        if self.turns_left > 0 and not self._was_just_sent(reminder):
            calls = () if turn.is_cut_off else turn.calls
            refusals = [refusal(call, "This call was not run.") for call in calls]
            self.journal.record(*refusals, reminder)
        return None

    def _run_tool(self, call: ToolCall) -> ToolResult | Ended:
        earlier = self.transcript.answered_calls()
        times = 1 + sum((c.name, c.input) == (call.name, call.input) for c in earlier)
        if times >= self.version.bounds.max_repeats:
            return self._end(Reason.NO_PROGRESS)
        if call.name == prompt.WRITE_NOTE:
            return self._write_note(call)
        if call.name != prompt.FETCH_PAGE:
            return refusal(call, "There is no such tool. Use fetch_page or write_note.")
        if self.turns_left <= 0:
            return refusal(call, "No turn is left to read a page in.")
        return self.fetch_page.fetch(call, self.transcript)

    def _write_note(self, call: ToolCall) -> ToolResult | Ended:
        """Accept the note, or send it back to the model with its problems."""
        judgement = self._judge(call)
        if judgement is None:
            return refusal(call, "That input does not match write_note's schema. Send it again.")
        earlier = self._earlier_judgements()
        # A quote gets one more chance. Text that the model has not seen is no fault of its own.
        was_corrected_before = any(one.has_bad_quotes for one in earlier)
        goes_back = judgement.unseen or (judgement.problems and not was_corrected_before)
        if goes_back and self.turns_left > 0:
            lines = ["Put this right and send it again:", *judgement.problems]
            return refusal(call, "\n".join(lines))
        return Ended(reduce(revise, [*earlier, judgement]))

    def _end(self, reason: Reason) -> Ended:
        """Stop at a bound, keeping the evidence of any note that was sent back."""
        earlier = self._earlier_judgements()
        return Ended(reduce(revise, earlier) if earlier else None, reason)

    def _earlier_judgements(self) -> list[Judgement]:
        notes = [c for c in self.transcript.answered_calls() if c.name == prompt.WRITE_NOTE]
        judgements = [self._judge(note) for note in notes]
        return [judgement for judgement in judgements if judgement is not None]

    def _judge(self, call: ToolCall) -> Judgement | None:
        """Check a note against what the model had been shown when it wrote it, only once."""
        transcript = self.transcript.before(call)
        key = (len(transcript.steps), repr(call))
        if key not in self._judgements:
            self._judgements[key] = self._check_note(call, transcript)
        return self._judgements[key]

    def _check_note(self, call: ToolCall, transcript: Transcript) -> Judgement | None:
        try:
            draft = Draft.model_validate(call.input)
        except ValidationError:
            return None
        if self.brief.icp.criteria and "criteria" not in draft.model_fields_set:
            return None
        tool = self.fetch_page
        sources = Sources(
            Coverage(tool.navigator, tool.pages(transcript), transcript.failures()),
            cut=tool.cut_pages(transcript),
            can_show=lambda urls: tool.can_show(urls, transcript),
            quoted_before=self.quoted_before,
        )
        judgement = judge(draft, self.brief.icp, sources)
        standing = self.brief.standing
        return as_a_review(judgement, standing, sources) if standing else judgement

    def _was_just_sent(self, nudge: Nudge) -> bool:
        since = self.transcript.since_last_turn()
        return any(isinstance(step, Nudge) and step.text == nudge.text for step in since)


def _calls_tools(turn: Turn) -> bool:
    return turn.stop_reason == "tool_use" and bool(turn.calls)
