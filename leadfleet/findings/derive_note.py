"""Derives a company's note from its findings: its segment, its doubts and what is said of it."""

from collections.abc import Sequence
from datetime import datetime

from leadfleet.config.criterion import Criterion, Kind
from leadfleet.config.icp import Icp
from leadfleet.config.version import Version
from leadfleet.findings.group_evidence import with_groups
from leadfleet.findings.open_questions import needless_members, ruling_out
from leadfleet.findings.opener_quotes import rests_on_a_quote
from leadfleet.records.codes import NEEDS_REVIEW, USUAL_ADVICE, FoundBy, Reason, Segment, Verdict
from leadfleet.records.finding import Advice, Finding, Findings, NoteInputs, Visit, Writeup
from leadfleet.records.note import Answer, Evidence, FieldValue, Note, Reading
from leadfleet.records.recheck import LONG_AGO

WHY_NO_ANSWER = {
    Reason.STEP_CAP: "The model used all its turns without writing a note.",
    Reason.NO_PROGRESS: "The model kept repeating the same tool call.",
    Reason.STALLED: "The model stopped calling tools.",
    Reason.COST_CAP: "Another model turn could have passed the spend limit for one domain.",
    Reason.REFUSED: "The model declined to judge this site.",
}
_DOUBTS = (*WHY_NO_ANSWER, Reason.UNVERIFIED, Reason.PARTIAL)  # the gravest first
_ADVICE: dict[Reason | None, str] = {
    Reason.PARKED: "Find the company's current website, or drop the lead.",
    Reason.MOVED: "Check the new address, and have it judged if it is the same company.",
}
_NO_WRITEUP = Writeup()

Judged = Sequence[tuple[Criterion, Evidence]]


def make_note(domain: str, version: Version, icp_id: str, inputs: NoteInputs) -> Note:
    """Derive the note. The same inputs always give the same note."""
    icp = version.icp
    ruled_out_by = [criterion.id for criterion in ruling_out(icp, inputs.findings)]
    unreadable = None if ruled_out_by else inputs.unreadable
    error = unreadable.error if unreadable else None

    answers, readings = _answers(icp, inputs.findings)
    evidence = _evidence(icp, answers, ruled_out_by, inputs)
    fields = [answers.get(f.id) or FieldValue(id=f.id, source=f.source) for f in icp.fields]
    judged = list(zip(icp.criteria, evidence, strict=True))
    segment = Segment.UNKNOWN if error else segment_of(judged)
    reason = error.reason if error else None
    if not (error or ruled_out_by):
        reason = _gravest_doubt(judged, segment)

    writeups = writeups_of(inputs.findings)
    if inputs.described_by and inputs.described_by.writeup:
        writeups.append(inputs.described_by.writeup)
    writeup = combined_writeup(writeups, version, icp_id, segment)
    summary = error.detail if error else writeup.summary
    summary = summary or _summary_by_code(writeup, reason, evidence, ruled_out_by)

    return Note(
        company=writeup.company,
        domain=domain,
        segment=segment,
        evidence=tuple(evidence),
        fields=tuple(fields),
        next_action=_next_action(writeup.advice, segment, reason),
        summary=summary,
        reason=reason,
        needs_review=reason in NEEDS_REVIEW,
        moved_to=error.moved_to if error else "",
        pages_fetched=len({page.url for reading in readings for page in reading.pages}),
        input_tokens=writeup.input_tokens,
        output_tokens=writeup.output_tokens,
        cost_usd=writeup.cost_usd,
        model=writeup.model,
        prompt_version=writeup.prompt_version,
        icp_version=icp.version,
        readings=tuple(readings),
        checked_at=_checked_at(readings, unreadable),
        history=inputs.history,
    )


def _summary_by_code(
    writeup: Writeup, reason: Reason | None, evidence: list[Evidence], ruled_out_by: list[str]
) -> str:
    """Say why there is no summary by the model: it gave none, or was never asked."""
    if reason in WHY_NO_ANSWER:
        return WHY_NO_ANSWER[reason]
    if writeup.model:
        return ""
    return " ".join(item.why for item in evidence if item.id in ruled_out_by)


def segment_of(judged: Judged) -> Segment:
    """Return the segment that the criteria's verdicts add up to."""
    if any(criterion.rules_out(evidence.verdict) for criterion, evidence in judged):
        return Segment.NOT_FIT
    musts_are_met = all(e.verdict is Verdict.MET for c, e in judged if c.kind is Kind.MUST)
    may_be_barred = any(c.kind is Kind.DISQUALIFIER for c, e in judged if e.claimed_met)
    return Segment.FIT if musts_are_met and not may_be_barred else Segment.UNKNOWN


def ruling_evidence(icp: Icp, note: Note | None) -> list[tuple[Criterion, Evidence]]:
    """Return each criterion that rules a company out, with its evidence."""
    if note is None or not note.verdicts:
        return []
    judged = zip(icp.criteria, note.evidence, strict=True)
    return [(criterion, item) for criterion, item in judged if criterion.rules_out(item.verdict)]


def blocking_criteria(icp: Icp, note: Note) -> list[Criterion]:
    """Return the criteria that keep a company from being a fit."""
    judged = list(zip(icp.criteria, (item.verdict for item in note.evidence), strict=True))
    if note.segment is Segment.NOT_FIT:
        return [criterion for criterion, verdict in judged if criterion.rules_out(verdict)]
    if note.segment is Segment.FIT or not note.verdicts:
        return []
    doubted = [criterion for criterion, verdict in judged if verdict is Verdict.UNKNOWN]
    musts = [criterion for criterion in doubted if criterion.kind is Kind.MUST]
    return musts or [criterion for criterion in doubted if criterion.kind is Kind.DISQUALIFIER]


def writeups_of(findings: Findings) -> list[Writeup]:
    """Return the write-ups that came with the model's answers, the latest first."""
    visits = {
        finding.visit.id: finding.visit
        for finding in findings.values()
        if finding.visit and finding.answer.source is FoundBy.MODEL
    }
    latest_first = sorted(visits.values(), key=lambda visit: visit.at, reverse=True)
    return [visit.writeup for visit in latest_first if visit.writeup]


def combined_writeup(
    writeups: Sequence[Writeup], version: Version, icp_id: str, segment: Segment
) -> Writeup:
    """Return the latest write-up, with the summary and the advice of an earlier one if need be."""
    if not writeups:
        return _NO_WRITEUP
    described = next((writeup for writeup in writeups if writeup.summary), _NO_WRITEUP)
    advice = [w.advice for w in writeups if w.advice and _is_for(w.advice, version, icp_id)]
    best = min(advice, key=lambda one: one.segment is not segment, default=None)
    if described is writeups[0] and best is described.advice:
        return described
    parts = {"company": described.company, "summary": described.summary, "advice": best}
    return writeups[0].model_copy(update=parts)


def _is_for(advice: Advice, version: Version, icp_id: str) -> bool:
    """Tell whether advice was written for this ICP, or for some of its questions and no others."""
    if advice.icp_id == icp_id:
        return True
    wordings = {question.wording for question in version.question_keys.values()}
    return wordings.issuperset(advice.wordings)


def _next_action(advice: Advice | None, segment: Segment, reason: Reason | None) -> str:
    if advice and advice.segment is segment:
        return advice.text
    return _ADVICE.get(reason, USUAL_ADVICE[segment])


def _answers(icp: Icp, findings: Findings) -> tuple[dict[str, Answer], list[Reading]]:
    """Return the answers under this ICP's ids, and the readings that they point to."""
    answers = {}
    readings: list[Reading] = []
    places: dict[int, int] = {}  # by a reading's identity, since comparing two is slow
    opener_ids = {field.id for field in icp.openers}
    for question in icp.questions:
        name = question.id
        if (finding := findings.get(name)) is None:
            continue
        if name in opener_ids and not _is_shown(finding, icp, findings):
            continue
        reading = finding.reading
        if id(reading) not in places:
            places[id(reading)] = _place_among(readings, reading)
        answers[name] = _placed(finding.answer, name, places[id(reading)])
    return answers, readings


def _place_among(readings: list[Reading], reading: Reading) -> int:
    """Return the place of an equal reading, or else add this one and return its place."""
    for place, other in enumerate(readings):
        if other.at == reading.at and other == reading:  # the time is the quicker test
            return place
    readings.append(reading)
    return len(readings) - 1


def _is_shown(opener: Finding, icp: Icp, findings: Findings) -> bool:
    """Tell whether an opener was written, and its quote has not gone since."""
    return opener.answer.says_something and rests_on_a_quote(opener, icp, findings)


def _placed(answer: Answer, name: str, reading: int) -> Answer:
    """Return the answer with its question's id, and its reading's place in the note."""
    if answer.id == name and answer.reading == reading:
        return answer
    return answer.model_copy(update={"id": name, "reading": reading})


def _evidence(
    icp: Icp, answers: dict[str, Answer], ruled_out_by: list[str], inputs: NoteInputs
) -> list[Evidence]:
    """Return the evidence for each criterion, whether or not it was asked."""
    needless = needless_members(icp, inputs.findings)
    evidence = []
    for criterion in icp.criteria:
        answer = answers.get(criterion.id)
        if not isinstance(answer, Evidence):
            answer = _unasked(criterion, ruled_out_by, needless, inputs.has_failed)
        evidence.append(answer)
    return with_groups(icp, evidence) if icp.groups.in_order else evidence


def _unasked(
    criterion: Criterion, ruled_out_by: list[str], needless: set[str], has_failed: bool
) -> Evidence:
    """Return an `unknown` that says why the criterion was not asked."""
    source = criterion.on_site or criterion.source
    unasked = Evidence(id=criterion.id, verdict=Verdict.UNKNOWN, source=source)
    if ruled_out_by:
        why = f"Not asked, since {ruled_out_by[0]} rules the company out."
        return unasked.model_copy(update={"why": why})
    if criterion.id in needless:
        return unasked.model_copy(update={"why": "Not asked, since its group is met."})
    if has_failed:
        why = "Not asked, since the last attempt failed."
        doubt = {"doubt": Reason.PARTIAL, "doubt_is_slight": True}
        return unasked.model_copy(update={"why": why, **doubt})
    return unasked


def _gravest_doubt(judged: Judged, segment: Segment) -> Reason | None:
    def matters(criterion: Criterion, evidence: Evidence) -> bool:
        if criterion.kind is Kind.MEMBER:
            return False  # its group has the doubt too, unless another member settles it
        if evidence.source is FoundBy.TECHNOLOGY and segment is Segment.NOT_FIT:
            return False  # half of all sites have a tag manager, and this one is decided anyway
        return not (evidence.doubt_is_slight and criterion.kind is Kind.NICE)

    doubts = {e.doubt for c, e in judged if e.doubt and matters(c, e)}
    return next((doubt for doubt in _DOUBTS if doubt in doubts), None)


def _checked_at(readings: Sequence[Reading], unreadable: Visit | None) -> datetime:
    """Return when the oldest evidence was read. A cell counts only if nothing else does."""
    if of_the_site := [reading.read_at for reading in readings if reading.pages]:
        return min(of_the_site)
    if unreadable:
        return unreadable.at
    return min((reading.read_at for reading in readings), default=LONG_AGO)
