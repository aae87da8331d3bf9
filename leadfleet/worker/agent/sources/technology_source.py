"""Answers questions about the tools that a site uses, by code and at no cost."""

from collections.abc import Sequence
from dataclasses import dataclass

from leadfleet.config.criterion import Criterion
from leadfleet.config.questions import Question
from leadfleet.findings.source import Answers
from leadfleet.records.codes import Failure, FoundBy
from leadfleet.records.finding import Finding
from leadfleet.records.page import Page
from leadfleet.worker.agent.sources.readings import reading_of
from leadfleet.worker.agent.sources.site_reader import SiteReader
from leadfleet.worker.agent.sources.tools_used import ToolsUsed
from leadfleet.worker.page.search_terms import terms_of


@dataclass(frozen=True)
class TechnologySource:
    """Implements `AnswerSource` for `uses` criteria and technology fields."""

    reader: SiteReader
    kind: FoundBy = FoundBy.TECHNOLOGY

    def answer(self, questions: Sequence[Question]) -> Answers | Failure:
        """Answer the questions, and any other whose tool the pages now show after all."""
        site, findings = self.reader.site, self.reader.job.findings
        unproven = [criterion for criterion in self._unproven() if criterion not in questions]
        if not (questions or unproven):
            return {}
        if isinstance(coverage := self.reader.coverage(), Failure):
            return coverage

        pages = {**coverage.pages, **self._pages_of_earlier_findings()}
        reading = reading_of(pages, coverage.failed, coverage.navigator.sitemap)
        failures = filter(None, map(site.failure_of, reading.missed))
        tools = ToolsUsed(site.domain, pages, (failure.moved_to for failure in failures))

        answers: dict[str, Finding | Failure] = {}
        for criterion in unproven:
            if (answer := tools.answer(criterion)).quote:
                answers[criterion.id] = Finding(answer, reading)
        for question in questions:
            unread = [doubt.why for doubt in coverage.about_tools(terms_of(question))]
            answer, old = tools.answer(question, unread), findings.get(question.id)
            failure = None
            if old and not answer.quote:
                failure = self.reader.out_of_reach(old.answer, reading)
            answers[question.id] = failure or Finding(answer, reading)
        return answers

    def _unproven(self) -> list[Criterion]:
        """Return the criteria whose tools were looked for before, and not found."""
        job = self.reader.job
        known = (c for c in job.version.icp.criteria if c.uses and c.id in job.findings)
        return [criterion for criterion in known if not job.findings[criterion.id].answer.quote]

    def _pages_of_earlier_findings(self) -> dict[str, Page]:
        findings = self.reader.job.findings.values()
        sources = (page for finding in findings for page in finding.reading.pages[1:])
        urls = dict.fromkeys(source.asked or source.url for source in sources)
        return {url: page for url in urls if (page := self.reader.site.stored(url))}
