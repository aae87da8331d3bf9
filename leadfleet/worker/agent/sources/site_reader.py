"""Reads a site once in an attempt, for all the sources of answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from leadfleet.config.field_spec import FieldSpec
from leadfleet.config.questions import Question
from leadfleet.records.codes import Failure, FoundBy, Reason
from leadfleet.records.note import Answer, Reading
from leadfleet.records.page import Page
from leadfleet.worker.agent.checks.coverage import Coverage
from leadfleet.worker.agent.navigation import Navigator
from leadfleet.worker.agent.sources.assignment import Assignment
from leadfleet.worker.agent.sources.tools_used import ToolsUsed
from leadfleet.worker.agent.survey import Survey
from leadfleet.worker.page.search_terms import terms_of
from leadfleet.worker.ports import Site


@dataclass
class SiteReader:
    """Reads the site's pages when the first source asks for them, and keeps them for the rest."""

    job: Assignment
    site: Site
    home: Page
    last_attempt: bool
    navigator: Navigator = field(init=False)
    model_has_read: Coverage | None = field(init=False, default=None)  # set once it has answered
    _survey: Survey | Failure | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.navigator = Navigator(self.site.domain, self.home, self.site.stored_sitemap())

    def survey(self) -> Survey | Failure:
        """Return the main pages and those that the open questions point to."""
        if self._survey is None:
            self._survey = self._read(self._questions_to_read_for())
            self.site.free_memory()
        return self._survey

    def coverage(self) -> Coverage | Failure:
        """Return all the pages that have been read, by code or by the model."""
        if self.model_has_read:
            return self.model_has_read
        if isinstance(survey := self.survey(), Failure):
            return survey
        failed = {url: failure.is_gone for url, failure in survey.failures.items()}
        return Coverage(self.navigator, survey.pages, failed)

    def out_of_reach(self, old: Answer, reading: Reading) -> Failure | None:
        """Return why the page that an answer came from was not read, if it may come back."""
        failure = self.site.failure_of(old.url)
        if not old.quote or old.url not in reading.missed or (failure and failure.is_gone):
            return None
        return failure or Failure(reason=Reason.PARTIAL, detail=f"{old.url} could not be read.")

    def _questions_to_read_for(self) -> Sequence[Question]:
        """Return the open questions or, if the site is to be compared with its past, all."""
        job = self.job
        if any(job.renewable(q) for q in job.open if q.on_site is FoundBy.MODEL):
            return [q for q in job.version.icp.questions if q.on_site not in (None, FoundBy.OPENER)]
        return job.open

    def _read(self, questions: Sequence[Question]) -> Survey | Failure:
        unsettled = [question for question in questions if not self._is_shown_at_home(question)]
        unsettled.sort(key=lambda question: question.on_site is not FoundBy.MODEL)
        page_limit = self.job.version.max_pages if unsettled else 1
        survey = Survey(self.site, self.navigator, list(map(terms_of, unsettled)), page_limit)

        findings = self.job.findings
        old = (findings[question.id].answer for question in questions if question.id in findings)
        quoted_pages = [url for answer in old for url in answer.quoted_urls]
        return survey.run(quoted_pages, last_attempt=self.last_attempt) or survey

    def _is_shown_at_home(self, question: Question) -> bool:
        """Tell whether the question is about a tool that the home page alone proves."""
        if isinstance(question, FieldSpec) or not question.uses:
            return False
        on_home = ToolsUsed(self.site.domain, {self.home.url: self.home})
        return bool(on_home.answer(question).quote)
