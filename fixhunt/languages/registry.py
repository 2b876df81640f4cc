"""The languages, by the name that a tool spec uses."""

from fixhunt.errors import FixhuntError
from fixhunt.languages.cpp import Cpp
from fixhunt.languages.javascript import JavaScript
from fixhunt.languages.language import Language
from fixhunt.languages.python import Python
from fixhunt.languages.ruby import Ruby

LANGUAGES: dict[str, Language] = {
    "python": Python(),
    "javascript": JavaScript(),
    "cpp": Cpp(),
    "ruby": Ruby(),
}


def language_named(name: str) -> Language:
    if name not in LANGUAGES:
        raise FixhuntError(
            f"There is no language named {name}.", f"The languages are: {', '.join(LANGUAGES)}."
        )
    return LANGUAGES[name]
