"""Checks the verdicts and values in the model's note against the pages that it was shown."""

from leadfleet.config.criterion import Criterion, Kind
from leadfleet.config.field_spec import FieldSpec
from leadfleet.config.icp import Icp
from leadfleet.records.codes import Reason, Verdict
from leadfleet.records.note import Evidence, FieldValue
from leadfleet.records.page import ANNOTATION, MAYBE_HIDDEN, Page
from leadfleet.records.person import Person
from leadfleet.worker.agent import prompt
from leadfleet.worker.agent.checks import quotes
from leadfleet.worker.agent.checks.coverage import Coverage, Doubt
from leadfleet.worker.agent.checks.draft import Claim, Draft
from leadfleet.worker.agent.checks.field_values import UnsupportedValue, checked_value
from leadfleet.worker.agent.checks.judgement import CheckedCriterion, CheckedField, Judgement
from leadfleet.worker.agent.checks.people import checked_people, with_people
from leadfleet.worker.agent.checks.quote_sources import Sources
from leadfleet.worker.fetch.scope import is_on
from leadfleet.worker.page.detect.obstacles import is_placeholder
from leadfleet.worker.page.search_terms import terms_of

_SUBSTANCE_CHARS = 200


def judge(draft: Draft, icp: Icp, sources: Sources) -> Judgement:
    """Check the draft's answer to every criterion and field of the ICP."""
    quoted: dict[Claim, Page] = {}
    for claim in draft.criteria:
        is_decided = claim.verdict is not Verdict.UNKNOWN
        if is_decided and claim.quote and (page := sources.page_quoted(claim)):
            quoted[claim] = page
    describes_company = _describes_a_company(sources, has_a_quote=bool(quoted))
    # If the home page's content was not read, the site may describe a company after all.
    is_empty_site = not describes_company and not sources.coverage.navigator.home.main_gap

    checked = []
    for criterion in icp.criteria:
        claims = [claim for claim in draft.criteria if claim.id == criterion.id]
        verdicts = {claim.verdict for claim in claims}
        if len(verdicts) != 1:
            problem = "give it exactly one verdict."
            result = _unknown(criterion, "The model gave no verdict.", Reason.UNVERIFIED, problem)
        elif Verdict.NOT_MET in verdicts and is_empty_site:
            result = _unknown(criterion, "The site describes no company.")
        else:
            result = _check_claim(criterion, claims[0], quoted.get(claims[0]), sources)
        if Verdict.MET in verdicts and result.evidence.verdict is not Verdict.MET:
            evidence = result.evidence.model_copy(update={"claimed_met": True})
            result = result._replace(evidence=evidence)
        checked.append(result)
    noted = [_check_field(field, draft, sources) for field in icp.fields]
    return Judgement(draft, checked, noted, describes_company)


def _describes_a_company(sources: Sources, *, has_a_quote: bool) -> bool:
    home = sources.coverage.navigator.home
    if is_placeholder(home):
        return False
    pages = sources.coverage.pages.values()
    return (
        has_a_quote
        or sum(len(line) for page in pages for line in page.lines()) >= _SUBSTANCE_CHARS
        or any(quotes.is_on_page(home, quote) for quote in sources.quoted_before)
    )


def _check_people(field: FieldSpec, draft: Draft, sources: Sources) -> CheckedField:
    """Keep those of the draft's people for a field whom the site names as its staff."""
    named = (claim for claim in draft.people if claim.id == field.id and claim.name)
    claims = [Person(**claim.model_dump(exclude={"id"})) for claim in named]
    coverage = sources.coverage
    people, problem = checked_people(claims, coverage.navigator.domain, coverage.pages.values())
    return CheckedField(with_people(FieldValue(id=field.id), people), problem)


def _check_field(field: FieldSpec, draft: Draft, sources: Sources) -> CheckedField:
    """Check the draft's value for a field, and leave it empty if it does not hold."""
    if field.type == "people":
        return _check_people(field, draft, sources)
    claim = next((c for c in draft.fields if c.id == field.id and c.value), None)
    if claim is None or (claim.value.casefold() == "unknown" and not claim.quote):
        return CheckedField(FieldValue(id=field.id))
    empty = FieldValue(id=field.id, doubt=Reason.UNVERIFIED)
    if page := sources.page_quoted(claim):
        quote = quotes.as_evidence(claim.quote)
        if "://" in claim.value:  # then a button's target is the evidence, and must stay
            quote = ANNOTATION.sub("", claim.quote)
        said = quote
        in_context = quotes.with_its_neighbours(page, quote)
    elif sighting := sources.tool_quoted(claim):
        page = sighting.page
        quote = sighting.load.text
        said = in_context = prompt.describe_tool(sighting.tool)
    else:
        return CheckedField(empty, f"{sources.why_refused(claim.quote)} Or leave it empty.")
    try:
        value = checked_value(field, claim.value, said, in_context)
    except UnsupportedValue as problem:
        return CheckedField(empty, str(problem))
    return CheckedField(FieldValue(id=field.id, value=value, quote=quote, url=page.url))


def _check_claim(
    criterion: Criterion, claim: Claim, source: Page | None, sources: Sources
) -> CheckedCriterion:
    """Check one verdict. `source` is the page on which its quote was found, if any."""
    if source is not None:
        return _check_quoted(criterion, claim, source)
    if claim.verdict is Verdict.UNKNOWN:
        return _check_unknown(criterion, claim, sources.coverage)
    if claim.verdict is Verdict.MET and (sighting := sources.tool_quoted(claim)):
        evidence = Evidence(
            id=criterion.id,
            verdict=Verdict.MET,
            why=f"It uses {sighting.tool.name}.",
            quote=sighting.load.text,
            url=sighting.page.url,
        )
        return CheckedCriterion(criterion, evidence)
    if claim.verdict is Verdict.NOT_MET and not claim.quote:
        if criterion.if_absent == "not_met":
            return _check_absence(criterion, claim, sources)
        if criterion.kind in (Kind.DISQUALIFIER, Kind.NICE):
            # For these two kinds a no and an unknown decide the same, so no turn is spent on it.
            return _unknown(criterion, claim.why)
    problem = "this verdict needs a quote. Copy a phrase exactly, or answer unknown."
    if claim.quote:
        problem = f"{sources.why_refused(claim.quote)} Or answer unknown."
    answer = "yes" if claim.verdict is Verdict.MET else "no"
    why = f"The model answered {answer}, but gave no quote that is on the site."
    return _unknown(criterion, why, Reason.UNVERIFIED, problem)


def _check_quoted(criterion: Criterion, claim: Claim, source: Page) -> CheckedCriterion:
    """Accept a verdict whose quote is on the page, unless it is a no on doubtful grounds."""
    # A choice of languages or a cookie notice can be quoted, but says nothing against a company.
    if claim.verdict is Verdict.NOT_MET and (gap := source.main_gap):
        return _unknown(criterion, f"On {source.url}, {gap} was not read.", Reason.PARTIAL)
    is_against = claim.verdict is Verdict.NOT_MET or criterion.rules_out(claim.verdict)
    if is_against and not quotes.is_on_page(source.without(MAYBE_HIDDEN), claim.quote):
        why = f"The only evidence, on {source.url}, may be hidden from visitors."
        return _unknown(criterion, why, Reason.PARTIAL)
    checked = claim.model_dump() | {"url": source.url, "quote": quotes.as_evidence(claim.quote)}
    return CheckedCriterion(criterion, Evidence(**checked))


def _check_unknown(criterion: Criterion, claim: Claim, coverage: Coverage) -> CheckedCriterion:
    """Accept an `unknown`, and flag it if what should have settled it could not be read."""
    urls = {doubt.url for doubt in coverage.about_the_topic(terms_of(criterion))}
    if not urls.isdisjoint(coverage.failed):
        return _unknown(criterion, claim.why, Reason.PARTIAL)
    # This doubt is slight, since a nice-to-have that is left open changes no segment.
    has_a_doubt_with_no_page = "" in urls
    if has_a_doubt_with_no_page or coverage.navigator.home.main_gap:
        return _unknown(criterion, claim.why, Reason.PARTIAL, slight=True)
    return _unknown(criterion, claim.why)


def _check_absence(criterion: Criterion, claim: Claim, sources: Sources) -> CheckedCriterion:
    """Count silence as a no, if the model has seen all that could have said otherwise."""
    coverage = sources.coverage
    terms = terms_of(criterion)
    navigator = coverage.navigator
    doubts = coverage.doubts(terms)
    for url in sources.cut:
        if is_on(url, navigator.domain) or terms.is_about("jobs"):
            doubts.append(Doubt(f"Part of {url} was not shown to the model.", url))
    if doubts:
        unknown = _unknown(criterion, doubts[0].why, Reason.PARTIAL)
        urls = tuple(dict.fromkeys(doubt.url for doubt in doubts))
        if all(urls) and sources.can_show(urls):
            return unknown._replace(problem=prompt.SECOND_LOOK, unseen=urls)
        return unknown

    searched = [navigator.home, *navigator.pages_about(terms, coverage.pages)]
    named = list(dict.fromkeys(page.url for page in searched))
    others = {page.url for page in coverage.pages.values()} - set(named)
    if others:
        noun = "page" if len(others) == 1 else "pages"
        named.append(f"{len(others)} other {noun}")
    why = f"{claim.why} Evidence: not found on {' or '.join(named)}".lstrip()
    evidence = Evidence(id=criterion.id, verdict=Verdict.NOT_MET, why=why, url=searched[-1].url)
    return CheckedCriterion(criterion, evidence)


def _unknown(
    criterion: Criterion,
    why: str,
    doubt: Reason | None = None,
    problem: str = "",
    *,
    slight: bool = False,
) -> CheckedCriterion:
    evidence = Evidence(
        id=criterion.id,
        verdict=Verdict.UNKNOWN,
        why=why,
        doubt=doubt,
        doubt_is_slight=slight and doubt is not None,
    )
    return CheckedCriterion(criterion, evidence, problem)
