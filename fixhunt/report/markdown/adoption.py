"""An adoption as Markdown, for a check run or the body of a pull request."""

from dataclasses import dataclass

from fixhunt.domain.adoption import Adoption, RuleState
from fixhunt.domain.result import ScanResult
from fixhunt.report import phrases
from fixhunt.report.adoption import TITLES, adoption_headline, left_out_by_reason, patch_account
from fixhunt.report.markdown.rendering import excerpt, fitted, render

_DIFF_LINES = 40


@dataclass(frozen=True, slots=True)
class _Room:
    """How many of each thing a summary shows."""

    rules: int  # in each state
    findings: int
    items: int


def adoption_summary(result: ScanResult) -> str:
    adoption = result.adoption or Adoption()

    def write(room: _Room) -> str:
        return render(
            "adoption",
            result=result,
            room=room,
            headline=adoption_headline(result),
            account=patch_account(result),
            lines=adoption.lines_to_add,
            groups={state.value: adoption.in_state(state) for state in RuleState},
            titles=TITLES,
            left_out=left_out_by_reason(adoption),
            phrases=phrases,
            excerpt=excerpt,
            diff_lines=_DIFF_LINES,
        )

    return fitted(write, [_Room(1000, 10, 10), _Room(150, 3, 5), _Room(20, 0, 1)])
