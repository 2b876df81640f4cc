"""The inner modules from which hunks take something away, as when a file or an export is renamed.

A refactoring mends their users, so such a module is tried only through those. They fail if one was forgotten.
"""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from fixhunt.domain.finding import HUNK_RULE
from fixhunt.domain.fix import Fix, splice
from fixhunt.languages.javascript.evidence.modules import Module, Modules, parse

GONE = "it takes something away from a module that outside code may import"


def loses_something(modules: Modules, module: Module, fixes: Sequence[Fix]) -> bool:
    """Whether the fixes are hunks that delete an inner module, or a name that its importers used."""
    if any(HUNK_RULE not in fix.rules for fix in fixes) or _is_entry(modules, module.file):
        return False
    text = splice(module.source, [edit for fix in fixes for edit in fix.edits])
    after = parse(module.file, text)
    lost = module.uses.keys() - after.uses.keys() if after else set()
    users = modules.parsed(modules.importers(module.file))
    return not text or any(not lost.isdisjoint(_imported_names(user)) for user in users)


def hides_inner_modules(modules: Modules) -> bool:
    """Whether package.json keeps outside code from importing them."""
    return bool(
        re.search(rb'"exports"\s*:(?![^}]*\*)|"private"\s*:\s*true', modules.read("package.json") or b"")
    )


def _imported_names(module: Module) -> set[str]:
    """Those that it imports, unpacks, or reads as a member."""
    kinds = ("import_specifier", "export_specifier", "object_pattern", "pair_pattern", "member_expression")
    return {
        name
        for name, uses in module.uses.items()
        if any(use.parent and use.parent.type in kinds for use in uses)
    }


def _is_entry(modules: Modules, file: str) -> bool:
    """Whether package.json offers it, perhaps as what it is compiled to."""
    path = PurePosixPath(file)
    named = re.findall(rb'([^"/]+)\.[cm]?[jt]sx?"', modules.read("package.json") or b"")
    is_index = path.stem == "index" and str(path.parent) in (".", "src", "lib")
    return is_index or (path.stem != "index" and path.stem.encode(errors="replace") in named)
