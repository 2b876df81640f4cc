"""Finding features that a patch brings in, and that the oldest supported runtime lacks."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from fixhunt.domain.fix import Changes
from fixhunt.languages.language import Read

Version = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    since: Version
    hint: bytes  # a pattern that every use matches; only files where it matches anew are parsed


def newly_used(
    features: Iterable[Feature],
    used_in: Callable[[str, bytes], Collection[str]],
    changes: Changes,
    read: Read,
) -> dict[str, Feature]:
    """By file, the newest feature that it uses and didn't before. `used_in` names the features in a file."""
    hints = {feature: re.compile(feature.hint) for feature in features}
    found = {}
    for file, new in changes.items() if hints else ():
        old = read(file) or b""
        old_lines, new_lines = set(old.splitlines()), set((new or b"").splitlines())
        # An import changes what other lines mean, as when `Iterable[int]` comes to be from collections.abc.
        changes_imports = any(b"import" in line for line in old_lines ^ new_lines)
        added = b"\n".join(new_lines if changes_imports else new_lines - old_lines)
        hinted = [feature for feature, hint in hints.items() if hint.search(added)]
        used = used_in(file, new) if new and hinted else ()
        used_before = used_in(file, old) if used else ()
        fresh = [feature for feature in hinted if feature.name in used and feature.name not in used_before]
        if fresh:
            found[file] = max(fresh, key=lambda feature: feature.since)
    return found


def shortfall(feature: Feature, runtime: str, oldest: Version, declared_in: str) -> str:
    since, supported = (".".join(map(str, version)) for version in (feature.since, oldest))
    return f"{feature.name} needs {runtime} {since}, but {declared_in} declares support for {supported}"
