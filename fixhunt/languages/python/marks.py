"""Where to put a mark, so that it runs exactly when the code that a fix changes does."""

import ast
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fixhunt.domain.fix import Fix
from fixhunt.languages.language import Mark
from fixhunt.languages.python.syntax import Spans

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def marks_for(fix: Fix, tree: ast.Module, spans: Spans) -> set[Mark] | None:
    """No marks for a docstring, which never runs. None for a place between statements."""
    edits = [edit.trimmed(spans.source) for edit in fix.edits]
    # An import that a fix adds runs whether or not the fixed code does, so the edits at the site decide.
    regions = [(e.start, e.end) for e in edits if e.start <= fix.end and fix.start <= e.end]
    regions = regions or [(fix.start, fix.end)]
    found = [mark for start, end in regions for mark in _Finder(spans, start, end).in_block(tree.body)]
    return {mark for mark in found if mark} if found else None


@dataclass(frozen=True, slots=True)
class _Finder:
    spans: Spans
    start: int
    end: int

    def in_block(self, block: Sequence[ast.stmt]) -> Iterator[Mark | None]:
        for index in range(bisect_left(block, self.start, key=self.spans.end), len(block)):
            if self.spans.start(statement := block[index]) > self.end:
                break
            if self._touches(self.spans.start(statement), self.spans.end(statement)):
                yield from self._in_statement(statement)

    def _in_statement(self, statement: ast.stmt) -> Iterator[Mark | None]:
        blocks = blocks_of(statement)
        if not blocks:
            yield (
                None
                if is_text(statement)
                else self._in_expressions(statement) or mark_before(statement, self.spans)
            )
            return
        # From the end of one block to the start of the next lies a clause's header, such as `except E:`.
        header_start = self.spans.start(statement)
        for block in blocks:
            if self._touches(header_start, self.spans.start(block[0]) - 1):
                is_own = block is blocks[0] and not isinstance(statement, (*FUNCTIONS, ast.Match))
                yield (
                    self._in_expressions(statement) or mark_before(statement, self.spans)
                    if is_own
                    else mark_entering(block, self.spans)
                )
            yield from self.in_block(block)
            header_start = self.spans.end(block[-1]) + 1

    def _in_expressions(self, node: ast.AST) -> Mark | None:
        """The innermost part that its statement may skip, such as one arm of a conditional."""
        for child in _expressions(node):
            if self.spans.start(child) <= self.start and self.end <= self.spans.end(child):
                inner = None if isinstance(child, ast.JoinedStr) else self._in_expressions(child)
                return inner or (mark_around(child, self.spans) if child in optional_parts(node) else None)
        return None

    def _touches(self, start: int, end: int) -> bool:
        return start <= self.start <= end if self.start == self.end else self.start < end and start < self.end


def mark_entering(block: Sequence[ast.stmt], spans: Spans) -> Mark:
    if first := next((statement for statement in block if not is_text(statement)), None):
        return mark_before(first, spans)
    return Mark(spans.end(block[-1]), b"; %s")


def mark_before(statement: ast.stmt, spans: Spans) -> Mark:
    start = spans.start(statement)
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return Mark(0, b"")  # nothing may precede it; the file's own header reports for it
    if not blocks_of(statement):
        return Mark(start, b"%s; ")
    if isinstance(statement, ast.If) and spans.source.startswith(b"elif", start):
        return mark_around(statement.test, spans)
    return Mark(start, b"%s\n" + spans.indent(start))


def mark_around(expression: ast.expr, spans: Spans) -> Mark:
    return Mark(spans.start(expression), b"(%s or (", spans.end(expression), b"))")


def blocks_of(statement: ast.stmt) -> list[list[ast.stmt]]:
    clauses = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    blocks = [getattr(statement, "body", []), *(clause.body for clause in clauses)]
    blocks += [getattr(statement, name, []) for name in ("orelse", "finalbody")]
    return [block for block in blocks if block]


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            yield child
        elif isinstance(child, ast.keyword | ast.comprehension | ast.withitem):
            yield from _expressions(child)


def optional_parts(node: ast.AST) -> Sequence[ast.expr | None]:
    match node:
        case ast.IfExp():
            return [node.body, node.orelse]
        case ast.BoolOp():
            return node.values[1:]
        case ast.Lambda():
            return [node.body]
        case ast.Assert():
            return [node.msg]
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
            results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            return [*results, *(test for loop in node.generators for test in loop.ifs)]
    return []


def is_text(statement: ast.stmt) -> bool:
    value = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)
