"""Generating Ruby programs."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fixhunt.languages.dialect import ENV, Dialect, Ending, ProgramHost, QuickRun
from fixhunt.languages.program_files import ProgramFiles
from fixhunt.languages.ruby.hunting import harness, mutate
from fixhunt.languages.ruby.hunting import reductions as reduce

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
    files = ProgramFiles.of(program, ".rb")
    words = [files.entry, *(word for pair in files.contents.items() for word in pair)]
    return ",".join(word.encode(errors="replace").hex() for word in words) + "\n"


DIALECT = Dialect(
    extension=".rb",
    fences=("ruby", "rb"),
    batch=200,
    introspection=re.compile(
        r"\b(?:__LINE__|source_location|caller|backtrace|parameters|local_variables|instance_methods)\b"
        r"|\.source\b|\bls\b"
    ),
    count_unspecified=lambda source: len(re.findall(r"\.shuffle\b", source)),
    runnable=harness.runnable,
    mutants=mutate.mutants,
    whole_mutants=mutate.whole_mutants,
    reductions=reduce.reductions,
    run_all=run_all,
)
