"""The hunt of one rule, for a comment."""

import re
from pathlib import PurePosixPath

from fixhunt.domain.hunt import ONLY_UNSAFE, HuntResult
from fixhunt.report import phrases
from fixhunt.report.copying import commands_to_copy
from fixhunt.report.excerpt import before_and_after
from fixhunt.report.hunt import known_line
from fixhunt.report.markdown.rendering import excerpt, fitted, renderer

render = renderer("jobs.hunts")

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
            runs=lambda before, after: excerpt(before_and_after(before, after, lines // 2), 5 * lines),
            language=lambda file: re.sub(r"\W", "", PurePosixPath(file).suffix),
            commands=commands_to_copy,
            known_line=known_line,
            phrases=phrases,
        )

    return fitted(write, _ROOMS)
