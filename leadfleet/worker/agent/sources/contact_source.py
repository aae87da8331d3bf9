"""Answers phone, e-mail and social fields, by code and at no cost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from leadfleet.config.field_spec import FieldSpec
from leadfleet.config.questions import Question
from leadfleet.findings.source import Answers
from leadfleet.records.codes import Failure, FoundBy
from leadfleet.records.finding import Finding
from leadfleet.records.note import FieldValue
from leadfleet.worker.agent.sources.readings import reading_of
from leadfleet.worker.agent.sources.site_reader import SiteReader
from leadfleet.worker.page.contacts.company_details import CompanyDetails, Detail
from leadfleet.worker.page.contacts.ownership import CompanySite
from leadfleet.worker.page.contacts.profiles import own_profiles


@dataclass(frozen=True)
class ContactSource:
    """Implements `AnswerSource` for the company's own contact details."""

    reader: SiteReader
    kind: FoundBy = FoundBy.CONTACT

    def answer(self, questions: Sequence[Question]) -> Answers | Failure:
        """Answer the fields from the pages that were read."""
        if not questions:
            return {}
        if isinstance(coverage := self.reader.coverage(), Failure):
            return coverage
        reading = reading_of(coverage.pages, coverage.failed, coverage.navigator.sitemap)
        site = CompanySite(self.reader.site.domain, coverage.pages.values())
        details = CompanyDetails(site)
        finders: dict[str, Callable[[], Detail | None]] = {
            "phone": details.phone,
            "email": details.email,
            "social": lambda: own_profiles(site),
        }

        answers: dict[str, Finding | Failure] = {}
        for field in questions:
            assert isinstance(field, FieldSpec)
            detail, old = finders[field.type](), self.reader.job.findings.get(field.id)
            found = detail._asdict() if detail else {}
            answer = FieldValue(id=field.id, source=self.kind, **found)
            failure = self.reader.out_of_reach(old.answer, reading) if old and not detail else None
            answers[field.id] = failure or Finding(answer, reading)
        return answers
