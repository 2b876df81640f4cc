"""The hunt of one rule, for a comment."""

import re
from pathlib import PurePosixPath

from fixhunt.domain.hunt import ONLY_UNSAFE, HuntResult
from fixhunt.domain.observation import Observation
from fixhunt.report import phrases
from fixhunt.report.excerpt import telling_lines
from fixhunt.report.markdown.rendering import excerpt, fitted, render

# How many findings are shown, and how many lines of each program, diff and output.
_ROOMS = [(20, 40), (10, 20), (3, 10), (1, 5), (0, 5)]


def hunt_markdown(result: HuntResult) -> str:
    [hunted] = result.rules

    def write(room: tuple[int, int]) -> str:
        shown, lines = room
        return render(
            "hunt",
            result=result,
            hunted=hunted,
            only_unsafe=hunted.remark == ONLY_UNSAFE,
            shown=shown,
            excerpt=lambda text: excerpt(text, lines),
            runs=lambda before, after: excerpt(
                f"{_run('Before', before, after, lines)}\n\n{_run('After', after, before, lines)}", 5 * lines
            ),
            language=lambda file: re.sub(r"\W", "", PurePosixPath(file).suffix),
            phrases=phrases,
        )

    return fitted(write, _ROOMS)


def _run(title: str, run: Observation, other: Observation, limit: int) -> str:
    ending = (
        "timed out" if run.timed_out else "stopped at a limit" if run.exit is None else f"exit {run.exit}"
    )
    streams = [(run.stdout, other.stdout), (run.stderr, other.stderr)]
    lines = [
        line for own, others in streams if own != others for line in telling_lines(own, others, limit // 2)
    ]
    return "\n  ".join([f"{title}: {ending}", *lines])
