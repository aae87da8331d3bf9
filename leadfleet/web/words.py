"""Gives the page's wording for our codes and errors, as a sales person would say them."""

from typing import assert_never

from leadfleet.app.runtime.background import DisplayState
from leadfleet.config.criterion import Kind
from leadfleet.domains.names import with_unicode_names
from leadfleet.errors import Advice, ForOperator, GiveOption, Message, Repeat, RunCommand, render
from leadfleet.records.codes import FoundBy, Reason, Segment, Skip, Status, Verdict
from leadfleet.records.crm_name import CrmName
from leadfleet.records.push_records import OmissionReason
from leadfleet.records.status import Pause

OUTCOMES: dict[str, str] = {
    Segment.FIT: "Fit",
    Segment.NOT_FIT: "Not a fit",
    Segment.UNKNOWN: "Unknown",
    Status.FAILED: "Failed",
    Status.QUEUED: "Waiting",
    Status.RUNNING: "Being read",
}
VERDICTS = {Verdict.MET: "Yes", Verdict.NOT_MET: "No", Verdict.UNKNOWN: "Not clear"}
KINDS = {
    Kind.MUST: "Must-have",
    Kind.DISQUALIFIER: "Disqualifier",
    Kind.NICE: "Nice to have",
    Kind.MEMBER: "Counts only in a group",
}
SOURCES = {
    FoundBy.COLUMN: "From your list",
    FoundBy.TECHNOLOGY: "From what the site loads",
    FoundBy.MODEL: "Read by the model",
    FoundBy.CONTACT: "Read by leadfleet, at no cost",
    FoundBy.OPENER: "Written by the model",
}
REASONS = {
    Reason.ROBOTS_DISALLOWED: "The site asks not to be read",
    Reason.PARKED: "Parked or for sale",
    Reason.NEEDS_JAVASCRIPT: "Blank without scripts",
    Reason.MOVED: "Moved to another site",
    Reason.UNVERIFIED: "A quote was not on the site",
    Reason.PARTIAL: "A page could not be read",
    Reason.STEP_CAP: "The model ran out of turns",
    Reason.NO_PROGRESS: "The model went in circles",
    Reason.STALLED: "The model gave no verdict",
    Reason.COST_CAP: "Too costly to finish",
    Reason.REFUSED: "The model declined",
    Reason.DNS: "No such domain",
    Reason.UNREACHABLE: "The site did not answer",
    Reason.TLS: "Bad security certificate",
    Reason.TIMEOUT: "The site was too slow",
    Reason.DEADLINE: "Ran out of time",
    Reason.HTTP_ERROR: "The site gave an error",
    Reason.BLOCKED: "The site blocks robots",
    Reason.ROBOTS_UNAVAILABLE: "Its robot rules gave an error",
    Reason.PRIVATE_ADDRESS: "Not a public site",
    Reason.MODEL_ERROR: "The model gave an error",
    Reason.CRASHED: "leadfleet met an error",
}
PAUSES = {
    Pause.USER: "This run is paused.",
    Pause.BUDGET: "It has paused, since one more company could cost more than is left.",
    Pause.KEY: "The API refused the key. Put it right under Settings, and resume.",
    Pause.CREDIT: "The API account has no credit left. Once it is topped up, resume.",
    Pause.MODEL: "The API does not offer this run's model. Start it again with another.",
    Pause.REFUSED: "The API refuses one company after another. Once that is mended, resume.",
    Pause.BATCH_REFUSED: "The API refused a batch, so this run cannot go on at half price.",
    Pause.BATCH_MISSING: "The API does not know a batch of this run's. Use the key that sent it.",
    Pause.API_OUTAGE: "The model has not been answering. Resume when it is back.",
    Pause.NETWORK_OUTAGE: "No site has been answering. Resume when the network is back.",
}
STANDINGS = {standing: standing.capitalize() for standing in DisplayState} | {
    DisplayState.SAMPLED: "Sample done"
}
SKIPS = {
    Skip.BLANK: "It has no website or work e-mail address",
    Skip.INVALID: "Its address is not a website",
    Skip.SHARED_PLATFORM: "Its address is on a site that many companies share",
    Skip.SUPPRESSED: "It is on your list of companies to leave out",
    Skip.FORGOTTEN: "All that was stored about it has been removed",
    Skip.NO_WEBSITE_FOUND: "No website was found for its name",
    Skip.SEVERAL_WEBSITES: "More than one website could be its own",
}
OMISSIONS = {
    OmissionReason.REFUSED: "Refused by the CRM",
    OmissionReason.MISMATCH: "Written, but the CRM holds something else",
    OmissionReason.NEEDS_REVIEW: "Held back until you have reviewed them",
    OmissionReason.CHANGED_SINCE: "Changed in the CRM since, and left alone",
    OmissionReason.NO_MATCH: "Not found in the CRM",
    OmissionReason.SEVERAL_MATCHES: "In the CRM more than once, and left alone",
    OmissionReason.CONFLICT: "Rows of one company that disagree",
    OmissionReason.KEEPS_SEGMENT: "Unknown here, so the CRM keeps its segment",
    OmissionReason.PUSHED_SINCE: "Written by a later push, and left alone",
    OmissionReason.GONE: "No longer in the CRM",
}
CRMS = {CrmName.HUBSPOT: "HubSpot", CrmName.SALESFORCE: "Salesforce"}
MODELS = {
    "claude-haiku-5-5": "is the default",
    "claude-sonnet-5-6": "costs about twenty times as much",
}
FACTS = {
    "text": "Text",
    "number": "A number",
    "choice": "One of some choices",
    "technologies": "Every tool that its site uses",
    "phone": "Its phone number, at no cost",
    "email": "Its e-mail address, at no cost",
    "social": "Its social profiles, at no cost",
    "people": "People whom its site names",
    "opener": "A first sentence, for each fit",
}

# What the page offers in place of an option or a command. Advice about any other is left out.
_FOR_OPTIONS = {
    "budget": "Give a higher budget, since that is the run's total.",
    "by_domain": "Check the settings, or choose to match on the website.",
    "column": "Choose the column that holds the websites.",
    "find_domains": "If it names the companies, choose to look their websites up.",
    "name": "Give the run another name.",
    "no_batch": "Start it without choosing half price.",
    "out": "You can download the results as CSV.",
    "sample": "Run the rest of the list first.",
    "suppress": "Check the run's list of companies to leave out.",
}
_FOR_COMMANDS = {
    "app": "On one machine, you can save it under Settings.",
    "delete": "Delete a run that you no longer need.",
    "export": "The results are safe, and you can download them.",
    "override": "To take them, choose “Take edits from a file” in the table of companies.",
    "pushes": "The list of runs links to all pushes.",
    "resume": "Resume it, and let it finish first.",
}


def for_page(message: Message) -> str:
    """Word a message with what a person can do on the page."""
    text = with_unicode_names(render(message, _word_advice))
    return text or "That cannot be done as it was asked."


def _word_advice(advice: Advice) -> str:
    match advice:
        case GiveOption():
            return advice.otherwise or _FOR_OPTIONS.get(advice.options[0], "")
        case RunCommand():
            return _FOR_COMMANDS.get(advice.command, "")
        case Repeat():
            return "Nothing that was done is lost."
        case ForOperator():
            return ""
    assert_never(advice)
