"""What a language knows of its tools' output: why a command failed, and which text to mask."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

NAME = r"([\w@./+-]{1,100})"  # of a package, a program or a file
_ADD_TO_SETUP = "or name a set-up command that installs all that the tests need with --setup."


class Trouble(Enum):
    """Why a command failed, and what its user has to do. Where several show, the earliest here counts."""

    NO_RUNTIME = "The project needs a runtime that is not on this machine. Install it, and scan again."
    OTHER_RUNTIME = (
        "The project needs another release of its runtime than the one on PATH, as the output says."
        " Put that release first on PATH, and scan again."
    )
    STALE_LOCK = (
        "The project's {} is out of date. Update it with the package manager, or name a set-up command"
        " that doesn't insist on it with --setup."
    )
    NO_LOGIN = (
        "A package needs a login, and the sandbox has none of your credentials. Install the packages in the"
        " checkout first, or pass the variable that holds the token with --env."
    )
    NO_HOST = (
        "A package comes from {}, which could not be reached. Check this machine's network, or name a set-up"
        " command that gets it elsewhere with --setup."
    )
    NOT_IN_REGISTRY = (
        "The registry lacks a package that the output names. Mend that dependency or the registry's URL,"
        " or name a set-up command that works with --setup."
    )
    NO_NETWORK = (
        "A download failed. Check this machine's network, and its settings for proxies and package indexes."
    )
    NO_HEADER = "The compiler needs the header {}. Install the system's development package that has it."
    CONFLICT = (
        "The declared packages can't be installed together, or one of them is not on the index. Mend the"
        " requirement that the output names, or name a set-up command that works with --setup."
    )
    NO_PACKAGE = (
        "The command needs `{}`, which is not installed. Add its package to the project's dependencies, "
        + _ADD_TO_SETUP
    )
    NO_PROGRAM = "The program `{}` was not found. Install it and put it on PATH, " + _ADD_TO_SETUP
    NO_PLUGIN = (
        "The test runner doesn't know the option {}. Add the plug-in that has it to the project's"
        " dependencies, " + _ADD_TO_SETUP
    )
    NO_SETTING = "The tests need the variable {0}. Export it, and pass --env {0}."


@dataclass(frozen=True, slots=True)
class Symptom:
    """How a trouble shows. In its remedy, {} is the first group that took part in the match."""

    trouble: Trouble
    pattern: str
    remedy: str = ""  # where the language can say more than the trouble does


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolOutput:
    """What one language's runtime, package managers and test runners print, as regular expressions."""

    symptoms: Sequence[Symptom] = ()
    lacks_a_package: str = "(?!)"  # beyond the symptoms of `Trouble.NO_PACKAGE`
    masks: Sequence[tuple[str, str]] = ()  # what differs from run to run, and what replaces it

    # The rest is masked only for comparing. In the last two, a line's number already reads N.
    suffixes: str  # of its source files, which a line's number may follow
    positions: Sequence[str] = ()  # other line numbers; the group is the text before the number
    quoted_source: Sequence[str] = ()  # the group is the text before the quotation
    about_the_source: Sequence[str] = ()  # warnings and coverage tables
