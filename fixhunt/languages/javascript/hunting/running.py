"""Running many programs in one process of Node, after one compiler has translated those that need it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.languages.dialect import ENV, Ending, ProgramHost, QuickRun
from fixhunt.languages.javascript.compiler import COMPILER
from fixhunt.languages.program_files import ProgramFiles

EXTENSION = ".js"

_SCRIPTS = ("runner.cjs", "host.cjs", "modules.cjs", "realm.cjs", "snapshot.cjs")
_NODE = ("node", "--experimental-vm-modules", "--no-warnings", "--max-old-space-size=256")
_SECONDS, _SECONDS_PER_PROGRAM = 10.0, 0.05
_READY = b"ready"
_COMPILER_ERROR = re.compile(r"(?m)^p(?P<number>\d+)/.*?: error (?P<code>TS\d+)")


@dataclass(frozen=True, slots=True)
class _Scripts:
    """A program that Node can run as it is."""

    entry: str
    files: dict[str, str]


def run_all(host: ProgramHost, programs: Sequence[str]) -> list[QuickRun]:
    parts = dict(enumerate(ProgramFiles.of(program, EXTENSION) for program in programs))
    typed = {
        n: each for n, each in parts.items() if any(f.endswith(COMPILER.extensions) for f in each.contents)
    }
    plain = {n: _Scripts(each.entry, each.contents) for n, each in parts.items() if n not in typed}
    prepared = {**plain, **_compiled(host, typed)}
    seen = {n: each for n, each in prepared.items() if isinstance(each, QuickRun)}
    ready = {n: each for n, each in prepared.items() if isinstance(each, _Scripts)}
    ended: list[QuickRun] = []
    while len(ended) < len(ready):
        ended += _until_one_kills_node(host, [*ready.values()][len(ended) :])
    seen |= zip(ready, ended, strict=True)
    return [seen[number] for number in parts]


def _compiled(host: ProgramHost, programs: Mapping[int, ProgramFiles]) -> dict[int, _Scripts | QuickRun]:
    """While any file has wrong syntax, the compiler checks no types. So such programs are taken out first."""
    unchecked = _compile(host, programs, checked=False)
    parsed = {number: each for number, each in programs.items() if isinstance(unchecked[number], _Scripts)}
    return unchecked | _compile(host, parsed, checked=True)


def _compile(
    host: ProgramHost, programs: Mapping[int, ProgramFiles], *, checked: bool
) -> dict[int, _Scripts | QuickRun]:
    if not programs:
        return {}
    files = {f"p{n}/{file}": text for n, each in programs.items() for file, text in each.contents.items()}
    configuration = next(COMPILER.configurations(files))
    files[configuration.file] = configuration.text
    with host.folder({file: text.encode(errors="replace") for file, text in files.items()}) as copy:
        done = COMPILER.compile(copy, host.installed(COMPILER.packages), checked=checked)
        outputs = {file: copy.read_back(COMPILER.output(file)) or b"" for file in files}
    if b"panic" in done.stderr:
        return _around_a_crash(host, programs, checked=checked)
    # Backwards, so that each program keeps its first error.
    found = reversed([*_COMPILER_ERROR.finditer(done.stdout.decode(errors="replace"))])
    errors = {int(error["number"]): error["code"] for error in found}
    if done.exit != 0 and not errors:
        detail = (done.stderr or done.stdout).decode(errors="replace")
        raise FixhuntError(f"{COMPILER.name} did not compile the programs.", detail=detail)
    results: dict[int, _Scripts | QuickRun] = {}
    for number, program in programs.items():
        if number in errors:
            results[number] = (
                QuickRun(Ending.UNBUILT, error=errors[number]) if checked else QuickRun(Ending.UNPARSED)
            )
        else:
            scripts = {
                COMPILER.output(file): outputs[f"p{number}/{file}"].decode() for file in program.contents
            }
            results[number] = _Scripts(COMPILER.output(program.entry), scripts)
    return results


def _around_a_crash(
    host: ProgramHost, programs: Mapping[int, ProgramFiles], *, checked: bool
) -> dict[int, _Scripts | QuickRun]:
    if len(programs) == 1:
        return dict.fromkeys(programs, QuickRun(Ending.UNBUILT, error="crash"))
    items = [*programs.items()]
    return _compile(host, dict(items[::2]), checked=checked) | _compile(
        host, dict(items[1::2]), checked=checked
    )


def _until_one_kills_node(host: ProgramHost, programs: Sequence[_Scripts]) -> list[QuickRun]:
    files = {name: Path(__file__).with_name(name).read_bytes() for name in _SCRIPTS}
    with host.folder(files | {"programs.json": json.dumps([*map(asdict, programs)]).encode()}) as copy:
        timeout = _SECONDS + _SECONDS_PER_PROGRAM * len(programs)
        done = copy.run([*_NODE, _SCRIPTS[0], "programs.json"], timeout=timeout, env=ENV)
        first, *lines = (copy.read_back("results.jsonl") or b"").split(b"\n")
    if first != _READY:
        raise FixhuntError("Node did not start to run programs.", detail=done.stderr.decode(errors="replace"))
    seen = [QuickRun(Ending(ending), output, error) for ending, output, error in map(json.loads, lines[:-1])]
    if len(seen) < len(programs):
        seen.append(QuickRun(Ending.HANG) if done.exit is None else QuickRun(Ending.ERROR, error="crash"))
    return seen
