"""Runs one case's program, and gives what it printed as the outcome."""

from __future__ import annotations

import builtins
import io
import logging
import marshal
import os
import random
import re
import shutil
import signal
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from time import monotonic
from typing import Any, NamedTuple

from . import marks, shown
from .isolation import Guard
from .outcomes import digest, is_in_project, is_on_purpose, steady

CASE_SECONDS, IMPORT_SECONDS = 2, 30
# Lines that make a witness as steady as the case was.
_FROZEN_CLOCK = "import time; time.time = lambda: 1700000000.0\n"
_FROZEN_TIMER = "import time; time.monotonic = time.perf_counter = lambda: 1000.0\n"
_SEEDED = "import random; random.seed(0)\n"


class Result(NamedTuple):
    code: str
    outcome: str
    marks: list[int]
    obstacle: str  # why it is no case
    has_raised: bool


class _Output(io.StringIO):
    def __init__(self, guard: Guard, prefix: str = "") -> None:
        super().__init__()
        self._guard, self._prefix = guard, prefix
        self._bytes = vars(self)["buffer"] = io.BytesIO()

    def write(self, text: str) -> int:
        if self.tell() > 1 << 20:
            self._guard.refuse("it prints too much")
        return super().write(text)

    def text(self) -> str:
        text = self.getvalue() + self._bytes.getvalue().decode("utf-8", "backslashreplace")
        return text and self._prefix + text

    def close(self) -> None:
        pass


class Runner:
    def __init__(self, packages: list[str]) -> None:
        self.root = os.getcwd()
        self.guard = Guard()
        self.hit: set[int] = set()
        self.first_shown: list[Any] = []
        self._needs: set[str] = set()  # of the lines that make a witness steady
        self._slept = 0.0
        self._cache = tempfile.mkdtemp(prefix="code-")
        vars(shown).update(OWN=tuple(packages))
        del sys.path[0]
        sys.argv[:] = ["-"]
        self._install()

    def _install(self) -> None:
        handlers = marks.handlers(self.hit.add)

        def passing(kind: str, detail: Any, value: Any) -> Any:
            handlers[kind](detail, value)
            return value

        def now() -> float:
            if "logging" not in sys._getframe(1).f_code.co_filename:
                self._needs.add(_FROZEN_CLOCK)
            return 1700000000.0

        def elapsed() -> float:
            if not is_in_project(sys._getframe(1).f_code.co_filename, self.root):
                return monotonic()  # a library that waits needs it to go on
            self._needs.add(_FROZEN_TIMER)
            return 1000.0

        def sleep(seconds: float) -> None:
            self._slept += seconds
            if self._slept > 1:
                self.guard.refuse("it sleeps")

        def log(_: Any, record: logging.LogRecord) -> None:
            print("logged", record.levelname, record.getMessage())

        vars(builtins).update(_fixhunt_pass_=passing)
        vars(time).update(time=now, monotonic=elapsed, perf_counter=elapsed, sleep=sleep)
        logging.Logger.handle = log  # type: ignore[assignment]
        logging.root.setLevel(0)
        warnings.showwarning = lambda message, kind, *_: print("warned", kind.__name__, message)
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", ResourceWarning)
        self._compile_from_source()
        self.guard.install()

    def _compile_from_source(self) -> None:
        """Caches by content. A .pyc goes by its source's size and second, which a fix may leave alike."""
        get_code = SourceFileLoader.get_code

        def get_own_code(loader: Any, name: str) -> Any:
            if not is_in_project(loader.path, self.root):
                return get_code(loader, name)
            was_on, self.guard.is_on = self.guard.is_on, False
            try:
                source = loader.get_data(loader.path)
                cached = os.path.join(self._cache, digest(loader.path + source.decode("latin-1")))
                with suppress(OSError, EOFError, ValueError), open(cached, "rb") as file:
                    return marshal.loads(file.read())
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    code = loader.source_to_code(source, loader.path)
                with suppress(OSError), open(cached, "wb") as written:
                    marshal.dump(code, written)
                return code
            finally:
                self.guard.is_on = was_on

        SourceFileLoader.get_code = get_own_code  # type: ignore[assignment]

    def run(
        self, code: str, seconds: float = CASE_SECONDS, tracer: Any = None, imports_first: bool = False
    ) -> Result:
        """With `imports_first`, what the program's imports print is no part of its outcome."""
        for module in re.findall(r"(?m)^from (\S+) import ", code) if imports_first else ():
            if module not in sys.modules:
                self.run(f"import {module}", IMPORT_SECONDS)
        guard = self.guard
        streams = sys.stdin, sys.stdout, sys.stderr
        out, err = _Output(guard), _Output(guard, "\nstderr ")
        self.hit.clear()
        self.first_shown.clear()
        self._needs.clear()
        self._slept, guard.refused = 0, ""
        random.seed(0)
        obstacle, has_raised = "", False
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), out, err
        try:
            try:
                guard.is_on = True
                signal.setitimer(signal.ITIMER_REAL, seconds, 0.2)
                sys.settrace(tracer)
                exec(
                    compile(code, "<case>", "exec", dont_inherit=True),
                    {"show": self._show, "__name__": "__main__"},
                )
            except BaseException as error:
                has_raised = True
                if not is_on_purpose(error, self.root):
                    obstacle = f"it raises {type(error).__name__}: {' '.join(str(error).split())[:100]}"
                print("raised", shown.shown(error), file=out)  # type: ignore[no-untyped-call]
            finally:
                guard.is_on = False
        except BaseException:
            obstacle = obstacle or "its exception could not be shown"
        sys.settrace(None)
        signal.setitimer(signal.ITIMER_REAL, 0)
        sys.stdin, sys.stdout, sys.stderr = streams
        self._clean_up()
        needs = sorted(self._needs) + [_SEEDED] * (random.random() != _FIRST_RANDOM)
        outcome = guard.refused or steady(out.text() + err.text(), self.root).replace(guard.folder, "/tmp")
        code = "".join(line for line in needs if line not in code) + code
        return Result(code, outcome, sorted(self.hit), guard.refused or obstacle, has_raised)

    def _show(self, value: Any) -> None:
        if not self.first_shown:
            self.first_shown.append(value)
        print(shown.shown(value))  # type: ignore[no-untyped-call]

    def _clean_up(self) -> None:
        os.chdir(self.root)
        for name in os.listdir(self.guard.folder):
            path = os.path.join(self.guard.folder, name)
            with suppress(OSError):
                shutil.rmtree(path) if os.path.isdir(path) else os.remove(path)


_FIRST_RANDOM = random.Random(0).random()
