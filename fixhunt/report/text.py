"""Turns untrusted strings into terminal text that cannot act on the terminal."""

import re

from rich.text import Text

from fixhunt.domain.result import Problem

DETAIL_LINES = 40
LINE_LENGTH = 300

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# Control characters but tab and newline, the marks that reorder text, and bytes that were not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")


def plain(text: str, style: str = "") -> Text:
    """Untrusted text for a terminal. What it would obey instead of showing is spelled out, as in `\\x1b`."""
    spelled = _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return Text.assemble((spelled, style))


def output_lines(output: str) -> list[str]:
    """A program's output as lines, without its own colours."""
    text = _COLOUR_CODE.sub("", output).replace("\r\n", "\n").rstrip("\n")
    return text.split("\n") if text else []


def clipped(line: str) -> str:
    return line if len(line) <= LINE_LENGTH else f"{line[:LINE_LENGTH]}…"


def bounded(lines: list[str], limit: int) -> list[str]:
    """Keep the start and, mostly, the end, where programs say what went wrong."""
    if len(lines) > limit:
        head = limit // 3
        tail = limit - head - 1
        lines = [*lines[:head], f"… {len(lines) - head - tail} more lines …", *lines[-tail:]]
    return [clipped(line) for line in lines]


def quoted_output(output: str, limit: int) -> list[Text]:
    """Up to `limit` lines of a program's output, behind a bar."""
    return [plain("  │ ", "dim") + plain(line) for line in bounded(output_lines(output), limit)]


def problem_block(problem: Problem) -> Text:
    lines = [plain(problem.cause, "bold red"), *quoted_output(problem.detail, DETAIL_LINES)]
    if problem.remedy:
        lines.append(plain(problem.remedy))
    return Text("\n").join(lines)
