"""What a company's history gives as the causes of a change."""

from leadfleet.config.icp_file import parse_icp
from leadfleet.config.settings import Settings
from leadfleet.config.version import freeze
from leadfleet.findings.derive_note import make_note
from leadfleet.findings.history import IcpHistory, extended, milestone_after
from leadfleet.records.finding import Finding, NoteInputs
from leadfleet.records.note import Evidence, Reading
from tests.findings.steps import TODAY


def judged(**verdicts):
    """Return an ICP with a must-have for each name, and a note with those verdicts."""
    criteria = (f'[[criteria]]\nid = "{name}"\nquestion = "Is it {name}?"' for name in verdicts)
    icp = parse_icp("\n".join(['name = "Bakeries"', *criteria]))
    reading = Reading(at=TODAY, read_at=TODAY)
    findings = {
        name: Finding(Evidence(id=name, verdict=verdict), reading)
        for name, verdict in verdicts.items()
    }
    version = freeze(icp, Settings(), None)
    return icp, make_note("bakery.example", version, "icp", NoteInputs(findings))


def causes(segment_before, note_before, **verdicts):
    icp, note = judged(**verdicts)
    history = (milestone_after((), TODAY, segment_before, ()),)
    return extended(icp, history, IcpHistory(), note, note_before)[-1].causes


def test_with_no_earlier_verdicts_only_a_deciding_criterion_is_a_cause():
    assert causes("fit", None, local="met", open="not_met") == ("open: not_met (model)",)


def test_a_criterion_that_was_removed_is_a_cause():
    _, before = judged(local="met", open="not_met")

    assert causes("not_fit", before, local="met") == ("open: removed",)
