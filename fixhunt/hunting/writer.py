"""Has a model write programs for a rule, each round learning from what became of the earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from pydantic import BaseModel, Field, model_validator

from fixhunt.domain.result import Tool
from fixhunt.domain.spend import Role
from fixhunt.hunting.options import Tried
from fixhunt.linters.rules import Rule, RuleDocs
from fixhunt.llm.models import Models
from fixhunt.llm.prompting import render_prompt

MAX_CHARACTERS = 4000
PER_ANSWER = 8  # more would not fit a model's output
REMEMBERED = 16

NOT_YET_RUN = "not run yet"


class _Programs(BaseModel):
    programs: list[str] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_code_blocks(cls, answer: object) -> object:
        """Small models write code blocks, whatever they are asked for."""
        if not isinstance(answer, str):
            return answer
        blocks = [token for token in MarkdownIt().parse(answer) if token.type == "fence"]
        return {"programs": [block.content for block in blocks if not _is_json(block.info, block.content)]}


@dataclass(frozen=True, slots=True)
class ModelWriter:
    models: Models

    def __call__(
        self,
        tool: Tool,
        language: str,
        rule: Rule,
        docs: RuleDocs | None,
        count: int,
        earlier: Sequence[Tried],
    ) -> list[str]:
        written: list[str] = []
        for done in range(0, count, PER_ANSWER):
            tried = [*earlier, *(Tried(program, NOT_YET_RUN) for program in written)]
            wanted = min(count - done, PER_ANSWER)
            prompt = render_prompt(
                "fixhunt.hunting",
                "programs",
                tool=tool,
                language=language,
                rule=rule,
                docs=docs.text if docs else "",
                count=wanted,
                earlier=tried[-REMEMBERED:],
            )
            answer = self.models.ask(Role.GEN, prompt, _Programs)
            seen = {attempt.program for attempt in tried}
            usable = dict.fromkeys(filter(None, map(_as_source, answer.programs if answer else [])))
            fresh = [program for program in usable if program not in seen]
            if not fresh:
                break
            written += fresh[:wanted]
        return written

    def stop(self) -> None:
        self.models.stop()


def _is_json(language: str, block: str) -> bool:
    return language.strip().lower() == "json" or block.lstrip("{ \n").startswith('"programs"')


def _as_source(text: str) -> str | None:
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
    if text.startswith("```"):
        text = text.partition("\n")[2].removesuffix("```").strip()
    return f"{text}\n" if text and len(text) <= MAX_CHARACTERS and "\0" not in text else None
