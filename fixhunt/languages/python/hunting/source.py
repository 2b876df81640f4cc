"""A program's text beside its syntax tree, for making edits by node."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from textwrap import indent

from fixhunt.domain.fix import Edit, splice
from fixhunt.languages.python.syntax import Spans, parse

Node = ast.stmt | ast.expr
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class PythonProgram:
    text: str
    tree: ast.Module
    spans: Spans

    @classmethod
    def of(cls, text: str) -> "PythonProgram | None":
        data = text.encode(errors="replace")
        tree = parse(data)
        return cls(text, tree, Spans(data)) if tree else None

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    @cached_property
    def statements(self) -> list[ast.stmt]:
        return [node for node in self.parents if isinstance(node, ast.stmt)]

    @cached_property
    def expressions(self) -> list[ast.expr]:
        """Those with a place of their own in the text, which an f-string's parts lack."""
        found = (node for node in self.parents if isinstance(node, ast.expr))
        return [
            node
            for node in found
            if not isinstance(node, ast.FormattedValue)
            and not isinstance(self.parents[node], ast.JoinedStr)
            and self._is_placed(node)
        ]

    @cached_property
    def annotations(self) -> list[ast.expr]:
        fields = (getattr(node, name, None) for node in self.parents for name in ("annotation", "returns"))
        return [each for each in fields if each]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def span(self, node: Node) -> tuple[int, int]:
        return self.spans.start(node), self.spans.end(node)

    def code(self, node: Node) -> str:
        return self.between(*self.span(node))

    def between(self, start: int, end: int) -> str:
        return self.spans.source[start:end].decode(errors="replace")

    def margin(self, statement: ast.stmt) -> str:
        before = self.spans.indent(self.spans.start(statement)).decode(errors="replace")
        return before[: len(before) - len(before.lstrip())]

    def edited(self, edits: Iterable[tuple[int, int, str]]) -> str:
        """Of edits that overlap, the first counts."""
        kept: list[Edit] = []
        for start, end, text in sorted(edits, key=lambda edit: (edit[0], edit[0] != edit[1], -edit[1])):
            if not kept or kept[-1].end <= start:
                kept.append(Edit(start, end, text.encode(errors="replace")))
        return splice(self.spans.source, kept).decode(errors="replace")

    def replaced(self, nodes: Iterable[Node], text: str) -> str:
        return self.edited((*self.span(node), text) for node in nodes)

    def before(self, statement: ast.stmt, lines: str) -> tuple[int, int, str]:
        start, margin = self.spans.start(statement), self.margin(statement)
        return start, start, f"{indent(lines, margin).lstrip()}\n{margin}"

    def after(self, statement: ast.stmt, lines: str) -> tuple[int, int, str]:
        end = self.spans.end(statement)
        return end, end, f"\n{indent(lines, self.margin(statement))}"

    def _is_placed(self, node: ast.expr) -> bool:
        if not any(isinstance(ancestor, ast.JoinedStr) for ancestor in self.ancestors(node)):
            return True
        # Before Python 3.12, positions inside an f-string are right only in the simplest cases.
        return node.lineno == node.end_lineno and self.code(node).replace('"', "'") == ast.unparse(node)


def is_text(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def with_prelude(text: str, prelude: str) -> str:
    """After what must stay first."""
    lines = text.splitlines(keepends=True)
    first = max(
        (n + 1 for n, line in enumerate(lines) if line.startswith(("from __future__", "#!"))), default=0
    )
    return "".join([*lines[:first], f"{prelude}\n" if prelude else "", *lines[first:]])
