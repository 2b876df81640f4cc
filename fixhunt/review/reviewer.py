"""Adds grades and upstream matches to findings, and changes nothing else about them."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from fixhunt.domain.finding import Finding, Grade
from fixhunt.domain.result import ScanResult, Tool
from fixhunt.domain.spend import Role
from fixhunt.github.search import IssueSearch
from fixhunt.linters.rules import RuleDocs
from fixhunt.llm.ledger import LlmCache
from fixhunt.llm.models import Models
from fixhunt.review.judge import grade
from fixhunt.review.upstream import UpstreamSearch
from fixhunt.settings import GitHubSettings

SIDE_BY_SIDE = 4


class Reviewer:
    def __init__(
        self, models: Models, github: GitHubSettings, cache: LlmCache, *, judge: bool, upstream: bool
    ) -> None:
        self._models = models
        self._judging = judge and models.has(Role.JUDGE)
        self._upstream = UpstreamSearch(IssueSearch(github), cache) if upstream else None

    @property
    def notes(self) -> tuple[str, ...]:
        return *self._models.notes, *(self._upstream.notes if self._upstream else ())

    def __call__(
        self, tool: Tool, repository: str | None, docs: Mapping[str, RuleDocs], findings: Sequence[Finding]
    ) -> Sequence[Finding]:
        """The same findings, in the same order."""
        if self._judging:
            grades = self._grades(tool, docs, findings)
            findings = [
                replace(finding, grade=given) for finding, given in zip(findings, grades, strict=True)
            ]
        if self._upstream:
            matches = self._upstream.matches(repository, [finding.rule for finding in findings])
            findings = [replace(finding, upstream=matches.get(finding.rule)) for finding in findings]
        return findings

    def scanned(self, result: ScanResult) -> ScanResult:
        """A scan's result with its findings annotated, and with the notes and the spend that this took."""
        if result.tool and result.findings:
            docs = {rule: RuleDocs(rule, text) for rule, text in result.docs.items()}
            result = replace(result, findings=tuple(self(result.tool, result.tracker, docs, result.findings)))
        spend = replace(self._models.spend, sandbox_runs=result.runs)
        return replace(result, notes=(*result.notes, *self.notes), spend=spend)

    def _grades(
        self, tool: Tool, docs: Mapping[str, RuleDocs], findings: Sequence[Finding]
    ) -> list[Grade | None]:
        def graded(finding: Finding) -> Grade | None:
            return grade(self._models, tool, docs.get(finding.rule, RuleDocs(finding.rule)).text, finding)

        with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
            try:
                return list(pool.map(graded, findings))
            except BaseException:
                self._models.stop()
                raise
