"""Keeps secrets out of the log: the configured ones by their value, all others by their shape."""

import os
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from pydantic import BaseModel, SecretStr

from fixhunt import vault
from fixhunt.domain.secrets import SECRET
from fixhunt.repair.events.scrub import scrub
from fixhunt.settings import Settings

SHORTEST = 6  # to hide a shorter value everywhere would garble the log, and give the value away

_SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")  # such as a model provider's, or Vault's
_URL_PASSWORD = re.compile(r"://[^:/@]*:(.*)@|[?&]password=([^&]*)")

_known: frozenset[str] = frozenset()


def hide_secrets_of(settings: Settings) -> None:
    """From now on, in this process and those that it forks."""
    global _known
    variables = [value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]
    _known |= {form for value in [*_values(settings), *variables] for form in _forms(value)}


def without_secrets(text: str) -> str:
    from_vault = {form for value in tuple(vault.revealed) for form in _forms(value)}
    for secret in sorted((each for each in _known | from_vault if each in text), key=len, reverse=True):
        text = text.replace(secret, SECRET)
    return scrub(text)


def _values(section: BaseModel) -> Iterator[str]:
    for _, value in section:
        if isinstance(value, BaseModel):
            yield from _values(value)
        elif isinstance(value, SecretStr) and not isinstance(value, vault.VaultSecret):
            yield value.get_secret_value()


def _forms(value: str) -> set[str]:
    """Of a URL only the password, since its host tells what is down. Of a key, each line."""
    if re.match(r"\s*[\w+]+://", value):
        parts = [unquote(each) for found in _URL_PASSWORD.findall(value) for each in found]
    else:
        parts = [line.strip() for line in re.split(r"\n|\\n", value) if not line.startswith("-----")]
    long = [part for part in parts if len(part) >= SHORTEST]
    return {form for part in long for form in (part, quote(part, "", errors="replace"), repr(part)[1:-1])}
