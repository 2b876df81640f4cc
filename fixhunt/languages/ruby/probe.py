"""Instrumenting Ruby source, to learn which tests run each site.

Ruby's own coverage can be started only once, so it would lose to SimpleCov, and it knows nothing of `&&`,
`||` or default arguments. Marks in the source have neither limit.
"""

import json
from collections.abc import Collection, Mapping, Sequence

from fixhunt.domain.fix import Fix
from fixhunt.languages.language import NO_TEST, OUTSIDE_RUNNER, SOME_TEST, Reach, Read
from fixhunt.languages.marking import NUMBER, PROBING, MarkedFiles
from fixhunt.languages.ruby.marks import REPORT, RubyMarker, first_statement
from fixhunt.languages.ruby.syntax import GRAMMAR

_LOADING = REPORT.replace(NUMBER, b"0") + b";"


class RubyProbe:
    def __init__(self, files: Collection[str], read: Read, fixes: Sequence[Fix]) -> None:
        self.env = PROBING
        self.changes: dict[str, bytes] = {}
        self._marked = MarkedFiles(read, fixes, _marker_for)
        for file in self._marked.insertions:
            root = GRAMMAR.parse(read(file) or b"")
            first = first_statement(root) if root else None
            if first:
                self.changes[file] = self._marked.text_of(file, (first.start_byte, _LOADING))

    def read(self, reports: Mapping[str, bytes]) -> Reach:
        return self._marked.reach(_tests_by_mark(reports.get("marks.log", b"")))


def _marker_for(source: bytes) -> RubyMarker | None:
    root = GRAMMAR.parse(source)
    return RubyMarker(root, source) if root else None


def _tests_by_mark(log: bytes) -> dict[int, set[str]]:
    """All processes write to one log, so a mark belongs to the test that started before it."""
    tests: dict[int, set[str]] = {}
    between_tests: set[tuple[str, int]] = set()  # each with its process
    runners: set[str] = set()
    pending: set[int] = set()
    running, overlapped = 0, False
    for line in log.decode(errors="replace").split("\n")[:-1]:
        match line.split(" ", 2):
            case [process, "started"]:
                runners.add(process)
                overlapped = running > 0
                running += 1
            case [_, "passed" | "failed" | "skipped" as outcome, test]:
                for number in pending:
                    # A skipped or pending test could not have objected.
                    heard = [] if outcome == "skipped" else [SOME_TEST if overlapped else _id(test)]
                    tests.setdefault(number, set()).update(heard)
                pending = set()
                running = max(running - 1, 0)
            case [_, mark] if mark.isdecimal() and running:
                pending.add(int(mark))
            case [process, mark] if mark.isdecimal():
                between_tests.add((process, int(mark)))
    for process, number in between_tests:
        if process in runners or not runners:
            tests.setdefault(number, set()).add(NO_TEST if runners else SOME_TEST)
    # Rake and Bundler load some of the project too, which is no step of its own if the tests load the same.
    return {number: {OUTSIDE_RUNNER} for _, number in between_tests} | tests


def _id(quoted: str) -> str:
    try:
        return str(json.loads(quoted))
    except (ValueError, RecursionError):
        return SOME_TEST
