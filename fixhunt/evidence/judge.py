"""Has a model grade a finding against its rule's documentation."""

import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from fixhunt.domain.evidence import Grade, Label
from fixhunt.domain.finding import Finding
from fixhunt.domain.result import Tool
from fixhunt.domain.spend import Role
from fixhunt.evidence.quotes import documented_sentence
from fixhunt.llm.models import Models
from fixhunt.llm.prompting import render_prompt


def _spaced(label: object) -> object:
    return re.sub(r"[\s_-]+", " ", label).strip(" .").lower() if isinstance(label, str) else label


class _Judgement(BaseModel):
    quote: str | None = None
    label: Annotated[Label, BeforeValidator(_spaced)]


def grade(models: Models, tool: Tool, docs: str, finding: Finding) -> Grade | None:
    prompt = render_prompt("fixhunt.evidence", "judge", tool=tool, docs=docs, finding=finding)
    judgement = models.ask(Role.JUDGE, prompt, _Judgement)
    return Grade(judgement.label, documented_sentence(judgement.quote or "", docs)) if judgement else None
