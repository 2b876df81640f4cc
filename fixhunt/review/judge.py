"""Has a model grade a finding against its rule's documentation."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

from markdown_it import MarkdownIt
from pydantic import BaseModel, BeforeValidator

from fixhunt.domain.finding import Finding, Grade, Label
from fixhunt.domain.result import Tool
from fixhunt.domain.spend import Role
from fixhunt.llm.models import Models
from fixhunt.llm.prompting import render_prompt

_FEWEST_WORDS = 4  # fewer could stand anywhere
_LINK = re.compile(r"\[([^\[\]]+)\](?:\([^()]*\)|\[[^\[\]]*\])")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?![a-z])")


def documented_sentence(quote: str, docs: str) -> str:
    """Whole and in the documentation's own words, since a part could mean the opposite. Empty if none."""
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
