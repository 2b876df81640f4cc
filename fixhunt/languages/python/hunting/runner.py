"""Runs inside the sandbox: each of programs.json in turn, with a JSON line for each on stdout.

Programs share a process, which is many times faster than a fork for each. What one leaks can only
make a false lead, since every finding is run again by itself.
"""

import gc
import io
import json
import mmap
import os
import re
import resource
import signal
import sys
import tempfile
import types
import warnings

CPU_SECONDS, WALL_SECONDS = 0.5, 3
MAX_OUTPUT, MAX_MEMORY = 8000, 1 << 30
TOUCHES_FILES = re.compile(r"\b(?:open|Path|os|shutil|glob)\b")
# These change the interpreter for good, so the next program gets a new one.
LEAVES_TRACES = re.compile(r"\b(?:sys|logging|builtins|environ|warnings|getcontext|threading|signal)\b")


class Output(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() > MAX_OUTPUT:
            os._exit(1)
        text.encode()  # as a real stream would
        return super().write(text)


def lay_out(files: "dict[str, str]") -> None:
    for name, text in files.items():
        os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
        with open(name, "wb") as file:
            file.write(text.encode())
    sys.path[0] = os.getcwd()


def run(entry: str, files: "dict[str, str]") -> "tuple[str, str, str]":
    try:
        codes = {
            name: compile(text.encode(), name, "exec", dont_inherit=True) for name, text in files.items()
        }
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return "unparsed", "", ""
    if len(files) > 1 or TOUCHES_FILES.search(files[entry]):
        os.chdir(tempfile.mkdtemp())
    if len(files) > 1:
        lay_out(files)
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = entry
    sys.stdout, sys.stderr = (output := Output()), io.StringIO()
    try:
        exec(codes[entry], vars(module))
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            return "error", "" if output.closed else output.getvalue(), type(error).__name__
    return "ok", "" if output.closed else output.getvalue(), ""


def work(programs: "list[tuple[str, dict[str, str]]]", progress: mmap.mmap, report: int) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    for number in range(int.from_bytes(progress, "big"), len(programs)):
        progress[:] = (number + 1).to_bytes(4, "big")
        # With no handler, either timer ends the process.
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        signal.alarm(WALL_SECONDS)
        entry, files = programs[number]
        os.write(report, json.dumps([number, *run(entry, files)]).encode() + b"\n")
        if len(files) > 1 or LEAVES_TRACES.search(files[entry]):
            return


def main() -> None:
    with open("programs.json") as file:
        programs = json.load(file)
    warnings.simplefilter("ignore")
    sources = "\n".join(files[entry] for entry, files in programs)
    for name in set(re.findall(r"(?m)^\s*(?:import|from) (\w+)", sources)) & PRELOADED:
        __import__(name)
    gc.freeze()
    report, progress = os.dup(1), mmap.mmap(-1, 4)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    while int.from_bytes(progress, "big") < len(programs):
        if os.fork() == 0:
            try:
                work(programs, progress, report)
            finally:
                os._exit(0)
        os.wait()


# Slow to import, and harmless to have imported.
PRELOADED = {
    "argparse",
    "asyncio",
    "dataclasses",
    "decimal",
    "doctest",
    "fractions",
    "logging",
    "pathlib",
    "subprocess",
    "typing",
    "unittest",
}

if __name__ == "__main__":
    main()
