"""Hides the secrets in source code from a model, and leaves the code around them readable.

An error's text is scrubbed more harshly, since it has values where code has names.
"""

import re
from collections.abc import Callable

from fixhunt.domain.secrets import PRIVATE_KEY, SECRET, replace_credentials

Replacement = Callable[[str], str]

_PLACEHOLDER = re.compile(r"\[secret-\d+]")
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{24,}={0,2}|[A-Za-z0-9+/]{2,}={1,2}(?=\s|\\n)")
# Under these names any value is a secret. Parsers have tokens and keys too, so the others need a random one.
_SURE = (
    r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:pass|pwd)|secret|credentials?"
    r"|(?:api|access|private|license)[_-]?key"
)
_NAME = (
    rf"(?:(?P<sure>{_SURE})|token|key|auth|salt|dsn|bearer|authorization)"
    r"(?:[_-]?(?:key|base|value|id|\d)){0,2}"
)
_QUOTED = re.compile(
    rf"""{_NAME}["']?[\])]?
        (?:\s{{0,9}}:\s{{0,9}}[\w.\[\] |]{{1,40}}?(?=\ ?=))?  # a type
        \s{{0,40}}(?:={{1,3}}|!==?|=>|:=?|\|\|=?|\?\?|or\b|(?-i:(?<=[A-Z]["']),))[\s(]{{0,40}}
        [bru]{{0,2}}(?P<quote>\"{{3}}|\\?["'`])(?P<value>(?:(?!(?P=quote))[^\n]){{4,4000}})(?P=quote)""",
    re.IGNORECASE | re.VERBOSE,
)
# A line of a configuration file or of a shell script, and an element of XML.
_BARE = re.compile(
    rf"{_NAME}(?P<sign>\ {{0,9}}=\ {{0,9}}|:\ {{1,9}}|>)"
    r"(?P<value>[^\s\"'`<>\[\](){}]{4,300})(?=\ *(?:\r?$|\ \#|</))",
    re.IGNORECASE | re.MULTILINE,
)
_ANY_QUOTED = re.compile(r"""(?<=["'`])[A-Za-z0-9+/_-]{32,4000}={0,2}(?=\\?["'`])""")
_STANDS_FOR_ANOTHER = re.compile(r"\[secret.*|.*(?:[$#]\{.*}|\{\{.*}}|%\(?\w*\)?s\b).*|\$\w+|\{\w*}|\W+")
_CODE = re.compile(r"[@$:]?[A-Za-z_][A-Za-z_.?!]*[,;:]?")
_TYPE = re.compile(
    r"[A-Z]\w*|str|string|bytes|bool|boolean|number|null|nil|true|false|any|undefined|.*[.,;_].*"
)


class Veil:
    """Hides secrets behind numbered placeholders, and puts them back into what a model wrote."""

    def __init__(self) -> None:
        self._placeholders: dict[str, str] = {}  # by secret
        self._secrets: dict[str, str] = {}  # by placeholder

    def hide(self, text: str) -> str:
        """It keeps the number of lines. A random secret that it has met is hidden wherever it comes again."""
        for literal in _PLACEHOLDER.findall(text):
            self._secrets.setdefault(literal, literal)  # so that no secret gets its number
        text = _replace_secrets(text, self._placeholder)
        for secret in sorted(filter(_is_random, self._placeholders), key=len, reverse=True):
            text = text.replace(secret, self._placeholders[secret])
        return text

    def restore(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._secrets.get(found[0], found[0]), text)

    def _placeholder(self, secret: str) -> str:
        secret = self.restore(secret)  # it may hold a smaller one that is hidden already
        number = len(self._secrets)
        while secret not in self._placeholders:
            number += 1
            if self._secrets.setdefault(f"[secret-{number}]", secret) == secret:
                self._placeholders[secret] = f"[secret-{number}]"
        return self._placeholders[secret]


def without_secrets(text: str) -> str:
    """For text that nothing is put back into. Placeholders stay as they are."""
    return _replace_secrets(text, lambda _: SECRET)


def _replace_secrets(text: str, replacement: Replacement) -> str:
    def replaced(secret: str) -> str:
        return secret if _STANDS_FOR_ANOTHER.fullmatch(secret) else replacement(secret)

    def in_value(found: re.Match[str], is_secret: bool) -> str:
        start, end = (offset - found.start() for offset in found.span("value"))
        return found[0][:start] + replaced(found["value"]) + found[0][end:] if is_secret else found[0]

    text = PRIVATE_KEY.sub(lambda key: _KEY_MATERIAL.sub(lambda line: replaced(line[0]), key[0]), text)
    text = replace_credentials(text, replaced)
    text = _QUOTED.sub(lambda found: in_value(found, _is_quoted_secret(found)), text)
    text = _BARE.sub(lambda found: in_value(found, _is_bare_secret(found)), text)
    return _ANY_QUOTED.sub(lambda found: replaced(found[0]) if _is_encoded(found[0]) else found[0], text)


def _is_quoted_secret(found: re.Match[str]) -> bool:
    value = found["value"]
    # As in PASSWORD = "password", or in a list of such names.
    is_a_name = bool(re.fullmatch(rf"[A-Za-z_-]*{_NAME}", value, re.IGNORECASE)) and found["quote"] != "`"
    return _is_random(value.rpartition(" ")[2]) or (bool(found["sure"]) and not is_a_name)


def _is_bare_secret(found: re.Match[str]) -> bool:
    value, sign = found["value"], found["sign"]
    if not found["sure"]:
        return len(value) >= 16 and _is_random(value) and not re.fullmatch(r"[a-z_]+[._][\w.]+,?", value)
    if not _CODE.fullmatch(value):
        return True
    # A plain word may be a variable. In YAML and in a shell's upper case, it is a value.
    is_value = "=" not in sign or (sign == "=" and found["sure"].isupper())
    return is_value and not _TYPE.fullmatch(value)


def _is_random(value: str) -> bool:
    return len(value) >= 8 and bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))


def _is_encoded(value: str) -> bool:
    """Whether it reads like base64 of random bytes: short runs of capitals, small letters and digits."""
    runs = re.findall(r"[A-Z]+|[a-z]+|\d+", value)
    has_all = all(re.search(kind, value) for kind in ("[A-Z]", "[a-z]", r"\d"))
    return has_all and len(runs) > 0.45 * len(value)
