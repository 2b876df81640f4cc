"""Building many programs as one, since starting the compiler costs more than a small program does."""

import os
import re
import signal
from collections.abc import Sequence
from pathlib import Path

from fixhunt.languages.cpp.hunting.source import CppProgram, headers, without_includes
from fixhunt.languages.dialect import BUILD_SECONDS, Ending, ProgramHost, QuickRun
from fixhunt.languages.nodes import before, text

UNDEFINED = QuickRun(Ending.ERROR, error="undefined behavior")

_UNLINKED = QuickRun(Ending.UNBUILT, error="undefined reference")
_DRIVER = Path(__file__).with_name("driver.cpp")
_ALONE_SECONDS = 2.0
# What a program with undefined behavior prints is no evidence. These need no library at run time.
_STRICT = (
    "-fsanitize=undefined,float-cast-overflow",
    "-fno-sanitize=vptr",
    "-fsanitize-undefined-trap-on-error",
    *(f"-Werror={name}" for name in ("return-type", "uninitialized", "sequence-point", "format")),
)
_HANGS = (signal.SIGPROF, signal.SIGALRM, signal.SIGXFSZ)
# These mean something else inside a namespace, or reach past its end.
_GLOBAL = re.compile(
    r'(?<![\w>)])::|\bnamespace std\b|\bextern "C"|#\s*pragma|(?m:^\S.*operator (?:new|delete))'
)
_NOT_CODE = re.compile(r"""(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])+'""")


def run_all(host: ProgramHost, programs: Sequence[str]) -> list[QuickRun]:
    # Only with the same headers, or one program's would make up for those that another lacks.
    groups: dict[object, list[str]] = {}
    for program in dict.fromkeys(programs):
        groups.setdefault(headers(program) if _fits_in_a_namespace(program) else program, []).append(program)
    seen = {program: each for group in groups.values() for program, each in _together(host, group).items()}
    return [seen[program] for program in programs]


def _together(host: ProgramHost, programs: Sequence[str]) -> dict[str, QuickRun]:
    if not programs or not _fits_in_a_namespace(programs[0]):
        return {program: _alone(host, program) for program in programs}
    with host.folder({"all.cpp": _joined(programs).encode(errors="replace")}) as copy:
        built = copy.run(_build(host, "all.cpp"), timeout=BUILD_SECONDS, env={"LC_ALL": "C"})
        output = copy.run(["./all.out"], timeout=BUILD_SECONDS).stdout if built.exit == 0 else b""
    early, *records = output.decode(errors="replace").split("\36")
    if not early and len(records) == 2 * len(programs) + 1:
        return dict(zip(programs, map(_recorded, records[::2], records[1::2]), strict=False))
    errors = _blamed(built.stderr)
    if blamed := {program: errors[number] for number, program in enumerate(programs) if number in errors}:
        return blamed | _together(host, [program for program in programs if program not in blamed])
    if len(programs) == 1:
        return {programs[0]: _alone(host, programs[0])}
    # One of them acts before `main`, or the compiler's complaint names none.
    half = len(programs) // 2
    return _together(host, programs[:half]) | _together(host, programs[half:])


def _alone(host: ProgramHost, program: str) -> QuickRun:
    with host.folder({"p0.cpp": program.encode(errors="replace")}) as copy:
        built = copy.run(_build(host, "p0.cpp"), timeout=BUILD_SECONDS, env={"LC_ALL": "C"})
        if built.exit != 0:
            return _blamed(built.stderr).get(0, _UNLINKED)
        done = copy.run(["./all.out"], timeout=_ALONE_SECONDS, output_limit=16384)
    if done.exit is None:
        return QuickRun(Ending.HANG)
    return QuickRun(Ending.ERROR) if done.exit else QuickRun(Ending.OK, done.stdout.decode(errors="replace"))


def _build(host: ProgramHost, file: str) -> list[str]:
    return [*host.compiler(file, "all.out"), *_STRICT]


def _joined(programs: Sequence[str]) -> str:
    parts = [f"#include <{header}>" for header in headers(programs[0])]
    for number, program in enumerate(programs):
        source = CppProgram(without_includes(program))
        # Only the real `main` may end without a return.
        code = (
            source.edited(before(source.main.children[-1].children[-1], "return 0;")) if source.main else ""
        )
        parts += [f'namespace p{number} {{\n#line 1 "p{number}.cpp"', code, "}"]
        parts += [f"#undef {name}" for name in re.findall(r"#\s*define\s+(\w+)", program)]
    mains = ", ".join(f"p{number}::main" for number in range(len(programs)))
    parts += ['#line 1 "driver.cpp"', f"int (*fixhunt_mains[])() = {{{mains}}};", _DRIVER.read_text("utf-8")]
    return "\n".join(parts)


def _fits_in_a_namespace(program: str) -> bool:
    """Unbalanced brackets would make the compiler blame the programs that follow."""
    code = _NOT_CODE.sub("", program)
    balanced = all(code.count(opening) == code.count(closing) for opening, closing in ("()", "{}", "[]"))
    plain_main = re.match(r"int main\(\)\s*\{", text(CppProgram(program).main))
    return balanced and bool(plain_main) and not _GLOBAL.search(program)


def _blamed(log: bytes) -> dict[int, QuickRun]:
    """Each program's first error. One inside a header belongs to the program that was named last."""
    found: dict[int, QuickRun] = {}
    number = None
    for line in log.decode(errors="replace").splitlines():
        if place := re.match(r"(?:p(\d+)|driver)\.cpp:\d+", line):
            number = int(place[1]) if place[1] else None
        error = re.match(r"\S+:\d+: (?:fatal )?error: (.*)", line)
        if error and number is not None:
            kind = re.sub(r"'.*'| \[.*|;.*", "", error[1])
            found.setdefault(
                number, UNDEFINED if "[-Werror" in line else QuickRun(Ending.UNBUILT, error=kind)
            )
        elif missing := re.search(r"undefined reference to .*?\bp(\d+)::", line):
            found.setdefault(int(missing[1]), _UNLINKED)
    return found


def _recorded(record: str, again: str) -> QuickRun:
    output, _, status = record.rpartition("\37")
    code = os.waitstatus_to_exitcode(int(status or 0))
    if -code in _HANGS:
        return QuickRun(Ending.HANG)
    if record != again:
        return UNDEFINED
    return QuickRun(Ending.ERROR) if code else QuickRun(Ending.OK, output)
