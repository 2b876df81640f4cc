"""The result of a scan while it grows, so that a scan that stops still says what it learned."""

from dataclasses import dataclass, field, replace
from typing import Any

from fixhunt.domain.result import ScanResult
from fixhunt.scan.progress import Progress


@dataclass(slots=True)
class Record:
    progress: Progress
    result: ScanResult = field(default_factory=ScanResult)

    def update(self, **fields: Any) -> None:
        self.result = replace(self.result, **fields)

    def note(self, text: str | None) -> None:
        if text:
            self.update(notes=(*self.result.notes, text))
