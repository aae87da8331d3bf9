"""Checks the verdicts and values in the model's note against the pages that it was shown."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BeforeValidator, ConfigDict

from leadfleet.config.criterion import Criterion, Kind
from leadfleet.config.field_spec import FieldSpec
from leadfleet.config.icp import Icp
from leadfleet.records.base import Record
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Reason, Verdict
from leadfleet.records.note import Evidence, FieldValue
from leadfleet.records.page import ANNOTATION, COMMENT, MAYBE_HIDDEN, Page
from leadfleet.records.person import Person
from leadfleet.worker.agent import prompt
from leadfleet.worker.agent.checks import quotes
from leadfleet.worker.agent.checks.coverage import Coverage, Doubt
from leadfleet.worker.agent.checks.field_values import UnsupportedValue, checked_value
from leadfleet.worker.agent.checks.people import checked_people, with_people
from leadfleet.worker.agent.navigation import page_at
from leadfleet.worker.agent.sources.tools_used import Sighting
from leadfleet.worker.fetch.scope import is_on
from leadfleet.worker.page.detect.obstacles import is_placeholder
from leadfleet.worker.page.search_terms import terms_of

Line = Annotated[str, AfterValidator(lambda text: tidy(text)[:1000])]
# Even strict tools may give an enum's value in another case.
_ANY_CASE = BeforeValidator(
    lambda value: value.strip().lower() if isinstance(value, str) else value
)
_SUBSTANCE_CHARS = 200


class Claim(Record):
    """Holds the model's unchecked verdict on one criterion."""

    id: Annotated[str, _ANY_CASE]
    verdict: Annotated[Verdict, _ANY_CASE]
    why: Line = ""
    quote: Line = ""
    url: Line = ""


class FieldClaim(Record):
    """Holds the model's unchecked value for one field."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Annotated[str, _ANY_CASE]
    value: Line = ""
    quote: Line = ""
    url: Line = ""


class PersonClaim(Record):
    """Holds one of the people whom the model names for a field, unchecked."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Annotated[str, _ANY_CASE]
    name: Line = ""
    title: Line = ""
    email: Line = ""
    phone: Line = ""


class Draft(Record):
    """Holds the model's unchecked note, which is the input of write_note."""

    company: Line = ""
    criteria: tuple[Claim, ...] = ()
    fields: tuple[FieldClaim, ...] = ()
    people: tuple[PersonClaim, ...] = ()
    summary: Line = ""
    next_action: Line = ""
    dated: tuple[Annotated[str, _ANY_CASE], ...] = ()  # the ids of answers that time may change


class CheckedCriterion(NamedTuple):
    """Holds the verdict that code accepts for a criterion. It is `unknown` if the claim failed."""

    criterion: Criterion
    evidence: Evidence
    problem: str = ""  # what the model could still put right
    unseen: tuple[str, ...] = ()  # the pages that it must be shown before its no can count
    is_kept: bool = False  # in a review: the standing answer is left as it is


class CheckedField(NamedTuple):
    """Holds the value that code accepts for a field, and what the model could still correct."""

    field: FieldValue
    problem: str = ""
    unseen: tuple[str, ...] = ()
    is_kept: bool = False


@dataclass(frozen=True)
class Sources:
    """Holds the pages and tools that a quote may come from, and what is still unread."""

    coverage: Coverage
    cut: Collection[str]  # the URLs of the pages that the model has not seen whole
    can_show: Callable[[Collection[str]], bool]  # whether the limits leave room for these pages
    quoted_before: Collection[str] = ()  # in earlier answers about this company

    def page_quoted(self, claim: Claim | FieldClaim) -> Page | None:
        """Return the page that has the quote, other than in a visitor's comment."""
        named = page_at(claim.url, self.coverage.pages)
        pages = sorted(self.coverage.pages.values(), key=lambda page: page is not named)
        return next((p for p in pages if quotes.is_on_page(p.without(COMMENT), claim.quote)), None)

    def tool_quoted(self, claim: Claim | FieldClaim) -> Sighting | None:
        """Return the tool that the quote names, as the model was told of it."""
        quote = claim.quote.casefold()
        for sighting in self.coverage.tools:
            is_its_name = quote == sighting.tool.name.casefold()
            if is_its_name or prompt.describe_tool(sighting.tool).casefold() in quote:
                return sighting
        return None

    def why_refused(self, quote: str) -> str:
        """Return the message that tells the model why its quote was not accepted."""
        pages = self.coverage.pages.values()
        if any(quotes.is_on_page(page, quote) for page in pages):
            return "that quote is from a visitor's comment. Quote the company's own words."
        return quotes.why_refused(pages, quote)


@dataclass(frozen=True)
class Judgement:
    """Holds a note, with the result of checking each of its criteria and fields."""

    draft: Draft
    checked: list[CheckedCriterion]
    noted: list[CheckedField]
    describes_company: bool

    @property
    def problems(self) -> list[str]:
        """Return a line for each thing that the model could still correct."""
        criteria = [f"{c.criterion.id}: {c.problem}" for c in self.checked if c.problem]
        return criteria + [f"{n.field.id}: {n.problem}" for n in self.noted if n.problem]

    @property
    def has_bad_quotes(self) -> bool:
        """Tell whether any of its problems is the model's own fault."""
        return any(one.problem and not one.unseen for one in self._results)

    @property
    def unseen(self) -> list[str]:
        """Return the pages that the model must be shown before its noes can count."""
        return list(dict.fromkeys(url for one in self._results for url in one.unseen))

    @property
    def kept(self) -> set[str]:
        """Return the ids of the standing answers that a review leaves as they are."""
        criteria = {one.criterion.id for one in self.checked if one.is_kept}
        return criteria | {one.field.id for one in self.noted if one.is_kept}

    @property
    def _results(self) -> list[CheckedCriterion | CheckedField]:
        return [*self.checked, *self.noted]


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


def revise(first: Judgement, second: Judgement) -> Judgement:
    """Combine a note with the one that was sent after it."""
    checked = []
    for before, after in zip(first.checked, second.checked, strict=True):
        checked.append(before if _earlier_verdict_stands(before, after) else after)
    # A review that is sent again may leave out the changes that were accepted the first time.
    noted = [
        earlier if later.is_kept and earlier.field.quote else later
        for earlier, later in zip(first.noted, second.noted, strict=True)
    ]
    return replace(second, checked=checked, noted=noted)


def _earlier_verdict_stands(before: CheckedCriterion, after: CheckedCriterion) -> bool:
    """Tell whether an earlier verdict outlasts a later one that decides nothing."""
    if after.evidence.verdict is not Verdict.UNKNOWN:
        return False
    if before.evidence.quote and (after.is_kept or after.evidence.doubt is Reason.UNVERIFIED):
        return True  # it was left out or misquoted the second time, and not withdrawn
    was_claimed = before.evidence.claimed_met or before.evidence.verdict is Verdict.MET
    return was_claimed and before.criterion.kind is Kind.DISQUALIFIER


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
