"""Makes pytest and unittest report the exception behind each failing test, whatever they print."""

from builtins import open  # noqa: UP029  (held here because tests mock it)
from json import dumps
from traceback import walk_tb
from typing import Any


def hook(module: Any, exchange: str, only: str) -> None:
    def report(test: str, error: BaseException) -> None:
        frames = [(f.f_code.co_filename, line, f.f_code.co_name) for f, line in walk_tb(error.__traceback__)]
        name = type(error).__module__ + "." + type(error).__qualname__
        try:
            message = str(error)
        except Exception:
            message = ""
        with open(exchange + "/raised.jsonl", "a") as file:
            file.write(dumps([test, [name], message, frames[::-1]]) + "\n")

    if hasattr(module, "TextTestResult"):
        for method in ("addError", "addFailure", "addSubTest"):
            watch_unittest(module.TextTestResult, method, report)
    elif hasattr(getattr(module, "TestReport", None), "from_item_and_call"):
        watch_pytest(module.TestReport, report)


def watch_unittest(result: type, name: str, report: Any) -> None:
    method = getattr(result, name)

    def watched(self: object, *arguments: Any, **named: Any) -> None:
        test, error = [*arguments, *named.values()][-2:]
        if error:
            report(test.id(), error[1])  # first, since unittest cuts frames off the traceback
        method(self, *arguments, **named)

    setattr(result, name, watched)


def watch_pytest(test_report: Any, report: Any) -> None:
    make = test_report.from_item_and_call.__func__

    def watched(cls: type, item: Any, call: Any) -> Any:
        made = make(cls, item, call)
        if made.failed and call.excinfo:
            report(item.nodeid, call.excinfo.value)
        return made

    test_report.from_item_and_call = classmethod(watched)
