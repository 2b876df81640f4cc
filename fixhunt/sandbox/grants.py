"""Turns what a sandbox may see into Landlock's rules, which can only allow, and allow whole folders."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from fixhunt.sandbox.view import entries, real


@dataclass(frozen=True, slots=True)
class Grants:
    readable: list[Path] = field(default_factory=list)
    listable: list[Path] = field(default_factory=list)


def grants_for(shown: Iterable[Path], concealed: Collection[Path]) -> Grants:
    """A folder with a concealed path below it is granted entry by entry, even if that path is yet to come."""
    grants = Grants()
    above_concealed = {folder for path in concealed for folder in path.parents}
    pending = list(dict.fromkeys(map(real, shown)))
    while pending:
        path = pending.pop()
        if path not in above_concealed:
            grants.readable.append(path)
        elif not path.is_symlink():
            grants.listable.append(path)
            pending += (entry for entry in entries(path) if entry not in concealed)
    return grants
