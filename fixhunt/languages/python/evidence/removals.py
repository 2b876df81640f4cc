"""What a set of hunks takes away: modules, definitions, and names that others took from a module.

A refactoring renames and moves things, and mends their users. So what is gone is never imported or called.
Its users are, and they fail if one was forgotten.
"""

import ast
from collections.abc import Collection, Iterator, Sequence

from fixhunt.domain.finding import HUNK_RULE
from fixhunt.domain.fix import Fix, fixes_by_file, splice
from fixhunt.languages.language import Read
from fixhunt.languages.python.evidence.modules import Definition, Modules, bound_names
from fixhunt.languages.python.marks import FUNCTIONS, blocks_of


class Removals:
    """A linter's fixes stand each by itself and mend no user, so nothing counts as gone after them."""

    def __init__(self, before: Modules, files: Collection[str], read: Read, fixes: Sequence[Fix]) -> None:
        self.files: set[str] = set()
        self._names: dict[str, set[str]] = {}  # qualified, by file
        texts = {
            file: splice(read(file) or b"", [edit for hunk in own for edit in hunk.edits])
            for file, own in fixes_by_file(fix for fix in fixes if HUNK_RULE in fix.rules).items()
            if file in before.by_file
        }
        after = Modules(files, lambda file: texts.get(file, read(file)), texts) if texts else before
        for file, text in texts.items():
            old, new = (set(_names(each.tree(file).body)) for each in (before, after))
            self._names[file] = old - new - after.taken.get(file, set())
            if not text and not file.endswith("__init__.py"):
                self.files.add(file)

    def has(self, file: str, qualified_name: str) -> bool:
        """Whether that name is gone, or something that it lies in."""
        parts, gone = qualified_name.split("."), self._names.get(file, ())
        return file in self.files or any(".".join(parts[: n + 1]) in gone for n in range(len(parts)))


def _names(block: Sequence[ast.stmt], prefix: str = "") -> Iterator[str]:
    for statement in block:
        yield from (prefix + name for name in bound_names(statement))
        if not isinstance(statement, FUNCTIONS):
            inner = f"{prefix}{statement.name}." if isinstance(statement, Definition) else prefix
            yield from (name for each in blocks_of(statement) for name in _names(each, inner))
