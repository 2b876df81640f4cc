"""What each fix in a file alters, and the marks that must run to try it."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from fixhunt.domain.fix import Fix
from fixhunt.languages.examiner import COMPUTES_OTHERWISE, Alters, Target
from fixhunt.languages.python.evidence import differences as diff
from fixhunt.languages.python.evidence.clues import constants_in
from fixhunt.languages.python.evidence.differences import Difference, Part
from fixhunt.languages.python.evidence.instrument import Marks
from fixhunt.languages.python.evidence.modules import (
    LOCALS,
    Definition,
    Module,
    Modules,
    bound_names,
    dotted,
    is_private,
)
from fixhunt.languages.python.evidence.readers import Readers, Reading, cannot_raise, examples_in
from fixhunt.languages.python.evidence.regions import Regions
from fixhunt.languages.python.marks import FUNCTIONS, blocks_of
from fixhunt.languages.python.runtime import unresolved_annotation
from fixhunt.languages.python.syntax import Spans, same_syntax_tree
from fixhunt.languages.runtimes import OldestRuntime
from fixhunt.languages.test_files import is_test_file


@dataclass(slots=True)
class Altered:
    """All that is known of one fix."""

    marks: dict[str, set[int]] = field(default_factory=dict)  # by the function or the file that has them
    is_code: bool = False
    is_script: bool = False  # some of it runs only when the file is started as a program
    obstacle: str = ""
    names: set[str] = field(default_factory=set)  # qualified names that it binds differently on import
    docstrings: dict[str, Reading] = field(default_factory=dict)  # that something reads, by owner
    annotations_are_read: bool = False
    imports: set[tuple[int, str, str]] = field(default_factory=set)  # that it moves or removes
    constants: list[object] = field(default_factory=list)  # of the conditions that lead to it, nearest first

    def target(self, file: str) -> Target:
        if not self.marks and not self.obstacle:
            return Target(Alters.NOTHING, file)
        subject = next((each for each in self.marks if each != file), file)
        marks = frozenset[int]().union(*self.marks.values())
        return Target(Alters.CODE if self.is_code else Alters.DECLARATION, subject, marks, self.obstacle)


def qualified(parents: Sequence[ast.stmt]) -> str:
    name = ""
    for node in parents:
        if isinstance(node, Definition):
            name += node.name + (LOCALS if isinstance(node, FUNCTIONS) else ".")
    return name.removesuffix(LOCALS).removesuffix(".")


class FileTargets:
    def __init__(
        self, modules: Modules, module: Module, tree: ast.Module, marks: Marks, oldest: OldestRuntime | None
    ) -> None:
        self._file = module.file
        self._is_test = is_test_file(module.file)
        self._is_importable = module.is_importable
        self._mentions = {*module.mentions, *modules.mentioning}
        self._marks = marks
        self._oldest = oldest
        self._spans: Spans = marks.spans
        self._regions = Regions(tree, marks.spans)
        self.readers = Readers(modules, module, tree)

    def altered(self, fixes: Sequence[Fix]) -> dict[Fix, Altered]:
        layout = same_syntax_tree(self._file, self._spans.source, fixes)
        return {fix: Altered() if fix in layout else self.of(fix) for fix in fixes}

    def of(self, fix: Fix) -> Altered:
        altered = Altered()
        found = [each for region in self._regions.of(fix) for each in diff.differences(region)]
        for difference in found:
            if _is_for_type_checkers(difference) or self._is_in_dead_code(difference, found):
                continue
            if difference.part is Part.DOCSTRING:
                self._docstring(difference, altered)
            elif difference.part is Part.ANNOTATION:
                self._annotation(difference, altered)
            else:
                self._code(difference, altered)
        # An import that the fix only rewrites binds the same names.
        for added in (each.new for each in found if diff.is_import(each.new)):
            altered.imports -= _imported(added)
        return altered

    def _is_in_dead_code(self, difference: Difference, found: Sequence[Difference]) -> bool:
        """Whether it lies in a private function or a test that goes away, and that no function mentions."""
        removed = [each.statement for each in found if each.part is Part.REWRITTEN]
        return any(
            isinstance(owner, FUNCTIONS)
            and owner in removed
            and (self._is_test or (is_private(owner.name) and not owner.decorator_list))
            and owner.name not in self._mentions
            for owner in difference.parents
        )

    def _docstring(self, difference: Difference, altered: Altered) -> None:
        owner = difference.parents[-1] if difference.parents else None
        if owner is not None and not isinstance(owner, Definition):
            return
        reading = self.readers.docstring(owner)
        if examples_in(difference.old) != examples_in(difference.new):
            reading = Reading.YES if reading is Reading.YES else Reading.MAYBE
        if reading is not Reading.NO:
            altered.docstrings[qualified(difference.parents)] = reading
            mark = self._marks.before(owner) if owner else self._marks.loading()
            self._require(altered, difference.parents[:-1], mark)

    def _annotation(self, difference: Difference, altered: Altered) -> None:
        statement, parents = difference.statement, difference.parents
        assert statement
        scopes = [each for each in (*parents, statement) if isinstance(each, Definition)]
        owner = scopes[-1] if scopes else None
        if isinstance(statement, ast.AnnAssign) and isinstance(owner, FUNCTIONS):
            return  # a local variable's is never evaluated
        name = qualified((*parents, statement))
        is_read = self.readers.annotation(owner) and not (self._is_test and isinstance(owner, FUNCTIONS))
        if is_read:
            altered.annotations_are_read = True
            altered.names.add(name)
            altered.obstacle = altered.obstacle or unresolved_annotation(
                difference.old, difference.new, self._oldest
            )
            if isinstance(statement, FUNCTIONS) and statement.decorator_list:
                self._require(altered, (*parents, statement), self._marks.entering(statement.body))
        is_unseen = self.readers.is_lazy and (self._is_test or is_private(name))
        if is_read or not (is_unseen or cannot_raise(difference.new)):
            self._require(altered, parents, self._marks.before(statement))

    def _code(self, difference: Difference, altered: Altered) -> None:
        statement, parents, marks = difference.statement, difference.parents, self._marks
        is_added = difference.part in (Part.ADDED_BEFORE, Part.ADDED_AFTER)
        in_function = any(isinstance(each, FUNCTIONS) for each in parents)
        if not in_function:
            self._note_declaration(difference, altered)
        if statement is None or (is_added and not parents):
            self._require(altered, parents, marks.loading())
            return
        if difference.part is Part.ADDED_AFTER:
            self._require(altered, parents, marks.after(statement))
            return
        part = diff.skippable_part(difference)
        self._require(altered, parents, marks.around(part) if part else marks.before(statement))
        altered.is_code |= any(
            isinstance(node, ast.Lambda | ast.GeneratorExp) for node in difference.path[:-1]
        )
        if self._is_test or is_added:
            return  # a test takes one path, and nothing else calls it
        for each in (statement, *reversed(parents)):
            altered.constants += constants_in(each.test) if isinstance(each, ast.If | ast.While) else ()
        if diff.computes_otherwise(difference):
            altered.obstacle = altered.obstacle or COMPUTES_OTHERWISE
        if difference.part is Part.HEADER and isinstance(statement, FUNCTIONS):
            self._require(altered, (*parents, statement), marks.entering(statement.body))
        for clause in difference.path:
            if isinstance(clause, ast.ExceptHandler | ast.match_case):
                self._require(altered, parents, marks.entering(clause.body))
        if in_function:
            for mark in self._branches(difference):
                self._require(altered, parents, mark)

    def _branches(self, difference: Difference) -> Iterator[int]:
        statement = difference.statement
        for condition in diff.conditions(difference):
            yield from self._marks.both_outcomes(condition)
        if comparison := diff.boundary(difference):
            yield self._marks.tie(comparison)
        is_rewritten = difference.part is Part.REWRITTEN and not isinstance(statement, ast.If | Definition)
        if statement and (is_rewritten or isinstance(statement, ast.For | ast.AsyncFor)):
            yield from map(self._marks.entering, blocks_of(statement)[: None if is_rewritten else 1])

    def _note_declaration(self, difference: Difference, altered: Altered) -> None:
        is_added = difference.part in (Part.ADDED_BEFORE, Part.ADDED_AFTER)
        statement = difference.new if is_added else difference.statement
        scope = qualified(difference.parents)
        if not diff.is_import(statement):
            altered.names.update(f"{scope}.{name}".lstrip(".") for name in bound_names(statement))
        elif not is_added:
            altered.imports |= _imported(statement)
        owner = difference.parents[-1] if difference.parents else None
        if is_added and isinstance(statement, FUNCTIONS) and isinstance(owner, ast.ClassDef):
            may_override = statement.name.endswith("__") or (owner.bases and not is_private(statement.name))
            if may_override and not self._is_test:
                altered.obstacle = f"it adds `{statement.name}`, which has no earlier version to compare with"

    def _require(self, altered: Altered, parents: Sequence[ast.stmt], mark: int) -> None:
        depths = [depth for depth, each in enumerate(parents, 1) if isinstance(each, FUNCTIONS)]
        subject = f"{self._file}::{qualified(parents[: depths[-1]])}" if depths else self._file
        altered.marks.setdefault(subject, set()).add(mark)
        # Only the tests import a test file, and no import runs a script's main part.
        altered.is_script |= not depths and (any(map(_is_main_guard, parents)) or not self._is_importable)
        altered.is_code |= bool(depths) or self._is_test or altered.is_script


def _imported(statement: ast.AST | None) -> set[tuple[int, str, str]]:
    match statement:
        case ast.Import(names=aliases):
            return {(0, alias.name, "") for alias in aliases}
        case ast.ImportFrom(level=dots, module=module, names=aliases):
            return {(dots, module or "", alias.name) for alias in aliases}
    return set()


def _is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "'__main__'" in ast.dump(statement.test)


def _is_for_type_checkers(difference: Difference) -> bool:
    """Whether it lies under `if TYPE_CHECKING:`, and so never runs."""
    place = difference.statement
    for parent in difference.parents:
        if isinstance(parent, ast.If) and dotted(parent.test).endswith("TYPE_CHECKING"):
            return place is None or place.lineno <= (parent.body[-1].end_lineno or 0)
    return False
