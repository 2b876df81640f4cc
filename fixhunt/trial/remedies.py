"""Telling from a failed command's output what its user has to do, in any language."""

import re

_NAME = r"([\w@./+-]{1,100})"
_MISSING_PACKAGE = (
    rf"No module named '?{_NAME}|No package metadata was found for {_NAME}"
    rf"|Cannot find (?:module|package) '(?![./]){_NAME}|cannot load such file -- {_NAME}"
    rf"|Could not find gem '{_NAME}"
)
_LACKS_A_PACKAGE = re.compile(rf"{_MISSING_PACKAGE}|fixture '\w+' not found|install a suitable plugin")
_ADD_TO_SETUP = "or name a set-up command that installs all that the tests need with --setup."

# The first that matches counts. {} is the first group that took part in the match.
_REMEDIES = [
    (
        r"No interpreter found for Python (\S+)"
        r"|(?s:--python '?([<>=~!\d][^' \n]*).{0,5000}?Failed to download.{0,200}?cpython-)"
        r"|could not find python interpreter (?:with spec\(s\):|matching any of the specs) (\S+)",
        "The project needs Python {}, which is not on this machine and could not be downloaded."
        " Install it, for example with `uv python install` or pyenv, and scan again.",
    ),
    (
        r"pyenv: version `(\S{1,40})' is not installed",
        "The project asks for Python {0}, which is not on this machine. Run `pyenv install {0}`.",
    ),
    (
        r"(?s)--prefix \S+ node-[\w-]+@(\d+).{0,5000}?"
        r"(?:found for |error [^\n]{0,200}/)node-(?:bin|linux|darwin)-",
        "The project needs Node.js {}, which is not on this machine and could not be installed with npm."
        " Install it, put it first on PATH, and scan again.",
    ),
    (
        r"requires a different (Python): |does not satisfy (Python)|The currently activated (Python)"
        r"|Your (Ruby) version is|The engine \"(node)\" is incompatible|error code EBADENGINE()"
        r"|ERR_PNPM_UNSUPPORTED_ENGINE()",
        "The project needs another release of its runtime than the one on PATH, as the output says."
        " Put that release first on PATH, and scan again.",
    ),
    (
        r"changed significantly since (poetry\.lock)|(uv\.lock)` needs to be updated"
        r"|(Pipfile\.lock).* out of date"
        r"|(package-lock\.json).* are in sync|(pnpm-lock\.yaml) is not up to date"
        r"|Your (lockfile) needs to be updated|The (lockfile) would have been modified",
        "The project's {} is out of date. Update it with the package manager, or name a set-up command"
        " that doesn't insist on it with --setup.",
    ),
    (
        r"(?i)\b(?:401 Unauthorized|E401|authentication required|could not read Username)\b",
        "A package needs a login, and the sandbox has none of your credentials. Install the packages in the"
        " checkout first, or pass the variable that holds the token with --env.",
    ),
    (
        r"unable to access '\w+://(?:[^@/']*@)?([\w.-]{1,100})/",
        "A package comes from {}, which could not be reached. Check this machine's network, or name a set-up"
        " command that gets it elsewhere with --setup.",
    ),
    (
        r"\b(?:E404|ERR_PNPM_FETCH_404|ETARGET)\b",
        "The registry lacks a package that the output names. Mend that dependency or the registry's URL,"
        " or name a set-up command that works with --setup.",
    ),
    (
        r"Temporary failure in name resolution|Could not resolve host|\bEAI_AGAIN\b|\bENOTFOUND\b|dns error"
        r"|Network is unreachable|error sending request for url|Could not fetch specs from",
        "A download failed. Check this machine's network, and its settings for proxies and package indexes.",
    ),
    (
        rf"fatal error: {_NAME}: No such file",
        "The compiler needs the header {}. Install the system's development package that has it.",
    ),
    (
        r"No solution found when resolving|ResolutionImpossible|\bERESOLVE\b|No matching distribution found",
        "The declared packages can't be installed together, or one of them is not on the index. Mend the"
        " requirement that the output names, or name a set-up command that works with --setup.",
    ),
    (
        _MISSING_PACKAGE,
        f"The command needs `{{}}`, which is not installed. Add its package to the project's dependencies,"
        f" {_ADD_TO_SETUP}",
    ),
    (
        rf"(?m){_NAME}: (?:command )?not found$|^(?:make|bash: line \d+): {_NAME}: No such file",
        f"The program `{{}}` was not found. Install it and put it on PATH, {_ADD_TO_SETUP}",
    ),
    (
        r"unrecognized arguments: (\S{1,60})",
        "The test runner doesn't know the option {}. Add the plug-in that has it to the project's"
        f" dependencies, {_ADD_TO_SETUP}",
    ),
    (
        r"settings are not configured",
        "Django was given no settings. Name them in the command, as in"
        " --run 'python -m django test --settings=tests.settings'.",
    ),
    (
        r"Set the ([A-Z_0-9]+) environment variable|([A-Z_0-9]+) not found\. Declare it"
        r"|KeyError: '([A-Z]+_[A-Z_0-9]+)'",
        "The tests need the variable {0}. Export it, and pass --env {0}.",
    ),
]


def remedy_for(output: str) -> str | None:
    """What the user has to do. None if the output shows no known cause."""
    for pattern, remedy in _REMEDIES:
        if found := re.search(pattern, output[-200_000:]):
            name = next(filter(None, found.groups()), "")
            return remedy.format(name)
    return None


def lacks_a_package(output: str) -> bool:
    return bool(_LACKS_A_PACKAGE.search(output))
