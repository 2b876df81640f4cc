"""Overhears what is printed, logged and warned of while a recorded call runs, and passes it all on."""

from __future__ import annotations

import re
import sys
import warnings
from contextlib import suppress
from typing import Any, Callable

_PLAIN = (str, int, float, bool, bytes, type(None))
_LINE_NUMBERS = re.compile(r"(?<=line )\d+|(?<=\.py:)\d+")  # which a fix may move


class Listener:
    """While any call is open, `heard` grows."""

    def __init__(self) -> None:
        self.heard: list[str] = []
        self._open = 0
        self._patches: list[tuple[Any, str, Any, Any]] = []

    def open(self) -> int:
        """Where this call's part of `heard` starts."""
        self._open += 1
        self._overhear(sys.stdout, "write", lambda text: text)
        self._overhear(sys.stderr, "write", lambda text: "\nstderr " + _LINE_NUMBERS.sub("", text))
        if self._open == 1:
            self._overhear(warnings, "_showwarnmsg", _warning)
            self._overhear(getattr(sys.modules.get("logging"), "Logger", None), "callHandlers", _log_record)
        return len(self.heard)

    def close(self, start: int) -> str:
        text = "".join(self.heard[start:])
        self._open -= 1
        if not self._open:
            self.heard.clear()
            while self._patches:
                owner, name, own, patch = self._patches.pop()
                if vars(owner).get(name) is patch:
                    setattr(owner, name, own) if own else delattr(owner, name)
        return text

    def _overhear(self, owner: Any, name: str, describe: Callable[..., str]) -> None:
        is_stream = name == "write"
        if is_stream and type(owner).__module__ not in ("_io", "_pytest.capture"):
            return  # a mock, perhaps
        if owner is None or any(owner is patched for patched, *_ in self._patches):
            return
        original = getattr(owner, name)

        def patch(*arguments: Any) -> Any:
            with suppress(Exception):
                if len(self.heard) < 10_000:
                    self.heard.append("" + describe(*arguments))
            return original(*arguments)

        self._patches.append((owner, name, vars(owner).get(name), patch))
        setattr(owner, name, patch)


def _warning(warning: Any) -> str:
    if warning.category is ResourceWarning:  # comes whenever garbage is collected
        return ""
    texts = [each for each in warning.message.args if type(each) is str]
    return f"\nwarned {warning.category.__name__} {texts}\n"


def _log_record(_: Any, record: Any) -> str:
    # Putting other values into the message would run their code. Whether the caller did that is no matter.
    is_plain = type(record.args) is tuple and all(type(each) in _PLAIN for each in (record.msg, *record.args))
    return f"\nlogged {record.levelname} {record.getMessage() if is_plain else ''}\n"
