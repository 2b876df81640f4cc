"""What each fix in a file alters, and the marks that must run to try it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from tree_sitter import Node

from fixhunt.domain.fix import Edit
from fixhunt.languages.examiner import COMPUTES_OTHERWISE, Alters, Target
from fixhunt.languages.javascript.evidence import bindings, nodes
from fixhunt.languages.javascript.evidence.differences import Differ, Difference
from fixhunt.languages.javascript.evidence.instrument import Marks, branches, is_comparison
from fixhunt.languages.javascript.evidence.modules import Module, parse
from fixhunt.languages.javascript.marks import FUNCTIONS, after
from fixhunt.languages.javascript.syntax import BLOCKS, COMMENTS, code_in, is_directive
from fixhunt.languages.test_files import is_test_file
from fixhunt.languages.trees import text_of

_BOUNDARIES = ({"<", "<="}, {">", ">="})


@dataclass(slots=True)
class Altered:
    """All that is known of one fix."""

    marks: dict[str, set[int]] = field(default_factory=dict)  # by the function or the file that has them
    readers: dict[str, set[int]] = field(default_factory=dict)  # likewise; worth a call, but not required
    variables: dict[str, int] = field(default_factory=dict)  # of the top level, and the mark of their uses
    new: dict[str, list[Node]] = field(default_factory=dict)  # the code that it writes, by subject
    is_code: bool = False
    obstacle: str = ""

    def target(self, file: str) -> Target:
        if not self.marks and not self.obstacle:
            return Target(Alters.NOTHING, file)
        subject = next((each for each in self.marks if each != file), file)
        marks = frozenset[int]().union(*self.marks.values())
        return Target(Alters.CODE if self.is_code else Alters.DECLARATION, subject, marks, self.obstacle)


class FileTargets:
    def __init__(self, module: Module, marks: Marks) -> None:
        self._module = module
        self._marks = marks
        self._marker = marks.marker
        self._is_test = is_test_file(module.file)
        self._differ = Differ(reads_types=any(node.type == "decorator" for node in module.contents))

    def of(self, text: bytes, *, is_hunk: bool = False) -> Altered:
        """What this version of the file alters."""
        altered = Altered()
        changed = parse(self._module.file, text)
        if changed is None:
            return self._of_a_fragment(text)
        try:
            found = list(self._differ.differences(self._module.root, changed.root))
        except RecursionError:
            return Altered(obstacle="its code is nested too deeply to compare")
        for difference in found:
            self._add(difference, changed, altered)
        # A linter that swaps an operator makes up for it nearby, as by swapping the branches.
        if is_hunk and not self._is_test and any(each.computes_otherwise for each in found):
            altered.obstacle = COMPUTES_OTHERWISE
        added = [node for each in found if each.is_addition for node in each.new]
        if all(each.is_addition for each in found) and not self._is_test:
            altered.obstacle = altered.obstacle or _unseen_addition(added)
        return altered

    def _of_a_fragment(self, text: bytes) -> Altered:
        """A hunk may be valid only with another. The code around it is still worth a call."""
        altered = Altered(obstacle="the file does not parse with this change alone")
        edit = Edit(0, len(self._module.source), text).trimmed(self._module.source)
        node = self._module.root.named_descendant_for_byte_range(edit.start, edit.end)
        self._note_readers([node] if node else [], altered)
        return altered

    def _add(self, difference: Difference, changed: Module, altered: Altered) -> None:
        old = difference.old
        is_unused = self._is_unused_definition(difference)
        if difference.is_addition or is_unused:
            owner = old if old.type in BLOCKS else old.parent or old
        else:
            owner = old
        subject = self._subject(owner)
        altered.new.setdefault(subject, []).extend(difference.new)
        if difference.is_addition or is_unused:
            marks = [self._place_of(old, is_after=difference.is_addition)]
        else:
            marks = [self._running(old)]
            marks += [] if self._is_test else self._parts(difference)
        altered.marks.setdefault(subject, set()).update(marks)
        function = self._module.functions.get(old.id)
        if function and function.name and not self._is_test:
            # A function is a value too, and code that never calls it may read its prototype or its length.
            self._note_readers(bindings.uses_in_functions(self._module, {function.name}), altered)
        if subject != self._module.file or self._is_test:
            altered.is_code = True
        elif not is_unused:
            self._at_top_level(difference, changed, altered)

    def _subject(self, node: Node) -> str:
        function = self._module.function_around(node)
        return function.subject if function else self._module.file

    def _running(self, node: Node) -> int:
        return self._marks.any_of([self._marker.running(node) or self._marker.loading])

    def _place_of(self, node: Node, *, is_after: bool) -> int:
        """Runs when control gets to the start of a list of statements, or to one end of a statement."""
        parent = node.parent
        if node.type in BLOCKS or parent is None:
            return self._marks.entering(node)
        if parent.type not in BLOCKS:
            return self._running(parent)
        is_hoisted = node.type in ("import_statement", "export_statement", *COMMENTS)
        return self._marks.any_of(
            [after(node) if is_after and not is_hoisted else self._marker.before(node, parent)]
        )

    def _is_unused_definition(self, difference: Difference) -> bool:
        """Whether it removes a function, a class or a private member that nothing names."""
        old = difference.old
        name = nodes.text(nodes.field(old, "name") or nodes.field(old, "property"))
        is_private = name.startswith("#") or nodes.text(old).startswith("private ")
        is_definition = is_private or (old.type.endswith("_declaration") and old.type in FUNCTIONS)
        is_removed = not difference.new
        return is_removed and is_definition and len(self._module.uses.get(name, ())) == 1

    def _parts(self, difference: Difference) -> Iterator[int]:
        """Each way through the changed code, and both outcomes of a condition that it is part of."""
        old, marks = difference.old, self._marks
        new_text = b"\n".join(map(text_of, difference.new))
        if self._module.function_around(old):  # an import takes only one way
            for condition in _conditions(old):
                yield from marks.both_outcomes(condition)
            if any(_moves_a_boundary(old, new) for new in difference.new):
                yield marks.tie(old)
        pending = [old]
        for node in pending:
            skippable = list(branches(node))
            if node is not old and node.type in FUNCTIONS:
                skippable.append(nodes.field(node, "body") or node)
            yield from (marks.entering(each) for each in skippable if each.type not in FUNCTIONS)
            # What the fix only moves needs no more than to be reached.
            pending += [
                child for child in code_in(node) if text_of(child).strip(b"{} \t\r\n") not in new_text
            ]

    def _at_top_level(self, difference: Difference, changed: Module, altered: Altered) -> None:
        """An import shows what is exported and printed. Other values show only where they are used."""
        module = self._module
        statements = difference.new if difference.is_addition else [_statement_of(difference.old)]
        for statement in statements:
            if is_directive(statement) and not module.is_es_module:
                self._require_a_use([each.body for each in module.functions.values()], altered)
                continue
            names = bindings.declared_by(statement)
            uses = bindings.uses_in_functions(module, names)
            self._note_readers(uses, altered)
            if bindings.shows_on_import(statement, module, changed, is_new=difference.is_addition):
                continue
            mark = self._require_a_use(uses, altered)
            if statement.type in nodes.VARIABLES or nodes.field(statement, "declaration"):
                altered.variables |= {name: mark for name in names if name in bindings.declared_in(changed)}

    def _require_a_use(self, uses: Sequence[Node], altered: Altered) -> int:
        places = [place for place in map(self._marker.running, uses) if place]
        mark = self._marks.any_of(places or [self._marker.loading])
        altered.marks[self._module.file].add(mark)
        altered.is_code = True
        self._note_readers(uses, altered)
        return mark

    def _note_readers(self, uses: Collection[Node], altered: Altered) -> None:
        for use in uses:
            altered.readers.setdefault(self._subject(use), set()).add(self._running(use))


def _statement_of(node: Node) -> Node:
    """The statement of the top level that holds the node."""
    return [node, *nodes.ancestors(node)][-2:][0]


def _conditions(node: Node) -> Iterator[Node]:
    """The conditions that the node tests, or else the nearest one that it is part of."""
    own = _condition_of(node)
    if own:
        yield own
    for inner, outer in pairwise([node, *nodes.ancestors(node)]):
        if inner.type in FUNCTIONS or inner.type.endswith(("_statement", "_declaration")):
            return
        condition = _condition_of(outer)
        if condition and condition == nodes.bare(inner):
            yield condition
            return


def _condition_of(node: Node) -> Node | None:
    is_logical = node.type == "binary_expression" and nodes.operator(node) in ("&&", "||")
    condition = nodes.field(node, "left" if is_logical else "condition")
    if condition and condition.type == "expression_statement":
        condition = code_in(condition)[0]
    if condition is None or nodes.bare(condition).type in ("true", "number", "empty_statement", ";"):
        return None
    return nodes.bare(condition)


def _moves_a_boundary(old: Node, new: Node) -> bool:
    return is_comparison(old) and {nodes.operator(old), nodes.operator(new)} in _BOUNDARIES


def _unseen_addition(added: Sequence[Node]) -> str:
    """Marks go into the original, so they can't tell whether a new branch or method was tried."""
    for node in added:
        if node.type == "method_definition" and not nodes.text(node).startswith(("#", "private ")):
            holder = node.parent.parent if node.parent else None
            if holder and nodes.has_token(holder, "class_heritage"):
                name = nodes.text(nodes.field(node, "name"))
                return f"it adds `{name}`, which has no earlier version to compare with"
        is_in_a_function = any(each.type in FUNCTIONS for each in nodes.ancestors(node))
        if is_in_a_function and any(any(branches(each)) for each in (node, *nodes.walk(node))):
            return "it adds a branch, and nothing shows whether that was taken"
    return ""
