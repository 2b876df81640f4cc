"""How a scan or a repair tells its caller what it is doing, and gathers its result."""

from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from fixhunt.domain.finding import Finding
from fixhunt.domain.repair import RepairResult
from fixhunt.domain.result import ScanResult


class Progress:
    """Hears how the work goes, and ignores it. Override what you want to show; any thread may call."""

    def chose(self, what: str, value: str, why: str) -> None:
        """A choice was made, such as ("tests", "python -m pytest", "detected")."""

    def stage(self, text: str) -> None:
        """The work moved on, such as to "Running the tests on the unmodified project"."""

    def expects(self, seconds: float) -> None:
        """The stage that has just begun should take about this long."""

    def ran(self, runs: int, budget: int | None) -> None:
        """The command was started once more."""

    def found(self, finding: Finding) -> None:
        """A finding is settled."""


Result = TypeVar("Result", ScanResult, RepairResult)


@dataclass(slots=True)
class ResultBuilder(Generic[Result]):
    """A result while it grows, so that work which stops still says what it learned."""

    progress: Progress
    result: Result

    def update(self, **fields: Any) -> None:
        self.result = replace(self.result, **fields)

    def note(self, text: str | None) -> None:
        if text:
            self.update(notes=(*self.result.notes, text))
