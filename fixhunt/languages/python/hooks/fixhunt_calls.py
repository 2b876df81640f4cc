"""Reports what a test's calls give. fixhunt/repair/results.py describes the request and the reports."""

from __future__ import annotations

import json
import os
from collections import Counter
from contextlib import suppress
from inspect import iscoroutine
from typing import Any, Callable, Iterator

_EXCHANGE = os.environ["FIXHUNT_EXCHANGE"]
with open(_EXCHANGE + "/request.json", encoding="utf-8") as _file:
    _WANTED: dict[str, list[dict[str, Any]]] = json.load(_file)
_counts: Counter[int] = Counter()
_reported: list[BaseException] = []


def at(site: int, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        _counts[site] += 1
        return _Call(f"{site}.{_counts[site]}", function, args, kwargs).make()

    return call


class _Call:
    def __init__(self, key: str, function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> None:
        self.key, self.function, self.args, self.kwargs = key, function, args, kwargs
        # Both are taken now, since the call may change its arguments.
        self.shown = self._arguments() if key in _WANTED else ""
        given = {**{str(place): value for place, value in enumerate(args)}, **kwargs}
        self.plain = {} if _WANTED else dict(_plain(given))
        self.is_variation = False

    def make(self) -> Any:
        try:
            result = self.function(*self.args, **self.kwargs)
        except Exception as error:
            self._raised(error)
            raise
        if iscoroutine(result):
            return self._awaited(result)
        self._returned(result)
        for variation in self._variations():
            with suppress(Exception):
                variation.make()
        return result

    async def _awaited(self, coroutine: Any) -> Any:
        try:
            result = await coroutine
        except Exception as error:
            self._raised(error)
            raise
        self._returned(result)
        for variation in self._variations():
            with suppress(Exception):
                await variation.make()
        return result

    def _variations(self) -> Iterator[_Call]:
        for values in [] if self.is_variation else _WANTED.get(self.key, []):
            args = [values.get(str(place), value) for place, value in enumerate(self.args)]
            kwargs = {name: values.get(name, value) for name, value in self.kwargs.items()}
            variation = _Call(self.key, self.function, args, kwargs)
            variation.is_variation = True
            yield variation

    def _arguments(self) -> str:
        named = (f"{name}={_shown(value)}" for name, value in self.kwargs.items())
        return ", ".join([*map(_shown, self.args), *named])

    def _returned(self, result: Any) -> None:
        if self.key in _WANTED:
            self._report("returns " + _shown(result))

    def _raised(self, error: Exception) -> None:
        is_innermost = not any(error is each for each in _reported)
        if self.key in _WANTED or (is_innermost and not _WANTED):
            _reported.append(error)
            self._report(f"raises {type(error).__name__}: {error}")

    def _report(self, result: str) -> None:
        entry = {"key": self.key, "arguments": self.shown, "result": result, "plain": self.plain}
        file = os.open(f"{_EXCHANGE}/calls-{os.getpid()}", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        os.write(file, json.dumps({**entry, "is_variation": self.is_variation}).encode() + b"\n")
        os.close(file)


def _plain(given: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Copies of the arguments that JSON gives back as they are."""
    for name, value in given.items():
        if type(value) in (str, int, float, bool, list, dict):
            with suppress(Exception):
                copy = json.loads(json.dumps(value, allow_nan=False))
                if repr(copy) == repr(value):
                    yield name, copy


def _shown(value: Any) -> str:
    try:
        text = repr(value)
        says_nothing = text == object.__repr__(value)
        return f"{type(value).__name__}({getattr(value, '__dict__', '')})" if says_nothing else text
    except Exception:
        return f"<{type(value).__name__}>"
