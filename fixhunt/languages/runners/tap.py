"""Reading TAP from a command's output."""

import re
from collections.abc import Iterator

from fixhunt.domain.observation import Outcome

_IS_TAP = re.compile(r"(?m)^(?:TAP version \d+|1\.\.\d+)\s*?(?:#.*)?$")
_POINT = re.compile(r"(not )?ok\b(?: \d+)?(?: -)?(?: (.*))?")
_DIRECTIVE = re.compile(r"(?i)(?:^|(?<!\\))# *(?:(skip|todo)|time=)")
_MAX_DEPTH = 32


def read(stdout: str) -> Iterator[tuple[str, Outcome]]:
    """An id is made of names alone: a test's number shifts whenever one before it goes."""
    if not _IS_TAP.search(stdout):
        return
    subtests: dict[int, str] = {}  # by the indent of their heading
    yaml_indent = None
    for line in stdout.splitlines():
        text = line.strip()
        indent = len(line) - len(line.lstrip())
        if yaml_indent is not None and (indent >= yaml_indent or not text):
            yaml_indent = None if (text, indent) == ("...", yaml_indent) else yaml_indent
            continue
        yaml_indent = indent if text == "---" and indent else None
        if text.startswith("# Subtest: ") and indent < 4 * _MAX_DEPTH:
            subtests = {at: name for at, name in subtests.items() if at < indent}
            subtests[indent] = text.removeprefix("# Subtest: ")
        elif indent % 4 == 0 and (point := _POINT.fullmatch(text)):
            description = point[2] or ""
            directive = _DIRECTIVE.search(description)
            name = description[: directive.start() if directive else None].removesuffix("{").strip()
            outcome = Outcome.FAILED if point[1] else Outcome.PASSED
            yield (
                " > ".join([*(parent for at, parent in subtests.items() if at < indent), name or "unnamed"]),
                Outcome.SKIPPED if directive and directive[1] else outcome,
            )
