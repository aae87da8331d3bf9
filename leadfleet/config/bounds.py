"""Defines the limits on the work that is done for one domain."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from leadfleet.records.base import Record

MAX_PAGES = 15
SURVEY_CHARS = 36_000


class Bounds(Record):
    """Holds the limits that can change a verdict, so that changing one makes a new version."""

    max_steps: int = Field(8, ge=1, le=50, description="Model turns per domain.")
    max_pages: int | None = Field(
        None,
        ge=1,
        le=50,
        description=f"Distinct pages per domain. Unset: {MAX_PAGES}, of which about 12 are read.",
    )
    max_repeats: int = Field(
        3, ge=2, le=50, description="The same tool call this many times ends as `no_progress`."
    )
    max_reminders: int = Field(
        1, ge=0, le=50, description="Reminders after a turn with no tool call; then `stalled`."
    )
    page_chars: int | None = Field(
        None,
        ge=1000,
        le=50_000,
        description="Characters shown of one page at a time. Unset: as many as there is room for.",
    )
    survey_chars: int | None = Field(
        None,
        ge=1000,
        le=150_000,
        description="Characters shown of the first pages together. Later turns may add three times "
        f"as many. Unset: {SURVEY_CHARS:,}.",
    )
    max_output_tokens: int | None = Field(
        None,
        ge=256,
        le=64_000,
        description="Tokens per model turn, thinking included. Unset: 4,096, and 150 more for each "
        "criterion or field after the third; three times that after a turn was cut off.",
    )
    effort: Literal["low", "medium", "high", "xhigh", "max"] | None = Field(
        None,
        description="How hard the model thinks: `low`, `medium`, `high`, `xhigh` or `max`. Unset: "
        "the API's default.",
    )
    max_domain_usd: Decimal | None = Field(
        None, gt=0, description="Spend per domain. Unset: from the price and the limits above."
    )


def usual_output_tokens(questions: int) -> int:
    """Return the default limit on a model turn's tokens, which grows with the ICP."""
    return 4096 + 150 * max(questions - 3, 0)


class Timing(Record):
    """Holds the timeouts and retries. Changing one keeps the notes already made."""

    request_timeout_s: float = Field(10, gt=0, le=600, description="One site request, in all.")
    max_page_bytes: int = Field(5_000_000, ge=1000, description="Bytes read of a page, unpacked.")
    max_redirects: int = Field(5, ge=0, le=20, description="Redirects followed for one page.")
    host_gap_s: float = Field(0.5, ge=0, le=600, description="Rest between requests to a host.")
    deadline_s: float = Field(
        300, gt=0, le=3600, description="Time for reading a site, in one attempt."
    )
    call_timeout_s: float = Field(600, gt=0, le=3600, description="One model call, in all.")
    batch_wait_s: float = Field(
        60, ge=0, le=3600, description="How long a request may wait for others to fill its batch."
    )
    max_attempts: int = Field(3, ge=1, le=20, description="Attempts when a fault may pass.")
    retry_delay_s: float = Field(
        15, ge=0, le=3600, description="Wait before the second attempt; it doubles after that."
    )
    outage_s: float = Field(
        900, gt=0, le=86_400, description="An API or network outage this long pauses the run."
    )
