"""What the evidence beyond the tests needs of a language.

An examiner reads source and writes programs. It runs nothing and decides nothing: `fixhunt.proof` runs its
programs before and after the fixes, and compares the cases that they report.

A program reports by appending JSON objects, one a line, to files in $FIXHUNT_EXCHANGE whose names start with
`cases-`. An object has the fields of a `Case`, of which a replay needs only `key` and `outcome`. One with
`subject` and `obstacle` says why a subject has no case, or too few.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Protocol

from fixhunt.domain.evidence import Evidence, ProposedTest
from fixhunt.domain.fix import Changes, Fix

if TYPE_CHECKING:
    from fixhunt.languages.language import Probe

# Such a change is known to do something else where it stands. Equal results only mean that this went unseen.
COMPUTES_OTHERWISE = "it changes a number or an operator, and no call showed what that leads to"


class Alters(StrEnum):
    """What a fix alters, which decides how much evidence it needs."""

    NOTHING = "nothing"  # layout, comments, and docstrings or annotations that nothing reads
    DECLARATION = "declaration"  # an import, or something else whose whole effect shows on import
    CODE = "code"


@dataclass(frozen=True, slots=True)
class Target:
    """What a fix alters, and what must run to try it."""

    alters: Alters
    subject: str = ""  # the enclosing function, as in "shop/cart.py::Cart.total", or else the file
    marks: frozenset[int] = frozenset()  # its changed code has run once all of these have
    obstacle: str = ""  # a clause on why no run here can prove it


@dataclass(frozen=True, slots=True)
class Case:
    """One import or call on the unmodified project, and what came of it.

    The original must have ended normally, or raised on purpose. Anything else is no case.
    """

    key: str  # the same for the same case in every run, and unique within a step
    subject: str  # what was imported or called
    outcome: str  # equal exactly when the behavior is; free of addresses, temporary paths and the like
    marks: frozenset[int] = frozenset()  # that ran during it
    code: str = ""  # source that makes the case again; a recorded call may have none
    test: str = ""  # under which it was recorded
    doubt: str = ""  # set if the project gives no evidence for its input, as in "`items` is a tuple"
    is_typed: bool = False  # the doubt is not about its input's types, so it is evidence if it agrees


@dataclass(frozen=True, slots=True)
class EvidenceProgram:
    """Something to run in a copy of the project.

    It finds its `request` in $FIXHUNT_EXCHANGE/request.json, and the language's hooks in $FIXHUNT_HOOKS.
    """

    changes: Changes  # all that the copy is to have, instrumented or not
    command: str = ""  # for a shell; a recording has none, since it runs the project's tests
    env: Mapping[str, str] = field(default_factory=dict)
    request: object = None


class Examiner(Protocol):
    """Serves one scan. Its methods are called in the order in which they stand here."""

    @property
    def targets(self) -> Mapping[Fix, Target]:
        """What each fix alters. A fix that is absent is in a file that the examiner cannot read."""

    @property
    def probe(self) -> "Probe":
        """Like the language's own probe, and it also reports the cases of `values` while the tests run."""

    @property
    def programs(self) -> str | None:
        """A folder to put first on PATH, so that a witness starts the interpreter that the tests had."""

    def subjects(self, step: Evidence, fixes: Collection[Fix]) -> Sequence[str]:
        """What to explore for these fixes: modules for `interface`, functions for `calls`."""

    def explore(self, step: Evidence, subjects: Sequence[str], recorded: Sequence[Case]) -> EvidenceProgram:
        """Makes cases for these subjects on the unmodified project, simplest first, alike in every scan.

        `recorded` are the cases of `values`. A subject that hangs, exits, forks or fills the disk must cost
        no other subject its cases.
        """

    def replay(self, step: Evidence, cases: Sequence[Case], changes: Changes) -> EvidenceProgram:
        """Makes the cases again with these changes, and reports each outcome, whatever it is.

        For `values`, that is a recording of the tests.
        """

    def changed_subjects(self, file: str, text: bytes) -> Collection[str]:
        """The functions whose code differs in this version of the file, less what cannot matter."""

    def witness(self, step: Evidence, case: Case) -> str:
        """Lines for a shell, which print the case's outcome without fixhunt. Empty if none can."""

    def brief_witness(self, step: Evidence, case: Case) -> str:
        """One that is quicker to read, and may show more or less than the outcome. Empty if there is none."""

    def as_test(self, step: Evidence, case: Case, printed: str, command: str) -> ProposedTest | None:
        """The witness as a test for the runner that `command` starts. `printed` is what it should print."""
