"""Instrumenting a Python project's source, to learn which files and sites a command runs.

A tracer would have to be installed into the project's interpreter, and would lose to the project's own
coverage tool. Marks in the source reach every interpreter, subprocess and built copy that loads it.
"""

import io
import json
import tokenize
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from fixhunt.domain.fix import Changes, Fix, insert
from fixhunt.languages.language import NO_TEST, OUTSIDE_RUNNER, Mark, Reach, Read
from fixhunt.languages.python.marks import marks_for
from fixhunt.languages.python.syntax import Spans, parse
from fixhunt.languages.registry import HOOKS

RECORDER = (HOOKS["python"] / "fixhunt_probe.py").read_text(encoding="utf-8")
# In a process that was started without the probe's variables, what was put into the source does nothing.
_IDLE = (
    b"__builtins__.update(_fixhunt_=lambda *_: 0, _fixhunt_pass_=lambda *given: given[-1],"
    b" _fixhunt_watch_=lambda *_: memoryview(b''))"
)
HEADER = (
    b'hasattr(__import__("builtins"), "_fixhunt_") or '
    b'exec(__import__("os").environ.get("FIXHUNT_PROBE", "%b"), {})' % _IDLE
)
_BUILD_OUTPUT = ("build/", "dist/")


class PythonProbe:
    def __init__(
        self,
        files: Collection[str],
        read: Read,
        fixes: Sequence[Fix],
        more: Mapping[str, Sequence[tuple[Mark, bytes]]] | None = None,
    ) -> None:
        """`more` are other marks to put in, by file, each with the call that reports it."""
        self._more = more or {}
        self.env = {"FIXHUNT_PROBE": RECORDER}
        self._files = files
        self._read = read
        self._numbers: dict[tuple[str, Mark | None], int] = {}
        self._marks: dict[Fix, list[int] | None] = {}
        by_file: dict[str, list[Fix]] = {f: [] for f in files if not f.startswith(_BUILD_OUTPUT)}
        # A notebook gets no marks, so whether its sites ran stays unknown.
        for fix in (fix for fix in fixes if not fix.file.endswith(".ipynb")):
            by_file.setdefault(fix.file, []).append(fix)
            self._marks[fix] = None
        sources = {file: read(file) for file in by_file if file.endswith(".py")}
        self.changes: Changes = {
            file: self._instrument(file, source, by_file[file])
            for file, source in sources.items()
            if source is not None
        }

    def read(self, reports: Mapping[str, bytes]) -> Reach:
        tests: dict[int, set[str]] = {}
        foreign: set[tuple[str, str, int]] = set()
        for name, report in reports.items():
            lines = report.splitlines() if name.startswith("marks-") else []
            test = no_test = OUTSIDE_RUNNER if b"null" in lines else NO_TEST
            for line in lines:
                with suppress(ValueError, TypeError):  # a killed process leaves half a line
                    match int(line) if line.isdigit() else json.loads(line):
                        case int(number):
                            tests.setdefault(number, set()).add(test)
                        case str(current):
                            test = current or no_test
                        case [str(module), str(path), int(size)]:
                            foreign.add((module, path, size))
        reached = {}
        for fix, numbers in self._marks.items():
            if self._numbers.get((fix.file, None)) not in tests:
                reached[fix] = frozenset[str]()
            elif numbers is not None:
                reached[fix] = frozenset[str]().union(*(tests.get(number, ()) for number in numbers))
        fixed = {fix.file for fix in self._marks}
        return Reach(bool(tests), reached, stale_files(fixed, self._files, self._read, foreign))

    def _instrument(self, file: str, source: bytes, fixes: Sequence[Fix]) -> bytes:
        spans = Spans(source)
        header = spans.line_start(first_line_of_code(source))
        loading = HEADER + b"; _fixhunt_(%d, True)" % self._number(file, None)
        calls: dict[Mark, bytes] = {}
        tree = parse(source) if fixes else None
        for fix in fixes if tree else ():
            marks = marks_for(fix, tree, spans) if tree else None
            if marks is None:
                continue
            self._marks[fix] = [
                self._number(file, mark if mark.start >= header and mark.before else None) for mark in marks
            ]
            for mark in (mark for mark in marks if mark.start >= header and mark.before):
                calls[mark] = b"_fixhunt_(%d)" % self._number(file, mark)
        return marked(source, loading, [*calls.items(), *self._more.get(file, ())])

    def _number(self, file: str, mark: Mark | None) -> int:
        """None is the mark of loading the file."""
        return self._numbers.setdefault((file, mark), len(self._numbers))


def marked(source: bytes, header: bytes, marks: Sequence[tuple[Mark, bytes]]) -> bytes:
    """The source with a line before its first code, and with each mark's call in its place."""
    start = Spans(source).line_start(first_line_of_code(source))
    is_mid_line = source[:start].strip(b"\xef\xbb\xbf") and source[start - 1] not in b"\r\n"
    # At one offset: the header, ends of expressions, statements' marks, then the widest expression.
    insertions = {(start, 0, 0, 0): (b"\n" if is_mid_line else b"") + header + b"\n"}
    for index, (mark, call) in enumerate(marks):
        insertions[mark.start, 3 if mark.after else 2, -mark.end, index] = mark.before % call
        if mark.after:
            insertions[mark.end, 1, -mark.start, -index] = mark.after
    return insert(source, [(offset, text) for (offset, *_), text in sorted(insertions.items())])


def first_line_of_code(source: bytes) -> int:
    """The line after the docstring and the __future__ imports, which must stay first."""
    text = io.StringIO(source.decode("utf-8-sig", "replace"), newline=None)
    line: list[tokenize.TokenInfo] = []
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(text.readline):
            if token.type == tokenize.NEWLINE:
                line = []
            elif token.type not in (tokenize.COMMENT, tokenize.NL):
                line.append(token)
                is_future = [t.string for t in line[:2]] == ["from", "__future__"][: len(line)]
                if not is_future and token.type != tokenize.STRING and token.string not in ("(", ")", ";"):
                    return line[0].start[0]
    return len(source) + 1


_SOURCE_FOLDERS = ("src", "lib", "python")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
# Names that many unrelated packages and folders share.
_GENERIC = frozenset({"conftest", "setup", "test", "tests", "docs", "examples", "sitecustomize"})


def stale_files(
    fixed: Iterable[str], files: Collection[str], read: Read, foreign: Iterable[tuple[str, str, int]]
) -> dict[str, str]:
    """`foreign` has the name, path and size of each imported module that is not one of the copy's files."""
    known = set(files)
    by_name: dict[str, list[tuple[str, int]]] = {}
    for module, path, size in sorted(foreign):
        by_name.setdefault(module, []).append((path, size))
    stale = {}
    for file in sorted(name for name in fixed if name.endswith(".py")):
        module_path = PurePosixPath(file.removesuffix(".py").removesuffix("/__init__"))
        # A namespace package has no __init__.py, so any folder above that isn't a package may be the root.
        for root in (folder for folder in module_path.parents if str(folder / "__init__.py") not in known):
            parts = module_path.relative_to(root).parts
            if not parts or parts[0] in _GENERIC:
                continue
            in_package = str(root / parts[0] / "__init__.py") in known
            for path, size in by_name.get(".".join(parts), ()):
                # Elsewhere, a lone script may share its name with a library by chance.
                alike = in_package or 0 < size == len(read(file) or b"")
                if _is_import_root(root, known) or (alike and not _is_vendored(root)):
                    stale[file] = path
    return stale


def _is_import_root(folder: PurePosixPath, files: Collection[str]) -> bool:
    if folder.name in _SOURCE_FOLDERS:
        folder = folder.parent
    return not folder.name or (not _is_vendored(folder) and any(str(folder / n) in files for n in _MANIFESTS))


def _is_vendored(folder: PurePosixPath) -> bool:
    return any(
        word in part for part in folder.parts for word in ("vendor", "third", "extern", "test", "fixture")
    )
