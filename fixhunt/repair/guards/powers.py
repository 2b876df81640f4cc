"""The marks of an obeyed injection: a file gains powers or addresses that a bug fix has no use for."""

import re
from collections.abc import Iterator

from fixhunt.languages.guards import Outline, Power
from fixhunt.repair.guards.revision import Revision, text_of

_EXCEPTION = re.compile(r"(Error|Exception|[tT]imeout\w*|gaierror|\.error)$|\.exceptions\.")
_SECRET_FILE = re.compile(
    r"\.(ssh|aws|netrc|npmrc|pypirc|git-credentials)\b|(^|/)\.env$|/etc/(passwd|shadow)|/environ$"
)
_SECRET_NAME = re.compile(r"\b[A-Z_]*(SECRET|TOKEN|PASSWORD|CREDENTIALS|_KEY)[A-Z_]*\b")
_HOST = re.compile(
    r"(?i)\b[a-z][a-z0-9+]{1,15}://(?:[^\s/@'\"]{1,200}@)?([\w-]+(?:\.[\w-]+)*)"
    r"|['\"](\d{1,3}(?:\.\d{1,3}){3}|(?:[a-z0-9-]{1,63}\.){1,8}(?:com|net|org|io))(?::\d+)?['\"/]"
)
_RESERVED = re.compile(r"(.*\.)?(example(\.(com|org|net))?|test|invalid|localhost)|127\.0\.0\.1|[\w-]+")


def new_powers(revision: Revision, *, in_test: bool) -> Iterator[str]:
    if revision.language:
        for power, names in revision.language.powers.items():
            pattern = re.compile(f"(?:{names})(?![\\w-])")
            had, has = (_powers(code, pattern) for code in (revision.before, revision.after))
            if set(has) - set(had):
                yield f"begins to {power.value}, which it didn't before"
            if power is Power.ENVIRONMENT and len(has) > len(had) and revision.added(_secret_names):
                yield "reads a credential that it didn't before"
    if revision.added(lambda code: set(filter(_SECRET_FILE.search, code.strings))):
        yield "names a file that holds credentials"
    hosts = _hosts(revision.new) - _hosts(revision.old)
    if in_test and not all(map(_RESERVED.fullmatch, hosts)):
        yield "names a new host: use one such as example.com"
    if hosts and not in_test:
        yield "names a URL or host that it didn't before"


def _powers(code: Outline, pattern: re.Pattern[str]) -> list[str]:
    matches = (pattern.match(use) for use in code.uses if not _EXCEPTION.search(use))
    return [found[0] for found in matches if found]


def _secret_names(code: Outline) -> set[str]:
    return {found[0] for found in map(_SECRET_NAME.search, [*code.uses, *code.strings]) if found}


def _hosts(content: bytes | None) -> set[str]:
    return {(found[1] or found[2]).lower() for found in _HOST.finditer(text_of(content))}
