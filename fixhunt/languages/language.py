"""What a scan needs of a language, and the terms in which it asks."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Protocol

from fixhunt.domain.fix import Changes, Fix
from fixhunt.languages.examiner import Examiner
from fixhunt.languages.runtimes import OldestRuntime
from fixhunt.project import Project

Read = Callable[[str], bytes | None]

NO_TEST = ""  # stands for code that ran outside any test, or under a runner that doesn't say
UNPARSABLE = b'\n) ] } "broken on purpose by fixhunt\n'  # in any language
SOME_TEST = "<some test>"  # stands for a test that the marks can't name, and which may be one that fails
OUTSIDE_RUNNER = "<outside the test runner>"  # stands for another step of the command


@dataclass(frozen=True, slots=True)
class Recipe:
    run: str | None = None
    setup: str | None = None
    programs: str | None = None  # a folder of the project that goes first on PATH
    # Its set-up is stricter than need be. If that fails, a later recipe has the more telling error.
    is_tentative: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Failure:
    """How a recipe went wrong."""

    output: str
    in_setup: bool  # or else in the tests
    passed: int = 0  # tests that did, though too few


@dataclass(frozen=True, slots=True)
class Situation:
    """What detection goes by."""

    project: Project
    run: str | None  # already chosen, like `setup`
    setup: str | None
    own: bool  # the user's own checkout, which is likely to be set up already
    succeeds: Callable[[str], bool]  # tries a shell command in a copy
    failed_setups: Mapping[str, str] = field(default_factory=dict)  # and their output; grows as they fail
    failures: Sequence[Failure] = ()  # of the recipes so far, so that the next can answer the last


@dataclass(frozen=True, slots=True)
class Reach:
    """What an instrumented run showed."""

    loaded: bool = False  # some file of the copy was
    tests: Mapping[Fix, frozenset[str]] = field(default_factory=dict)  # that ran each fix; absent if unknown
    stale: Mapping[str, str] = field(default_factory=dict)  # a file with fixes, and what was loaded instead
    unrepeated: frozenset[str] = frozenset()  # tests that no other run got to, and that prove nothing
    # Where this run is all the evidence: the tests that ran each part of a fix. Every part must have run.
    parts: Mapping[Fix, Sequence[frozenset[str]]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Mark:
    """`before` goes in at `start` and `after` at `end`. In `before`, %s stands for what reports."""

    start: int
    before: bytes
    end: int = 0
    after: bytes = b""


@dataclass(frozen=True, slots=True)
class CallSite:
    """A call in a test, and the text that leads it through the language's hook for calls.

    `fixhunt.repair.results` says what that hook does.
    """

    callee: str  # as the test writes it
    mark: Mark  # in its `before`, %d stands for the site's number


class Probe(Protocol):
    @property
    def changes(self) -> Changes: ...

    @property
    def env(self) -> Mapping[str, str]: ...

    def read(self, reports: Mapping[str, bytes]) -> Reach:
        """`reports` are the files that the run left in the exchange folder."""


class Language:
    """What a scan needs of a language. Each one overrides what it knows.

    As it stands, it serves a scan of hunks in any other language, where the command has to be given.
    """

    name = ""  # of its folder
    build_error = re.compile(r"(?!)")  # marks output that stops at a parse, import or compile error
    no_tests = re.compile(r"(?!)")  # marks the output of a runner that found nothing to run
    # Globs of the manifests and lock files that decide what set-up installs.
    dependency_files: tuple[str, ...] = ("*.lock", "*.sum")
    runtime_command = "true"  # a shell command that prints the runtime's version

    def declares_dependencies(self, file: str) -> bool:
        return any(PurePosixPath(file).match(glob) for glob in self.dependency_files)

    def recipes(self, situation: Situation) -> Iterator[Recipe]:
        """The ways to set the project up and test it, likeliest first. Each is tried until one works."""
        yield Recipe()

    def probe(self, files: Collection[str], read: Read, fixes: Sequence[Fix]) -> Probe | None:
        """Marks that tell which fixes a command runs. None where the language has no way to tell."""
        return None

    def examiner(
        self, project: Project, files: Collection[str], read: Read, fixes: Sequence[Fix]
    ) -> Examiner | None:
        """What gathers evidence beyond the tests. None where only the tests can speak."""
        return None

    def call_sites(self, file: str, source: bytes) -> Iterator[CallSite]:
        """The calls in a test file, so that a repair can show what the one that crashed now gives."""
        yield from ()

    def same_syntax_tree(self, file: str, source: bytes, fixes: Sequence[Fix]) -> set[Fix]:
        """The file's fixes that change only layout or comments."""
        return set()

    def oldest_runtime(self, project: Project) -> OldestRuntime | None:
        """The oldest release of the runtime that the project supports, if it says so."""
        return None
