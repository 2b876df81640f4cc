"""Adds grades and upstream matches to findings, and changes nothing else about them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from typing import Annotated

from markdown_it import MarkdownIt
from pydantic import BaseModel, BeforeValidator

from fixhunt.domain.finding import Finding, Grade, Label
from fixhunt.domain.result import ScanResult, Tool
from fixhunt.domain.spend import Role
from fixhunt.github.search import IssueSearch
from fixhunt.linters.rules import RuleDocs
from fixhunt.llm.ledger import LlmCache
from fixhunt.llm.models import Models
from fixhunt.llm.prompting import render_prompt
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


_FEWEST_WORDS = 4  # fewer could stand anywhere
_LINK = re.compile(r"\[([^\[\]]+)\](?:\([^()]*\)|\[[^\[\]]*\])")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?![a-z])")


def documented_sentence(quote: str, docs: str) -> str:
    """The docs' own sentence that a model quoted: whole, since a part could mean the opposite. Or ""."""
    claimed = _words(quote)
    sentences = {_words(sentence): sentence for sentence in _sentences(docs)}
    if claimed.strip() and claimed in sentences:
        return sentences[claimed]
    for words, sentence in sentences.items():
        shorter, longer = sorted([claimed, words], key=len)
        if len(shorter.split()) >= _FEWEST_WORDS and shorter in longer:
            return sentence
    return ""


def _sentences(docs: str) -> Iterator[str]:
    # Documentation that was laid out for a terminal is indented, and is no code for that.
    for opening, inline in pairwise(MarkdownIt().disable("code").parse(docs)):
        if opening.type == "paragraph_open":
            yield from _SENTENCE_END.split(_LINK.sub(r"\1", " ".join(inline.content.split())))


def _words(text: str) -> str:
    """Without the markup, case and punctuation that models drop."""
    words = re.findall(r"[^\W_]+", _LINK.sub(r"\1", text).casefold())
    return f" {' '.join(words)} "


def _spaced(label: object) -> object:
    return re.sub(r"[\s_-]+", " ", label).strip(" .").lower() if isinstance(label, str) else label


class _Judgement(BaseModel):
    quote: str | None = None
    label: Annotated[Label, BeforeValidator(_spaced)]


def grade(models: Models, tool: Tool, docs: str, finding: Finding) -> Grade | None:
    prompt = render_prompt("fixhunt.review", "judge", tool=tool, docs=docs, finding=finding)
    judgement = models.ask(Role.JUDGE, prompt, _Judgement)
    return Grade(judgement.label, documented_sentence(judgement.quote or "", docs)) if judgement else None
