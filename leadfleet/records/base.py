"""Defines the base class of stored records, and the clock that dates them."""

from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Serves as the immutable base of everything that is stored as JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True)


def now() -> datetime:
    """Return the time in UTC to the millisecond, which is the precision of Redis's clock here."""
    moment = datetime.now(UTC)
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)
