"""Our codes, as a sales person would say them."""

import re

from leadfleet.app.background import Standing
from leadfleet.config.questions import Kind
from leadfleet.records.outcome import FoundBy, Reason, Segment, Skip, Status, Verdict
from leadfleet.records.push import OmissionReason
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
KINDS = {Kind.MUST: "Must-have", Kind.DISQUALIFIER: "Disqualifier", Kind.NICE: "Nice to have"}
SOURCES = {
    FoundBy.COLUMN: "From your list",
    FoundBy.TECHNOLOGY: "From what the site loads",
    FoundBy.MODEL: "Read by the model",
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
    Pause.USER: "Someone paused this run.",
    Pause.BUDGET: "It has paused, since one more company could cost more than is left.",
    Pause.KEY: "The API refused the key. Once it is put right, resume.",
    Pause.CREDIT: "The API account has no credit left. Once it is topped up, resume.",
    Pause.MODEL: "The API does not offer this run's model. Start it again with another.",
    Pause.REFUSED: "The API refuses one company after another. Once that is mended, resume.",
    Pause.BATCH_REFUSED: "The API refused a batch, so this run cannot go on at half price.",
    Pause.BATCH_MISSING: "The API does not know a batch of this run's. Use the key that sent it.",
    Pause.API_OUTAGE: "The model has not been answering. Resume when it is back.",
    Pause.NETWORK_OUTAGE: "No site has been answering. Resume when the network is back.",
}
STANDINGS = {standing: standing.capitalize() for standing in Standing} | {
    Standing.SAMPLED: "Sample done"
}
SKIPS = {
    Skip.BLANK: "It has no website or work e-mail address",
    Skip.INVALID: "Its address is not a website",
    Skip.SHARED_PLATFORM: "Its address is on a site that many companies share",
    Skip.SUPPRESSED: "It is on your list of companies to leave out",
    Skip.FORGOTTEN: "All that was stored about it has been removed",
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
FACTS = {
    "text": "Text",
    "number": "A number",
    "choice": "One of some choices",
    "technologies": "Every tool that its site uses",
}

_FOR_A_TERMINAL = re.compile(r"`leadfleet |\.env\b|[Tt]he same command|Check the path|`id_column`")
_OPTIONS = {
    "`budget`": "the budget",
    "`name`": "another name",
    "`out`": "a download",
    "`column`": "the column",
    "`by_domain`": "the website",
}


def plain(message: str) -> str:
    """One of our messages, less its advice for someone at a terminal."""
    parts = re.split(r"(?<=[.;]) (?=[A-Za-z`])", message)
    kept = " ".join(part for part in parts if not _FOR_A_TERMINAL.search(part)) or message
    kept = re.sub(r"`\w+`", lambda option: _OPTIONS.get(option[0], option[0]), kept)
    return re.sub(r";$", ".", kept.replace("`", ""))
