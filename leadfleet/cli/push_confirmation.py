"""Shows a proposed push or undo, asks for confirmation, applies it and reports the outcome."""

import json
from dataclasses import dataclass

from leadfleet.app.crm.pushing import Proposal
from leadfleet.cli.confirmation import Consent
from leadfleet.cli.faults import for_terminal
from leadfleet.cli.output import crm_output, terminal
from leadfleet.records.push_records import FAULTS


@dataclass(frozen=True)
class PushConfirmation(Consent):
    """Takes the user through a CRM write, as --apply, --yes and --json direct."""

    as_json: bool

    def confirm_and_apply(self, proposal: Proposal) -> int:
        """Show the proposal, and apply it if the user agrees. Return the exit code."""
        plan = proposal.plan
        companies = terminal.count(len(plan.changes), "company")
        question = f"Write to {companies} in {proposal.crm.label}?"
        will_ask = self.apply and not self.yes
        outcome = None
        with terminal.messages_to_stderr(self.as_json):
            if will_ask or not self.as_json:
                crm_output.print_plan(proposal)
            if not self.apply:
                terminal.say("This was a dry run. To do it, add --apply.")
            elif plan.changes and not self.user_agrees(question):
                terminal.say("Nothing was written.")
                return 1
            else:
                outcome = proposal.apply()
                crm_output.print_outcome(proposal, outcome)
        if self.as_json:
            print(json.dumps(proposal.as_json(outcome, for_terminal), indent=2))
        if outcome is None:
            return 0
        has_failures = any(omission.why in FAULTS for omission in plan.left + outcome.left)
        return 1 if outcome.stopped or has_failures else 0
