"""Lists the quotes that an opener may rest on, and tells whether one still does."""

from leadfleet.config.criterion import Kind
from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.records.codes import FoundBy, Verdict
from leadfleet.records.finding import Finding, Findings
from leadfleet.records.note import Answer, Evidence


def quotes_for_an_opener(icp: Icp, findings: Findings) -> list[tuple[Question, Answer]]:
    """Return the answers whose quotes speak for the company, the nice-to-haves' first."""
    answered = ((q, findings[q.id].answer) for q in icp.quoted_by_openers if q.id in findings)
    usable = [(question, answer) for question, answer in answered if _is_usable(answer)]
    nice = icp.groups.deciding(Kind.NICE)
    return sorted(usable, key=lambda pair: pair[0].id not in nice)


def rests_on_a_quote(opener: Finding, icp: Icp, findings: Findings) -> bool:
    """Tell whether the opener's quote is still the evidence of one of the findings."""
    quotes = (answer.quote for _, answer in quotes_for_an_opener(icp, findings))
    return opener.answer.quote in quotes


def _is_usable(answer: Answer) -> bool:
    # An answer that stands only because the site no longer settles it has lost its quote.
    is_current = answer.source is FoundBy.MODEL and not answer.unanswered_text_hash
    is_in_words = bool(answer.quote) and "://" not in answer.quote
    is_favourable = not isinstance(answer, Evidence) or answer.verdict is Verdict.MET
    return is_current and is_in_words and is_favourable
