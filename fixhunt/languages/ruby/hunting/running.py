"""Running many Ruby programs in one sandbox."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fixhunt.languages.dialect import ENV, Ending, ProgramHost, QuickRun
from fixhunt.languages.program_files import ProgramFiles

EXTENSION = ".rb"

_RUNNER = Path(__file__).with_name("runner.rb").read_bytes()
_SECONDS, _SECONDS_EACH = 30, 0.5


def run_all(host: ProgramHost, programs: Sequence[str]) -> list[QuickRun]:
    files = {"runner.rb": _RUNNER, "programs.txt": "".join(map(_line, programs)).encode()}
    with host.folder(files) as copy:
        seconds = _SECONDS + _SECONDS_EACH * len(programs)
        done = copy.run(host.interpreter("runner.rb"), timeout=seconds, env=ENV)
    seen = [QuickRun(Ending.HANG)] * len(programs)
    for line in done.stdout.decode(errors="replace").splitlines():
        with suppress(ValueError, IndexError):
            number, ending, error, output = line.split(" ")
            text = bytes.fromhex(output).decode(errors="backslashreplace")
            seen[int(number)] = QuickRun(Ending(ending), text, error)
    return seen


def _line(program: str) -> str:
    """The file to run, then each file's name and text. Hexadecimal needs no library to read."""
    files = ProgramFiles.of(program, EXTENSION)
    words = [files.entry, *(word for pair in files.contents.items() for word in pair)]
    return ",".join(word.encode(errors="replace").hex() for word in words) + "\n"
