"""The error that ended a program, without where it was raised."""

import re

_ERRORS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in [
        r'^  File "[^\n]*\n(?: [^\n]*\n)*([^\s][^\n]*(?:\n(?!\n)[^\n]+)*)',  # Python
        r"^[ \t]*\^+\n+([^\s][^\n]*(?:\n(?!    at |\n)[^\n]+)*)\n(?:    at |\n|\(Use )",  # Node
        r"^(terminate called[^\n]*(?:\n +what\(\):[^\n]*)?)",  # C++
        r"^\S+:(?:N|\d+):in [`'][^\n]*?': ([^\n]*)",  # Ruby
    ]
]
# The runtime's own wording quotes the source, or guesses from the names around.
_QUOTED = re.compile(r"(?<=TypeError: ).*(?= is not (?:a function|a constructor|(?:async )?iterable))")
_GUESS = re.compile(r"\. Did you (?:mean|forget)\b.*")


def error_raised(stderr: str) -> str:
    for pattern in _ERRORS:
        if errors := pattern.findall(stderr):
            return _GUESS.sub("", _QUOTED.sub("…", errors[-1])).strip()
    return ""
