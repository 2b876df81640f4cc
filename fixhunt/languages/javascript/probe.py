"""Instrumenting JavaScript and TypeScript source, to learn which sites a command runs.

V8's coverage counts offsets in whatever a transformer made of a file, is taken over by c8, and counts the
rest of a block as run when a call in it throws. Marks in the source go through every compiler and bundler.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache

from fixhunt.domain.fix import Edit, Fix, splice
from fixhunt.languages.javascript.copies import Packages, Script
from fixhunt.languages.javascript.marks import Marker
from fixhunt.languages.javascript.syntax import grammar_for
from fixhunt.languages.language import NO_TEST, OUTSIDE_RUNNER, Mark, Reach, Read
from fixhunt.languages.outcomes import read_hook_outcomes

# It is ES5, passes any type checker, needs nothing in scope, and does nothing where the hook is missing.
_REPORT = b"Object(Object(globalThis)._fixhunt_)[%d]=1"
_SHADOWING = re.compile(rb"\b(?:var|let|const|class|function|import)\s+(?:Object|globalThis)\b")
_DECLARATIONS = re.compile(r"\.d\.[cm]?ts$")
_ASSERTION = " :: "  # follows the test's name in the id of one of tape's assertions


class JavaScriptProbe:
    def __init__(self, files: Collection[str], read: Read, fixes: Sequence[Fix]) -> None:
        self._packages = Packages(files, read)
        self.env = {"FIXHUNT_MARKS": json.dumps(self._packages.names)}
        self.changes: dict[str, bytes] = {}
        self._numbers: dict[tuple[str, Mark], int] = {}
        self._loading: dict[str, int] = {}
        self._marks: dict[Fix, frozenset[int] | None] = {}
        self._by_file: dict[str, list[Fix]] = {}
        for fix in fixes:
            self._by_file.setdefault(fix.file, []).append(fix)
        for file, own in self._by_file.items():
            self._instrument(file, read(file) or b"", own)

    def read(self, reports: Mapping[str, bytes]) -> Reach:
        tests, scripts = _read_marks(reports)
        assertions: dict[str, list[str]] = {}
        for test in read_hook_outcomes(reports):
            assertions.setdefault(test.partition(_ASSERTION)[0], []).append(test)
        if assertions:  # with no runner that we know, any process may be the one that tests
            assertions[OUTSIDE_RUNNER] = [OUTSIDE_RUNNER]

        @cache
        def ids(names: frozenset[str]) -> frozenset[str]:
            # A name that no outcome bears would pass for a test that can't have been set aside.
            return frozenset(test for name in names for test in assertions.get(name, [NO_TEST]))

        ran = {file for file, number in self._loading.items() if number in tests}
        stale = self._packages.stale(self._by_file, ran, scripts)
        if not self._packages.any_loaded(ran, scripts):
            return Reach(stale=stale)
        reached = {}
        for fix, numbers in self._marks.items():
            names = frozenset(name for number in numbers or () for name in tests.get(number, ()))
            if numbers is not None or fix.file not in ran:
                reached[fix] = ids(names)
        return Reach(True, reached, stale)

    def _instrument(self, file: str, source: bytes, fixes: Sequence[Fix]) -> None:
        grammar = grammar_for(file)
        if not grammar or _DECLARATIONS.search(file) or _SHADOWING.search(source):
            return
        root = grammar.parse(source)
        if not root:
            return
        marker = Marker(root, source)
        used = {marker.loading}
        self._loading[file] = self._number(file, marker.loading)
        for fix in fixes:
            marks = marker.marks_for(fix)
            used |= marks or set()
            self._marks[fix] = None if marks is None else frozenset(self._number(file, m) for m in marks)
        # At one offset: the narrowest wrapper ends first, then statements' marks, then the widest starts.
        insertions = [
            (mark.end, 0, -mark.start, mark.after == b"}", mark.after) for mark in used if mark.after
        ]
        for mark in used:
            text = mark.before % (_REPORT % self._number(file, mark))
            insertions.append((mark.start, 1 + bool(mark.after), -mark.end, mark.after != b"}", text))
        texts: dict[int, bytes] = {}
        for offset, *_, text in sorted(insertions):
            texts[offset] = texts.get(offset, b"") + text
        self.changes[file] = splice(source, [Edit(offset, offset, text) for offset, text in texts.items()])

    def _number(self, file: str, mark: Mark) -> int:
        return self._numbers.setdefault((file, mark), len(self._numbers))


def _read_marks(reports: Mapping[str, bytes]) -> tuple[dict[int, set[str]], set[Script]]:
    tests: dict[int, set[str]] = {}
    scripts = set()
    for report in (reports[name] for name in reports if name.startswith("marks-")):
        lines = report.splitlines()
        test = no_test = NO_TEST if b"true" in lines else OUTSIDE_RUNNER
        for line in lines:
            with suppress(ValueError, RecursionError):  # a killed process leaves half a line
                match int(line) if line.isdigit() else json.loads(line):
                    case [str(package), str(path), bool(installed), bool(fresh)]:
                        scripts.add(Script(package, path, installed, fresh))
                    case str(current):
                        test = current or no_test
                    case int(number) if number is not True:
                        tests.setdefault(number, set()).add(test)
    return tests, scripts
