"""Telling from a failed command's output what its user has to do.

Every language is asked, since one project's set-up may run the tools of several.
"""

import re

from fixhunt.languages.output import NAME, Symptom, Trouble
from fixhunt.languages.registry import all_outputs

_SYMPTOMS = [
    *(symptom for language in all_outputs() for symptom in language.symptoms),
    # Those of git, the network and the shell.
    Symptom(
        Trouble.NO_LOGIN, r"(?i)\b(?:401 Unauthorized|authentication required|could not read Username)\b"
    ),
    Symptom(Trouble.NO_HOST, r"unable to access '\w+://(?:[^@/']*@)?([\w.-]{1,100})/"),
    Symptom(
        Trouble.NO_NETWORK,
        "Temporary failure in name resolution|Could not resolve host|Network is unreachable",
    ),
    Symptom(
        Trouble.NO_PROGRAM,
        rf"(?m){NAME}: (?:command )?not found$|^(?:make|bash: line \d+): {NAME}: No such file",
    ),
]


def remedy_for(output: str) -> str | None:
    """What the user has to do. None if the output shows no known cause."""
    for symptom in sorted(_SYMPTOMS, key=lambda each: list(Trouble).index(each.trouble)):
        if found := re.search(symptom.pattern, output[-200_000:]):
            name = next(filter(None, found.groups()), "")
            return (symptom.remedy or symptom.trouble.value).format(name)
    return None


def lacks_a_package(output: str) -> bool:
    patterns = [symptom.pattern for symptom in _SYMPTOMS if symptom.trouble is Trouble.NO_PACKAGE]
    patterns += [language.lacks_a_package for language in all_outputs()]
    return any(re.search(pattern, output) for pattern in patterns)
