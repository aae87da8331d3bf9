"""Reads the summaries that entries keep of their findings, which is far quicker than the notes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from leadfleet.ledger.jobs.refs import unpack_verdicts
from leadfleet.ledger.runs.run import Run
from leadfleet.records.chunks import batched
from leadfleet.records.codes import Status, Verdict


class Summary(NamedTuple):
    """Holds an entry's fields as they are stored. One that it lacks is empty."""

    domain: str
    status: str
    last_error: str
    packed_verdicts: str
    score: str
    cells_hash: str
    oldest_reading: str
    members_hash: str

    @property
    def ended(self) -> bool:
        return self.status in (Status.DONE, Status.FAILED)

    @property
    def has_failed(self) -> bool:
        return self.status == Status.FAILED or bool(self.last_error)

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return unpack_verdicts(self.packed_verdicts)

    def is_fresh(self, oldest_accepted: float) -> bool:
        """Tell whether its findings are complete, the best that there are, and none too old."""
        if self.has_failed or not (self.ended and self.oldest_reading):
            return False
        return float(self.oldest_reading) >= oldest_accepted


def read_summaries(
    run: Run, domains: Iterable[str], *, with_freshness: bool = False
) -> Iterator[Summary]:
    """Yield each domain's summary. Only `with_freshness` can any of them be fresh."""
    version_id = run.version_id
    for batch in batched(domains):
        reply = run.script("summaries", version_id, int(with_freshness), " ".join(batch))
        for domain, line in zip(batch, reply.decode().split("\n"), strict=True):
            yield Summary(domain, *line.split("\t"))
