"""The `values` step: records what the changed functions do while the tests run."""

from __future__ import annotations

import atexit
import builtins
import json
import os
import sys
from collections import Counter
from contextlib import suppress
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR, CO_OPTIMIZED
from sys import _getframe
from types import FrameType
from typing import Any, Callable

from . import marks
from .outcomes import EXCHANGE, digest, is_on_purpose, report, steady
from .output import Listener
from .programs import Call, Trial, program, reference
from .seeds import Seeds, in_call_order, parameters_of
from .snapshots import NoSourceError, Snapshots

# Of one function in one process: how many calls are recorded in full at first, then in each test, and in all.
_FIRST, _OF_A_TEST, _MOST = 100, 4, 1200
_MOST_WORK = 30_000  # values that are looked at for those
# Further calls get a glance: they are looked at only as they end, and only if they ran new changed code.
_GLANCES, _GLANCED = 10_000, "+"
_WITH_CODE, _YIELDS = 40, 30
_SUSPENDS = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR
_UNRECORDED = memoryview(b"").__class__  # a context manager that adds no frame


class Recorder:
    def __init__(self, current_test: Callable[[], Any], wanted: set[str] | None) -> None:
        """`wanted` are the calls to record again, as the start of their keys. None records anew."""
        self.snapshots = Snapshots()
        self.listener = Listener()
        self.seeds = Seeds(self.snapshots)
        self.open: dict[int, Record] = {}  # by the id of its frame
        self.wanted = wanted
        self.reported: set[object] = set()
        self.reported_marks: set[int] = set()
        self.work: Counter[str] = Counter()  # by subject
        self._current_test = current_test
        self._counts: dict[object, int] = {}
        self._names: dict[object, tuple[str, str]] = {}  # by test, its name and a digest of it
        self._handlers = marks.handlers(self._hit)
        self._handlers.update(start=self._start, end=self._end, entered=self._entered)
        self._handlers.update({"return": self._returned, "yield": self._yielded})

    def watch(self, subject: str, values: tuple[Any, ...]) -> Any:
        try:
            return self._record(subject, values, _getframe(1)) or _UNRECORDED(b"")
        except Exception:
            return _UNRECORDED(b"")

    def passing(self, kind: str, detail: Any, value: Any) -> Any:
        try:
            if kind == "yieldfrom":
                record = self.open.get(id(_getframe(1)))
                return _Relay(value, record) if record and hasattr(type(value), "__iter__") else value
            self._handlers[kind](detail, value)
        except Exception:
            pass
        return value

    def _record(self, subject: str, values: tuple[Any, ...], frame: FrameType) -> Record | None:
        test = self._current_test()
        ordinal = self._counts[subject, test] = self._counts.get((subject, test), 0) + 1
        if test not in self._names:
            # pytest adds the phase, as in "test_a (call)".
            name = test.decode("utf-8", "replace") if isinstance(test, bytes) else str(test or "")
            self._names[test] = name.rpartition(" (")[0] or name, digest(steady(name, self.snapshots.root))
        place = self._chosen(subject, f"{subject} {self._names[test][1]} {ordinal}", ordinal)
        if not place:
            return None
        record = Record(self, subject, place, self._names[test][0], values, frame)
        if self.wanted is None and not record.is_glance and self._counts[subject] <= _WITH_CODE:
            record.write_as_code(frame)
        self.open[id(frame)] = record
        return record

    def _chosen(self, subject: str, place: str, ordinal: int) -> str:
        """The call's place, with a sign if it gets only a glance. Empty if it is not to be recorded."""
        if self.wanted is not None:
            return next((each for each in (place, place + _GLANCED) if each in self.wanted), "")
        recorded = self._counts.get(subject, 0)
        if recorded < _MOST and (recorded < _FIRST or ordinal <= _OF_A_TEST):
            self.seeds.reached(subject)
            if self.work[subject] < _MOST_WORK:
                self._counts[subject] = recorded + 1
                return place
        glances = self._counts[subject, _GLANCED] = self._counts.get((subject, _GLANCED), 0) + 1
        return place + _GLANCED if glances <= _GLANCES else ""

    def _hit(self, number: int) -> None:
        """A mark belongs to its own function's call, or from a lambda or a class, to the nearest call."""
        frame: FrameType | None = _getframe(3)
        code = frame.f_code if frame else None
        if (
            code
            and code.co_name != "<module>"
            and (code.co_name[0] == "<" or not code.co_flags & CO_OPTIMIZED)
        ):
            while frame and id(frame) not in self.open:
                frame = frame.f_back
        if id(frame) in self.open:
            self.open[id(frame)].marks.add(number)

    def _entered(self, subject: str, values: tuple[Any, ...]) -> None:
        self.seeds.entered(subject, values, _getframe(2), self._current_test())

    def _returned(self, _: int, value: Any) -> None:
        record = self.open.get(id(_getframe(2)))
        if record:
            record.result = value

    def _yielded(self, _: int, value: Any) -> None:
        record = self.open.get(id(_getframe(2)))
        if record:
            record.add_yielded(value)

    def _start(self, file: str, flags: tuple[bool, bool]) -> None:
        """The top level of a file starts."""
        frame, (is_watched, is_test) = _getframe(2), flags
        path = os.path.abspath(frame.f_code.co_filename)
        if not self.snapshots.root and path.endswith("/" + file):
            self.snapshots.root = path[: -len(file) - 1]
            report({"python": sys.executable, "root": self.snapshots.root}, "seeds")
        if is_test:
            self.snapshots.test_files.update([path, frame.f_code.co_filename])
        record = self._record(file, (), frame) if is_watched else None
        if record and frame.f_globals.get("__name__") == "__main__":
            record.code = f"import runpy, sys\nsys.argv = {[file, *sys.argv[1:]]!r}\n"
            record.code += f"runpy.run_path({file!r}, run_name='__main__')"
            record.given = repr(sys.argv[1:])
            atexit.register(record.end_with_process)

    def _end(self, *_: Any) -> None:
        record = self.open.get(id(_getframe(2)))
        if record:
            record.__exit__(None, None, None)


class Record:
    """One call, from its start to its end."""

    def __init__(
        self,
        recorder: Recorder,
        subject: str,
        place: str,
        test: str,
        values: tuple[Any, ...],
        frame: FrameType,
    ) -> None:
        self._recorder, self._subject, self._test, self._values = recorder, subject, test, values
        self._frame = id(frame)
        self._is_test = frame.f_code.co_filename in recorder.snapshots.test_files
        self.is_glance = place.endswith(_GLANCED)
        self.given = "" if self.is_glance else self.look(values)
        self._yielded: list[Any] = []  # in a glance the values, else their texts
        # What others print while it is suspended is not its own, and what a test prints is no behavior.
        is_heard = not self._is_test and not frame.f_code.co_flags & _SUSPENDS
        self._heard_from = recorder.listener.open() if is_heard else None
        self.place = place
        self.marks: set[int] = set()
        self.result: Any = None
        self.code = ""

    def look(self, value: Any) -> str:
        snapshots, before = self._recorder.snapshots, self._recorder.snapshots.work
        text = snapshots.text(value)
        self._recorder.work[self._subject] += snapshots.work - before
        return text

    def add_yielded(self, value: Any) -> None:
        if len(self._yielded) < _YIELDS:
            self._yielded.append(value if self.is_glance else self.look(value))

    def write_as_code(self, frame: FrameType) -> None:
        snapshots, code, module = self._recorder.snapshots, frame.f_code, frame.f_globals["__name__"]
        name = self._subject.partition("::")[2]
        if not name.isidentifier() or self._is_test or code.co_flags & _SUSPENDS or module == "__main__":
            return
        parameters = parameters_of(code)
        snapshots.is_exact = True
        with suppress(NoSourceError):
            arguments = {each: snapshots.source(value) for (each, _), value in zip(parameters, self._values)}
            if snapshots.is_exact and snapshots.root not in repr(arguments) and "/tmp" not in repr(arguments):
                self.code = program(
                    Trial(Call(reference(module, name), in_call_order(parameters), arguments))
                )

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        with suppress(Exception):
            self._finish(error)

    def end_with_process(self) -> None:
        if self._recorder.open.get(self._frame) is self:
            self.__exit__(None, getattr(sys, "last_value", None), None)

    def _finish(self, error: BaseException | None) -> None:
        recorder, root = self._recorder, self._recorder.snapshots.root
        del recorder.open[self._frame]
        lines = [recorder.listener.close(self._heard_from)] if self._heard_from is not None else []
        if self.is_glance and recorder.wanted is None and self.marks <= recorder.reported_marks:
            return
        lines += map(self.look, self._yielded) if self.is_glance else self._yielded
        if error is None:
            lines.append(self.look(self.result))
        elif type(error) is GeneratorExit:
            # When that happens is up to the garbage collector, so the arguments may have changed since.
            self._values = ()
        elif recorder.wanted is not None or is_on_purpose(error, root):
            lines.append("raised " + (type(error).__name__ if self._is_test else self.look(error)))
        else:
            return
        given = digest(steady(self.given, root))
        outcome = steady("\n".join([*lines, self.look(self._values)]), root)
        seen = (self._subject, given, digest(outcome), frozenset(self.marks))
        if recorder.wanted is not None:
            report({"key": f"{self.place} {given}", "outcome": outcome})
        elif self.marks and seen not in recorder.reported:
            recorder.reported.add(seen)
            recorder.reported_marks |= self.marks
            case = {"key": f"{self.place} {given}", "subject": self._subject, "outcome": outcome}
            report({**case, "marks": sorted(self.marks), "code": self.code, "test": self._test})


class _Relay:
    """Stands between `yield from` and its iterator, to see the items."""

    def __init__(self, items: Any, record: Record) -> None:
        self._items, self._record = items, record

    def __iter__(self) -> _Relay:
        self._items = iter(self._items)
        return self

    def __next__(self) -> Any:
        return self._seen(next(self._items))

    def send(self, value: Any) -> Any:
        return self._seen(self._items.send(value))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._items, name)

    def _seen(self, item: Any) -> Any:
        with suppress(Exception):
            self._record.add_yielded(item)
        return item


def install(current_test: Callable[[], Any]) -> None:
    wanted = None
    if os.environ.get("FIXHUNT_REPLAY"):
        with open(EXCHANGE + "/request.json", encoding="utf-8") as file:
            wanted = set(json.load(file))
    recorder = Recorder(current_test, wanted)
    vars(builtins).update(_fixhunt_watch_=recorder.watch, _fixhunt_pass_=recorder.passing)
