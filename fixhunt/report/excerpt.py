"""Picks the few lines of a run's output that show how it differs from another run's."""

import re

from fixhunt.domain.fix import shared_start
from fixhunt.domain.observation import Observation
from fixhunt.report.text import LINE_LENGTH, clipped, output_lines

# What test runners and interpreters put on the lines that say what went wrong.
_COMPLAINT = re.compile(r"^(E\s|>\s|not ok\b|FAIL|ERROR)|(Error|Exception)\b|\berror:")


def telling_lines(output: str, other: str, limit: int) -> list[str]:
    """At most `limit` lines of `output`, in order, with "…" wherever some are left out."""
    lines, others = output_lines(output), output_lines(other)
    chosen = range(len(lines)) if len(lines) <= limit else _choose(lines, others, limit)
    excerpt, expected = [], 0
    for index in chosen:
        if index > expected:
            excerpt.append("…")
        excerpt.append(_shortened(lines[index], others[index] if index < len(others) else ""))
        expected = index + 1
    return excerpt if expected == len(lines) else [*excerpt, "…"]


def _choose(lines: list[str], others: list[str], limit: int) -> list[int]:
    seen = set(others)
    new = [index for index, line in enumerate(lines) if line.strip() and line not in seen]
    if not new:
        # Lines were dropped, repeated or reordered: show where the two part.
        start = max(0, min(shared_start(lines, others) - 1, len(lines) - limit))
        return list(range(start, start + limit))
    if len(new) <= limit:
        return new
    complaints = [index for index in new[:-1] if _COMPLAINT.search(lines[index])]
    # The last line is where a runner sums up.
    return [*(complaints or new)[: limit - 1], new[-1]]


def _shortened(line: str, counterpart: str) -> str:
    """A long line is cut around the place where it leaves its counterpart."""
    start = shared_start(line, counterpart) - LINE_LENGTH // 4
    return clipped(f"…{line[start:]}" if len(line) > LINE_LENGTH and start > 0 else line)


def _run_lines(title: str, run: Observation, other: Observation, limit: int) -> list[str]:
    """How `run` ended, and below that up to `limit` lines of each stream that differs from `other`'s."""
    lines = [f"{title}: {run.ending}"]
    for own, others in [(run.stdout, other.stdout), (run.stderr, other.stderr)]:
        if own != others:
            lines += [f"  {line}" for line in telling_lines(own, others, limit)]
    return lines


def before_and_after(before: Observation, after: Observation, limit: int) -> str:
    """Both runs as plain text."""
    return "\n".join(
        [*_run_lines("Before", before, after, limit), "", *_run_lines("After", after, before, limit)]
    )
