"""Writes the issue about a production error, and the pull request and the commit that repair it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from pathlib import PureWindowsPath

from fixhunt.domain.error import ErrorEvent
from fixhunt.domain.repair import RepairResult
from fixhunt.repair.events.scrub import scrub
from fixhunt.repair.events.text import as_text
from fixhunt.repair.same_error import own_frame
from fixhunt.report.markdown.rendering import printable, renderer, unlinked
from fixhunt.report.repair import comparison, results_text
from fixhunt.report.text import bounded, output_lines

render = renderer("jobs.errors")

TITLE_LENGTH = 120
BODY_BYTES = 60_000  # GitHub takes 65,536 characters, and a marker is still to be added

_ROOMS = (8000, 2000, 400, 50)  # the characters of one block, tried until the whole fits
# A squash merge can make the description a commit message, where not even a code block hides these.
_CLOSING = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=[:\s]*(?:[\w.-]+/[\w.-]+)?(?:#\d|GH-\d|https?://))", re.I
)


@dataclass(frozen=True, slots=True)
class ErrorSummary:
    """How an error stands, with the ones that triage found to be the same."""

    event: ErrorEvent
    count: int
    first_seen: datetime
    last_seen: datetime
    stage: str
    reason: str = ""
    remark: str = ""
    duplicates: Sequence[ErrorEvent] = ()
    returned: bool = False
    pull_number: int | None = None
    repair: RepairResult | None = None


def issue_title(event: ErrorEvent) -> str:
    name, frame = event.exception_class or "Error", own_frame(event)
    place = f" in {frame.function or PureWindowsPath(frame.file).name}" if frame else ""
    message = event.message.strip().partition("\n")[0]
    return _headline(f"{name}{place}: {message}" if message else f"{name}{place}")


def issue_body(standing: ErrorSummary) -> str:
    return _fitted("error_issue", standing=standing, trace=as_text(standing.event), name=issue_title)


def status_comment(standing: ErrorSummary) -> str:
    """For an issue whose text is a person's, or on which a person asked."""
    return _fitted("error_status", standing=standing, name=issue_title)


def pull_title(event: ErrorEvent, result: RepairResult) -> str:
    return _headline(scrub(result.title).strip() or f"Fix {issue_title(event)}")


def pull_body(event: ErrorEvent, result: RepairResult, issue_number: int, base_sha: str) -> str:
    body = _fitted(
        "error_pull_request",
        result=result,
        trace=as_text(event),
        base_sha=base_sha,
        comparison=comparison,
        results_text=results_text,
    )
    return f"Closes #{issue_number}.\n\n" + _CLOSING.sub("\\g<0>\u2060", body)


def commit_message(event: ErrorEvent, result: RepairResult, issue_number: int) -> str:
    return f"{pull_title(event, result)}\n\nAdd a regression test for the error in #{issue_number}.\n"


def _headline(text: str) -> str:
    """Plain text that mentions nobody, closes nothing and, unlike "[skip ci]", steers no workflow."""
    line = " ".join(printable(text).split())
    line = line if len(line) <= TITLE_LENGTH else f"{line[: TITLE_LENGTH - 1]}…"
    return re.sub(r"(?i)\[(?=(skip|no|ci|actions) \w+\])", "[\u2060", unlinked(line))


def _fitted(template: str, **values: object) -> str:
    scrub_once = cache(scrub)  # every size is cut from the same texts
    for room in _ROOMS:
        text = render(template, **values, room=room, excerpt=partial(_excerpt, room), scrub=scrub_once)
        if len(text.encode()) <= BODY_BYTES:
            return text
    return text.encode()[:BODY_BYTES].decode(errors="ignore").rpartition("\n\n")[0]


def _excerpt(room: int, text: str, lines: int = 40) -> str:
    shown = "\n".join(map(printable, bounded(output_lines(text), lines)))
    return shown if len(shown) <= room else f"{shown[: room // 2]}\n…\n{shown[-room // 2 :]}"
