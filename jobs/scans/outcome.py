"""How a scan ended, by the standard of the command that asked for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fixhunt.domain.result import Conclusion, ScanResult
from fixhunt.report import phrases
from fixhunt.report.adoption import adoption_headline
from jobs.scans import verify_text


@dataclass(frozen=True, slots=True)
class ScanOutcome:
    conclusion: Conclusion
    headline: str
    untried: Sequence[str] = ()  # the files that a verification could not try

    @classmethod
    def of(cls, result: ScanResult, command: Mapping[str, Any] | None) -> "ScanOutcome":
        """`command` is as `repository_scans` stores it. A scan in a terminal has none."""
        if command and command.get("name") == "verify":
            return cls(
                verify_text.verdict(result), verify_text.headline(result), verify_text.untried_files(result)
            )
        headline = adoption_headline(result) if result.adoption else phrases.headline(result)
        return cls(result.conclusion, headline)
