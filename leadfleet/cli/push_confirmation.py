"""Before a write in the CRM: show it and ask. After it: say how it went."""

import json
from dataclasses import dataclass

from leadfleet.app.crm.pushing import Proposal
from leadfleet.cli.confirmation import Consent
from leadfleet.cli.output import crm_output, terminal
from leadfleet.records.push_records import FAULTS


@dataclass(frozen=True)
class Gate(Consent):
    as_json: bool

    def put(self, proposal: Proposal) -> int:
        """Put it to the user. Returns the exit code."""
        plan, outcome = proposal.plan, None
        question = (
            f"Write to {terminal.count(len(plan.changes), 'company')} in {proposal.crm.label}?"
        )
        with terminal.aside(self.as_json):
            if not self.as_json or (self.apply and not self.yes):
                crm_output.print_plan(proposal)
            if not self.apply:
                terminal.say("This was a dry run. To do it, add --apply.")
            elif plan.changes and not self.is_given(question):
                terminal.say("Nothing was written.")
                return 1
            else:
                crm_output.print_outcome(proposal, outcome := proposal.apply())
        if self.as_json:
            print(json.dumps(crm_output.as_json(proposal, outcome), indent=2))
        if outcome is None:
            return 0
        return int(
            bool(outcome.stopped) or any(it.why in FAULTS for it in plan.left + outcome.left)
        )
