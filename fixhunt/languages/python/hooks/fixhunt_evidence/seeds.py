"""Notes, as source, the arguments that the project's functions get under its tests. Calls start from them."""

from __future__ import annotations

from contextlib import suppress
from inspect import CO_VARARGS, CO_VARKEYWORDS, Parameter
from types import CodeType, FrameType
from typing import Any

from .outcomes import report
from .programs import argument_list, reference
from .snapshots import NoSourceError, Snapshots

_OF_A_FUNCTION, _OF_A_FUNCTION_IN_A_TEST, _LOOKS_AT_A_FUNCTION = 30, 3, 400
_CALLS_BY_A_TEST, _HISTORY = 60, 8


def parameters_of(code: CodeType) -> list[tuple[str, Any]]:
    """Names and kinds, in the order of the code object's names."""
    kinds: list[Any] = [Parameter.POSITIONAL_OR_KEYWORD] * code.co_argcount
    kinds += [Parameter.KEYWORD_ONLY] * code.co_kwonlyargcount
    kinds += [Parameter.VAR_POSITIONAL] if code.co_flags & CO_VARARGS else []
    kinds += [Parameter.VAR_KEYWORD] if code.co_flags & CO_VARKEYWORDS else []
    return list(zip(code.co_varnames, kinds))


def in_call_order(parameters: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    return sorted(parameters, key=lambda parameter: parameter[1])


class Seeds:
    def __init__(self, snapshots: Snapshots) -> None:
        self._snapshots = snapshots
        self._files: set[str] = set()  # of the functions that have run
        self._test: object = None
        self._in_test: dict[str, int] = {}  # calls by function; the empty name counts the test's own
        self._looks: dict[str, int] = {}
        self._reported: dict[str, set[str]] = {}
        self._histories: dict[int, list[Any]] = {}  # by an object's id, the methods that tests called on it
        self._outermost: dict[str, Any] | None = None  # the last call that came from outside

    def entered(self, subject: str, values: tuple[Any, ...], frame: FrameType, test: object) -> None:
        if test != self._test:
            self._test, self._in_test, self._outermost = test, {}, None
        count = self._in_test[subject] = self._in_test.get(subject, 0) + 1
        is_outermost = frame.f_back is None or frame.f_back.f_code.co_filename not in self._files
        if is_outermost:
            self._files.add(frame.f_code.co_filename)
            self._in_test[""] = self._in_test.get("", 0) + 1
            if self._in_test[""] <= _CALLS_BY_A_TEST:
                self._outermost = self._note(subject, values, frame.f_code, is_outermost=True)
                return
            self._outermost = None
        if count <= _OF_A_FUNCTION_IN_A_TEST and self._looks.get(subject, 0) < _LOOKS_AT_A_FUNCTION:
            self._looks[subject] = self._looks.get(subject, 0) + 1
            self._files.add(frame.f_code.co_filename)
            self._note(subject, values, frame.f_code, is_outermost=False)

    def reached(self, subject: str) -> None:
        """A changed function runs, so the call from outside is one way to reach it."""
        if self._outermost and self._outermost["is_whole"]:
            self._report(f"to {subject}", {**self._outermost, "reaches": subject})

    def _note(self, subject: str, values: tuple[Any, ...], code: CodeType, *, is_outermost: bool) -> Any:
        parameters = parameters_of(code)
        is_method = bool(parameters) and parameters[0][0] in ("self", "cls", "mcs")
        is_constructor = is_method and code.co_name == "__init__"
        arguments = {}
        for (name, _), value in list(zip(parameters, values))[is_constructor:]:
            with suppress(NoSourceError):
                arguments[name] = self._snapshots.source(value)
        is_whole = len(arguments) == len(parameters) - is_constructor
        seed: dict[str, Any] = {"subject": subject, "arguments": arguments, "is_whole": is_whole}
        if is_constructor:
            self._constructed(values[0], code, seed)
        elif is_method:
            history = self._histories.get(id(values[0]), [])
            seed["history"] = list(history)
            if is_outermost and is_whole and len(history) < _HISTORY:
                history.append([code.co_name, {n: s for n, s in arguments.items() if n != "self"}])
        self._report(subject, seed)
        return seed

    def _constructed(self, instance: Any, code: CodeType, seed: dict[str, Any]) -> None:
        kind = type(instance)
        if getattr(kind.__init__, "__code__", None) is not code:
            return  # a subclass passes these on
        self._snapshots.built.pop(id(instance), None)
        if seed["is_whole"]:
            given = argument_list(in_call_order(parameters_of(code)[1:]), seed["arguments"])
            call = f"{reference(kind.__module__, kind.__qualname__)}({given})"
            if "<locals>" not in kind.__qualname__:
                self._snapshots.built[id(instance)] = kind, call
                self._histories[id(instance)] = []

    def _report(self, group: str, seed: dict[str, Any]) -> None:
        reported = self._reported.setdefault(group, set())
        if len(reported) < _OF_A_FUNCTION and repr(seed) not in reported:
            reported.add(repr(seed))
            report(seed, "seeds")
