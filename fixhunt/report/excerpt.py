"""Picks the few lines of a run's output that show how it differs from another run's."""

import re

from fixhunt.report.text import clipped, output_lines

# What test runners and interpreters put on the lines that say what went wrong.
_COMPLAINT = re.compile(r"^(E\s|>\s|not ok\b|FAIL|ERROR)|\w*(Error|Exception)\b|\berror:")


def telling_lines(output: str, other: str, limit: int) -> list[str]:
    """At most `limit` lines of `output`, in order, with "…" wherever some are left out."""
    lines, others = output_lines(output), output_lines(other)
    if len(lines) <= limit:
        return [clipped(line) for line in lines]
    chosen = _choose(lines, others, limit)
    excerpt, expected = [], 0
    for index in chosen:
        if index > expected:
            excerpt.append("…")
        excerpt.append(clipped(lines[index]))
        expected = index + 1
    return excerpt if expected == len(lines) else [*excerpt, "…"]


def _choose(lines: list[str], others: list[str], limit: int) -> list[int]:
    seen = set(others)
    new = [index for index, line in enumerate(lines) if line.strip() and line not in seen]
    if not new:
        # Lines were dropped, repeated or reordered: show where the two part.
        parting = next(
            (i for i, pair in enumerate(zip(lines, others, strict=False)) if pair[0] != pair[1]), None
        )
        start = max(0, min(len(others) if parting is None else parting, len(lines) - limit + 1) - 1)
        return list(range(start, start + limit))
    if len(new) <= limit:
        return new
    complaints = [index for index in new[:-1] if _COMPLAINT.search(lines[index])]
    # The last line is where a runner sums up.
    return [*(complaints or new)[: limit - 1], new[-1]]
