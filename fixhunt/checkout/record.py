"""A result while it grows, so that work which stops still says what it learned."""

from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from fixhunt.checkout.progress import Progress
from fixhunt.domain.repair import RepairResult
from fixhunt.domain.result import ScanResult
from fixhunt.languages.language import Recipe

Result = TypeVar("Result", ScanResult, RepairResult)


@dataclass(slots=True)
class ResultBuilder(Generic[Result]):
    progress: Progress
    result: Result

    def update(self, **fields: Any) -> None:
        self.result = replace(self.result, **fields)

    def commands(self, recipe: Recipe) -> None:
        self.update(command=recipe.run, setup=recipe.setup)

    def note(self, text: str | None) -> None:
        if text:
            self.update(notes=(*self.result.notes, text))
