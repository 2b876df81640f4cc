"""Lists the repositories that an error may belong to, from what its event says."""

import re
from collections.abc import Sequence

from fixhunt.domain.error import ErrorEvent
from fixhunt.settings import Settings

_FULL_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,38}/(?!\.\.?$)[a-z0-9._-]{1,100}")


def is_full_name(name: str) -> bool:
    """Whether it is an "owner/name" in lower case."""
    return bool(_FULL_NAME.fullmatch(name))


def candidates(settings: Settings, event: ErrorEvent, allowed: Sequence[str] = ()) -> list[str]:
    """Full names in lower case, the likeliest first. A token has a right to the `allowed` ones only."""
    allowed = [name.lower() for name in allowed]
    if len(allowed) == 1:
        return allowed
    mapping = {hint.lower(): name.lower() for hint, name in settings.repair.repositories.items()}
    for hint in (event.lex, event.package):
        mapped = mapping.get(hint.strip().lower(), "")
        if is_full_name(mapped) and (not allowed or mapped in allowed):
            return [mapped]
    if not allowed:
        return guesses(settings, event)
    found = []
    for hint in _hints(event):
        named = [name for name in allowed if hint in (name, name.partition("/")[2])]
        found += named if len(named) == 1 else [f"{_org(settings)}/{hint}"]
    return [name for name in dict.fromkeys(found) if name in allowed]


def guesses(settings: Settings, event: ErrorEvent) -> list[str]:
    """The names under `github.org` that the event suggests. Nobody has said that any of them exists."""
    org = _org(settings)
    # An event may name its owner too, but can't choose another.
    names = [f"{org}/{hint.removeprefix(f'{org}/')}" for hint in _hints(event)]
    return list(dict.fromkeys(filter(is_full_name, names)))


def _hints(event: ErrorEvent) -> list[str]:
    """LegionIO's `lex` is short for a gem, and a repository, whose name starts with "lex-"."""
    lex, package = event.lex.strip().lower(), event.package.strip().lower()
    in_full = f"lex-{lex}" if re.fullmatch(r"(?!lex-)[\w-]+", lex) else ""
    hints = [package, lex] if package == in_full else [lex, package, in_full]
    return list(filter(None, hints))


def _org(settings: Settings) -> str:
    return (settings.github.org or "").strip().lower()
