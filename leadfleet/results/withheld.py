"""Leaves out of a result what is stored, but is not to reach a sales person."""

from dataclasses import replace

from leadfleet.records.codes import FoundBy, Segment
from leadfleet.records.entry import Entry
from leadfleet.results.opt_outs import OptOuts


def as_handed_on(entry: Entry, opt_outs: OptOuts) -> Entry:
    """Return the entry without those who have opted out, and with an opener only for a fit."""
    if entry.note is None:
        return entry
    fields = list(entry.note.fields)
    if any(field.people or field.source is FoundBy.CONTACT for field in fields):
        fields = opt_outs.at(entry).removed_from(fields)
    if entry.final_segment is not Segment.FIT:
        fields = [one.emptied() if one.source is FoundBy.OPENER else one for one in fields]
    if tuple(fields) == entry.note.fields:
        return entry
    return replace(entry, note=entry.note.model_copy(update={"fields": tuple(fields)}))
