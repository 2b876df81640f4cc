"""The commands that show a reproducer's fault, written so that they survive being copied from a page."""

import shlex
from pathlib import PurePosixPath

from fixhunt.domain.finding import Reproducer

_ESCAPES = {"\n": r"\n", "\t": r"\t", "\\": "\\\\", "%": "%%"}


def commands_to_copy(reproducer: Reproducer) -> list[str]:
    """A file that a code block can't carry is first written by a command."""
    if not reproducer.commands:
        return []
    files = reproducer.files.items()
    return [*(_writing(file, text) for file, text in files if not _survives(text)), *reproducer.commands]


def _survives(text: str) -> bool:
    """A code block always ends its last line, and browsers and editors change what can't be seen."""
    return text.endswith("\n") and text.replace("\n", "").replace("\t", "").isprintable()


def _writing(file: str, text: str) -> str:
    folder = PurePosixPath(file).parent
    making = f"mkdir -p {shlex.quote(str(folder))} && " if folder.name else ""
    return f"{making}printf -- '{''.join(map(_escaped, text))}' > {shlex.quote(file)}"


def _escaped(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable() and character != "'":
        return character
    return "".join(f"\\{byte:03o}" for byte in character.encode(errors="replace"))
