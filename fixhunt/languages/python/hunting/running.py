"""Running many Python programs in one sandbox."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fixhunt.languages.dialect import ENV, Ending, ProgramHost, QuickRun

_RUNNER = Path(__file__).with_name("runner.py").read_bytes()
_SECONDS, _SECONDS_EACH = 30, 0.3


def run_all(host: ProgramHost, programs: Sequence[str]) -> list[QuickRun]:
    files = {"runner.py": _RUNNER, "programs.json": json.dumps(programs).encode()}
    with host.folder(files) as copy:
        done = copy.run(
            host.interpreter("runner.py"), timeout=_SECONDS + _SECONDS_EACH * len(programs), env=ENV
        )
    seen = [QuickRun(Ending.HANG)] * len(programs)
    for line in done.stdout.splitlines():
        with suppress(ValueError, TypeError, IndexError):
            number, ending, output, error = json.loads(line)
            seen[number] = QuickRun(Ending(ending), str(output), str(error))
    return seen
