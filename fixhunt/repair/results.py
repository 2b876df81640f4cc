"""What the patched code gives for the call that crashed in the regression test, and for variations of it.

Every call in the test is led through a hook of its language, and has the key `SITE.COUNT`. The hook's request
maps keys to variations, each of which gives new values for arguments, by position or name. With an empty
request, the hook reports the innermost call that each exception passes through. Otherwise it reports the
calls that are named, and makes their variations right after them. A report is a line of JSON, a `_Report`,
in a file whose name starts with `calls-`.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import PurePosixPath

from pydantic import BaseModel, JsonValue

from fixhunt.domain.fix import Changes, insert
from fixhunt.domain.repair import CallResult
from fixhunt.languages.language import Language
from fixhunt.languages.test_files import is_test_file
from fixhunt.repair.reproduce import Reproduction
from fixhunt.repair.workbench import RepairWorkbench

MAX_CALLS = 3
MAX_VARIATIONS = 6
_MAX_VARIED_CHARACTERS = 5000
_SHOWN_CHARACTERS = 1000
_ADDRESS = re.compile(r" at 0x[0-9a-f]+|:0x[0-9a-f]{16}")

Arguments = dict[str, JsonValue]


class _Report(BaseModel):
    key: str
    arguments: str  # as the language shows them
    result: str  # starts with "returns", "raises" or "throws"
    plain: Arguments  # with an empty request, the arguments that JSON can carry
    is_variation: bool


class Results:
    """Serves one regression test."""

    def __init__(
        self, test: Reproduction, error_class: str, language: Language, workbench: RepairWorkbench
    ) -> None:
        self._test = test
        self._error_class = error_class
        self._workbench = workbench
        self._callees: dict[str, str] = {}  # by site
        self._watched = {file: self._hooked(file, text, language) for file, text in self._test_files()}
        self._crashes: dict[str, list[Arguments]] | None = None

    def with_fix(self, fix: Changes) -> tuple[CallResult, ...]:
        """Empty if the test's error passes through no call of its own, as when it reads a property."""
        if self._crashes is None:
            self._crashes = self._find_crashes()
        reports = self._run(fix, self._crashes) if self._crashes else []
        results = dict.fromkeys(map(self._result, reports))
        return tuple(islice(results, MAX_CALLS * (1 + MAX_VARIATIONS)))

    def _find_crashes(self) -> dict[str, list[Arguments]]:
        raised = self._run({}, {})
        # A test may expect other exceptions. Whatever its class is called, the crash comes last.
        crashes = [each for each in raised if self._error_class in each.result] or raised[-1:]
        return {each.key: variations(each.plain) for each in crashes[:MAX_CALLS]}

    def _run(self, fix: Changes, request: Mapping[str, list[Arguments]]) -> list[_Report]:
        changes = {**self._workbench.masked(fix), **self._watched}
        run = self._workbench.trials.probe(changes, {"FIXHUNT_CALLS": "1"}, request, self._test.tests or None)
        files = run.result().reports
        reports = []
        for line in (
            line for name in files if name.startswith("calls-") for line in files[name].splitlines()
        ):
            with suppress(ValueError):  # a killed process leaves half a line
                reports.append(_Report.model_validate_json(line))
        return reports

    def _result(self, report: _Report) -> CallResult:
        callee = self._callees.get(report.key.partition(".")[0], "?")
        call, result = (self._shown(text) for text in (f"{callee}({report.arguments})", report.result))
        return CallResult(call, result, report.is_variation)

    def _shown(self, text: str) -> str:
        text = self._workbench.sources.veil.hide(_ADDRESS.sub("", text))
        return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"

    def _test_files(self) -> Iterator[tuple[str, bytes]]:
        """The test's own, and the helpers that they name, in which the call may be."""
        workbench = self._workbench
        own = {file: text for file, text in workbench.masked(self._test.changes).items() if text}
        yield from own.items()
        words = set(re.findall(r"[\w-]+", b" ".join(own.values()).decode(errors="replace")))
        for file in sorted(workbench.sources.files - own.keys()):
            is_named = is_test_file(file) and PurePosixPath(file).stem in words
            text = workbench.trials.workspace.read(file) if is_named else None
            if text:
                yield file, text

    def _hooked(self, file: str, source: bytes, language: Language) -> bytes:
        insertions = []
        for site in language.call_sites(file, source):
            number, mark = len(self._callees), site.mark
            self._callees[str(number)] = " ".join(site.callee.split())
            # At one offset, wrappers end before others start, and the widest starts first.
            insertions.append((mark.start, 1, -mark.end, mark.before % number))
            if mark.after:
                insertions.append((mark.end, 0, -mark.start, mark.after))
        return insert(source, [(offset, text) for offset, *_, text in sorted(insertions)])


def variations(arguments: Arguments) -> list[Arguments]:
    """The arguments again, each time with a small change to one of them."""
    if len(json.dumps(arguments)) > _MAX_VARIED_CHARACTERS:
        return []
    by_argument = [[arguments | {name: new} for new in _near(value)] for name, value in arguments.items()]
    in_turn = filter(None, chain.from_iterable(zip_longest(*by_argument)))
    distinct = {json.dumps(each): each for each in in_turn if each != arguments}
    return list(distinct.values())[:MAX_VARIATIONS]


def _near(value: JsonValue) -> list[JsonValue]:
    match value:
        case bool():
            return [not value]
        case int() | float():
            return [value + 1, value - 1, -value, 0]
        case str():
            gap = "\n" if "\n" in value else " "
            return [f"{value}{gap}a", f"a{gap}{value}", f"{value}{gap}{value}", value[:-1], value[1:], ""]
        case [first, *rest]:
            inner: list[JsonValue] = [[each, *rest] for each in _near(first)[:2]]
            return [[first], [*rest], [first, *rest, first, *rest], [], *inner]
        case dict():
            fewer: list[JsonValue] = [{k: v for k, v in value.items() if k != key} for key in list(value)[:2]]
            changed = [value | {key: new} for key in list(value)[:3] for new in _near(value[key])[:1]]
            return [*changed, *fewer, {}]
    return []
