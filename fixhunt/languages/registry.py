"""The languages, by the name that a tool spec uses."""

from fixhunt.errors import FixhuntError
from fixhunt.languages.language import Language
from fixhunt.languages.python import Python

LANGUAGES: dict[str, Language] = {"python": Python()}


def language_named(name: str) -> Language:
    if name not in LANGUAGES:
        raise FixhuntError(
            f"There is no language named {name}.", f"The languages are: {', '.join(LANGUAGES)}."
        )
    return LANGUAGES[name]
