"""Instrumenting JavaScript and TypeScript source, to learn which sites a command runs.

V8's coverage counts offsets in whatever a transformer made of a file, is taken over by c8, and counts the
rest of a block as run when a call in it throws. Marks in the source go through every compiler and bundler.
"""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePosixPath

from fixhunt.domain.fix import Fix, fixes_by_file
from fixhunt.languages.javascript.manifest import PackageJson
from fixhunt.languages.javascript.marks import REPORT, JavaScriptMarker, can_be_marked, marked
from fixhunt.languages.javascript.syntax import grammar_for
from fixhunt.languages.language import NO_TEST, OUTSIDE_RUNNER, Mark, Reach, Read
from fixhunt.languages.outcomes import read_hook_outcomes
from fixhunt.languages.test_files import is_test_file

_SOURCE = re.compile(r"(?:src|source)/(.+)\.[cm]?[jt]sx?|(?:lib/)?(.+)\.(?:[cm]?ts|[jt]sx)")
_BUILT = re.compile(
    r"(?:(?:dist|distribution|lib|build|out|cjs|commonjs|esm|es|umd|src)/)*(.+?)(?:\.min)?\.[cm]?js"
)
_BUNDLES = ("dist/", "distribution/", "umd/")
_NOT_THE_PRODUCT = re.compile(
    r"(?:^|/)(?:\.|[^/]*\.conf(?:ig)?\.|(?:examples?|scripts?|tools|docs?|bench\w*|demos?)/|(?:[Gg]runt|gulp)file)"
)


@dataclass(frozen=True, order=True, slots=True)
class Script:
    """A file that V8 compiled, from a package that bears the name of one of the project's."""

    package: str
    path: str  # within the package
    installed: bool
    fresh: bool  # the command itself wrote it


class Packages:
    def __init__(self, files: Collection[str], read: Read) -> None:
        self._files = files
        self._names = {PurePosixPath(): ""}
        for path in (PurePosixPath(file) for file in files if file.endswith("package.json")):
            name = PackageJson.parse((read(str(path)) or b"").decode("utf-8-sig", "replace")).name
            if name and path.name == "package.json" and not is_test_file(str(path)):
                self._names[path.parent] = name
        self.names = sorted(set(self._names.values()))

    def any_loaded(self, ran: Collection[str], scripts: Iterable[Script]) -> bool:
        """A runner that works in a browser loads only its configuration under Node."""
        paths = [*ran, *(script.path for script in scripts if not script.installed)]
        return any(not _NOT_THE_PRODUCT.search(path) for path in paths)

    def stale(self, fixed: Iterable[str], ran: Collection[str], scripts: Iterable[Script]) -> dict[str, str]:
        loaded: dict[str, list[Script]] = {}
        for script in sorted(scripts):
            loaded.setdefault(script.package, []).append(script)
        stale = {}
        sources, with_fixes, running = (self._by_package(files) for files in (self._files, fixed, ran))
        for folder, paths in with_fixes.items():
            own = loaded.get(self._names[folder], [])
            found = _stale_in(paths, sources.get(folder, set()), running.get(folder, set()), own)
            for path, script in sorted(found.items()):
                place = PurePosixPath("node_modules", script.package) if script.installed else folder
                stale[str(folder / path)] = str(place / script.path)
        return stale

    def _by_package(self, files: Iterable[str]) -> dict[PurePosixPath, set[str]]:
        grouped: dict[PurePosixPath, set[str]] = {}
        for path in map(PurePosixPath, files):
            folder = next(parent for parent in path.parents if parent in self._names)
            if _is_product(inner := str(path.relative_to(folder))):
                grouped.setdefault(folder, set()).add(inner)
        return grouped


def _stale_in(fixed: set[str], files: set[str], ran: set[str], scripts: list[Script]) -> dict[str, Script]:
    own = [script for script in scripts if not script.installed and _is_product(script.path)]
    if not (own or ran):
        # A tool may depend on a release of this very package, which is harmless beside the checkout's own.
        installed = [script for script in scripts if script.installed and script.package]
        return dict.fromkeys(fixed, installed[0]) if installed else {}
    loaded = ran | {script.path for script in own}
    old = [script for script in own if not script.fresh and not _SOURCE.fullmatch(script.path)]
    outputs = [(script, _BUILT.fullmatch(script.path)) for script in old]
    builds = {built[1]: script for script, built in outputs if built}
    stems = {source.string: source[1] or source[2] for source in map(_SOURCE.fullmatch, files) if source}
    stale = {file: builds[stems[file]] for file in fixed - loaded if stems.get(file) in builds}
    if loaded.isdisjoint(stems) and not any(script.fresh for script in own):
        # A bundle holds many sources under one name.
        names = set(stems.values())
        bundles = [
            script for name, script in builds.items() if name in names or script.path.startswith(_BUNDLES)
        ]
        in_sources = [file for file in fixed if file in stems and "/" in file]
        return (dict.fromkeys(in_sources, bundles[0]) if bundles else {}) | stale
    return stale


def _is_product(path: str) -> bool:
    return not (is_test_file(path) or _NOT_THE_PRODUCT.search(path) or path.endswith(".d.ts"))


DECLARATIONS = re.compile(r"\.d\.[cm]?ts$")
_ASSERTION = " :: "  # follows the test's name in the id of one of tape's assertions


class JavaScriptProbe:
    def __init__(
        self,
        files: Collection[str],
        read: Read,
        fixes: Sequence[Fix],
        further: Mapping[str, Sequence[Mark]] | None = None,
        first_number: int = 0,
    ) -> None:
        """`further` are the examiner's marks by file, which have the numbers below `first_number`."""
        self._further = further or {}
        self._first_number = first_number
        self._packages = Packages(files, read)
        self.env = {"FIXHUNT_MARKS": json.dumps(self._packages.names)}
        self.changes: dict[str, bytes] = {}
        self._numbers: dict[tuple[str, Mark], int] = {}
        self._loading: dict[str, int] = {}
        self._marks: dict[Fix, frozenset[int] | None] = {}
        self._by_file = fixes_by_file(fixes)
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
        if not grammar or DECLARATIONS.search(file) or not can_be_marked(source):
            return
        root = grammar.parse(source)
        if not root:
            return
        marker = JavaScriptMarker(root, source)
        used = {marker.loading}
        self._loading[file] = self._number(file, marker.loading)
        for fix in fixes:
            marks = marker.marks_for(fix)
            used |= marks or set()
            self._marks[fix] = None if marks is None else frozenset(self._number(file, m) for m in marks)
        own = [replace(mark, before=mark.before % (REPORT % self._number(file, mark))) for mark in used]
        self.changes[file] = marked(source, [*own, *self._further.get(file, ())])

    def _number(self, file: str, mark: Mark) -> int:
        return self._numbers.setdefault((file, mark), self._first_number + len(self._numbers))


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
