"""Brings a run's own output file up to date, with no more work than its changes call for."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from importlib import metadata
from pathlib import Path

from leadfleet.config.questions import short_hash
from leadfleet.findings.freshness import members_hash
from leadfleet.ledger.jobs.summaries import read_summaries
from leadfleet.ledger.runs.output_hashes import OutputHashes, OutputSources
from leadfleet.ledger.runs.revision import revision_of
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Sample
from leadfleet.records.base import now
from leadfleet.records.export_columns import Result
from leadfleet.records.note import LATELY
from leadfleet.records.website import is_row_key
from leadfleet.results.export import sheet_of, usual_results
from leadfleet.results.output import file_hash, save_with
from leadfleet.results.output_lines import OutputLines
from leadfleet.results.selection import Selection
from leadfleet.results.writers import write_csv_lines, writer_for


def write_output(run: Run, sample: Sample | None, path: Path) -> Path | None:
    """Write the whole list or the sample, and return where another file was moved to, if any.

    A file that would be the same is left as it is. If only the weights or the tiers have changed,
    a CSV file gets its new scores without a note being read.
    """
    run = run.at()
    outputs = OutputHashes(run, run.options())
    # They are read before the results, so that a change during the writing is never missed.
    sources = _sources_of(run, sample)
    last = outputs.sources(path)
    if last and not _has_the_same_results(last, sources, path):
        last = None
    if last and last.scoring == sources.scoring:
        os.utime(path)  # for a script that goes by the file's date
        return None

    if last and (rescored := _rescored_lines(run, path)):
        saved = save_with(run, lambda draft: write_csv_lines(draft, rescored), path)
        holds_until = last.holds_until
    else:
        ends: list[datetime] = []
        sheet = sheet_of(run, _noting_signals(usual_results(run, sample), ends))
        saved = save_with(run, lambda draft: writer_for(path)(draft, sheet), path)
        holds_until = min(ends, default=None)
    made = sources.model_copy(update={"holds_until": holds_until, "file_hash": saved.file_hash})
    outputs.remember_sources(path, made)
    return saved.moved_aside


def filtered_output(run: Run, wanted: Selection) -> list[bytes] | None:
    """Return the lines of a filtered CSV export, if the run's output is current and has them."""
    options = run.options()
    path = options.out
    asks_for_more = wanted != Selection(wanted.segments, wanted.min_score)
    if asks_for_more or not wanted.is_a_filter:
        return None
    if path is None or path.suffix.lower() != ".csv":
        return None
    last, sources = OutputHashes(run, options).sources(path), _sources_of(run, None)
    with suppress(OSError):  # the notes will do
        if last and last.scoring == sources.scoring and _has_the_same_results(last, sources, path):
            return OutputLines(path, run.version().icp).filtered(wanted)
    return None


def _sources_of(run: Run, sample: Sample | None) -> OutputSources:
    icp = run.version().icp
    results = (
        revision_of(run),
        (run.name, run.version_id, run.options().usual_column, members_hash(icp)),
        (run.status().state, run.is_sampled(), sample and sample.size),
        (metadata.version("leadfleet"), [column.name for column in icp.columns()]),
    )
    return OutputSources(results=short_hash(repr(results)), scoring=icp.digest)


def _has_the_same_results(last: OutputSources, sources: OutputSources, path: Path) -> bool:
    """Tell whether the file is as it was written, and would be the same but for its scores."""
    if last.results != sources.results or (last.holds_until and last.holds_until <= now()):
        return False
    return last.file_hash == file_hash(path)


def _noting_signals(results: Iterable[Result], ends: list[datetime]) -> Iterator[Result]:
    """Yield the results, and add to `ends` the time at which each signal is no longer recent."""
    for result in results:
        if result.entry and result.entry.note:
            ends += (change.at + LATELY for change in result.entry.note.signals.values())
        yield result


def _rescored_lines(run: Run, path: Path) -> Iterator[bytes] | None:
    """Return the file's lines with new scores and tiers, or None if it cannot be done that way."""
    if path.suffix.lower() != ".csv" or run.is_sampled():
        return None
    icp = run.version().icp
    score = cache(icp.score)
    judged = (summary for summary in read_summaries(run, run.domains()) if summary.packed_verdicts)
    scores = {summary.domain: score(summary.verdicts) for summary in judged}
    if any(map(is_row_key, scores)):  # the file has no domain for such a row
        return None

    return OutputLines(path, icp).rescored(scores)
