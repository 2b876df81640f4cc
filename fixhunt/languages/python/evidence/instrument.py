"""What is put into a file's source so that a run reports on it: marks, and a watch on each changed function.

A watch is a `with` statement inside the function. A wrapper around it would change its signature and the
depth of the stack, which tests notice.
"""

import ast
from collections.abc import Collection, Iterator, Sequence

from fixhunt.domain.fix import insert
from fixhunt.languages.language import Mark
from fixhunt.languages.python.evidence.modules import Definition, definitions
from fixhunt.languages.python.marks import (
    FUNCTIONS,
    blocks_of,
    is_text,
    mark_around,
    mark_before,
    mark_entering,
)
from fixhunt.languages.python.probe import first_line_of_code
from fixhunt.languages.python.syntax import Spans, parse
from fixhunt.languages.test_files import is_test_file

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


class Marks:
    """One file's marks. They are numbered from `first` on."""

    def __init__(self, spans: Spans, first: int) -> None:
        self.spans = spans
        self.next_number = first
        self.placed: list[tuple[Mark, bytes]] = []  # each with the call that reports it
        self._numbers: dict[object, int] = {}
        self._code_start = spans.line_start(first_line_of_code(spans.source))

    def loading(self) -> int:
        return self._plain(Mark(self._code_start, b"%s\n"))

    def before(self, statement: ast.stmt) -> int:
        if self.spans.start(statement) < self._code_start:
            return self.loading()
        return self._plain(mark_before(statement, self.spans))

    def after(self, statement: ast.stmt) -> int:
        indent = self.spans.indent(self.spans.start(statement))
        if blocks_of(statement) and indent.strip():  # an elif
            return self.before(statement)
        text = b"\n" + indent + b"%s" if blocks_of(statement) else b"; %s"
        # Where several blocks end together, the deepest statement's mark must come first.
        return self._plain(Mark(self.spans.end(statement), text, end=len(indent) + 1))

    def entering(self, block: Sequence[ast.stmt]) -> int:
        return self._plain(mark_entering(block, self.spans))

    def around(self, expression: ast.expr) -> int:
        return self._plain(mark_around(expression, self.spans))

    def both_outcomes(self, condition: ast.expr) -> tuple[int, int]:
        number = self._passing(b"truth", [condition], count=2)
        return number, number + 1

    def tie(self, comparison: ast.Compare) -> int:
        return self._passing(b"side", [comparison.left, comparison.comparators[0]], count=1)

    def _plain(self, mark: Mark) -> int:
        if mark not in self._numbers:
            self._numbers[mark] = self.next_number
            self.placed.append((mark, b"_fixhunt_pass_('mark', %d, None)" % self.next_number))
            self.next_number += 1
        return self._numbers[mark]

    def _passing(self, kind: bytes, expressions: Sequence[ast.expr], count: int) -> int:
        """A mark that looks at the values of these expressions."""
        key = (kind, expressions[0])
        if key not in self._numbers:
            self._numbers[key] = self.next_number
            for side, expression in enumerate(expressions):
                mark = Mark(self.spans.start(expression), b" %s(", self.spans.end(expression), b"))")
                self.placed.append(
                    (mark, b"_fixhunt_pass_(%r, (%d, %d), " % (kind.decode(), self.next_number, side))
                )
            self.next_number += count
        return self._numbers[key]


def watched(file: str, source: bytes, subjects: Collection[str], *, seeds: bool) -> bytes:
    """A source that has the probe's header, with a watch on these subjects. Unchanged if that fails.

    With `seeds`, every function also tells its arguments.
    """
    tree = parse(source)
    if tree is None:
        return source
    spans = Spans(source)
    flags = (file in subjects, is_test_file(file))
    after_header = spans.line_start(first_line_of_code(source) + 1)
    texts = [(after_header, b"_fixhunt_pass_('start', %a, %a)\n" % (file, flags))]
    depths: dict[int, int] = {}  # the tabs that each line gains
    for name, node in definitions(tree.body):
        if isinstance(node, FUNCTIONS):
            given = b"%a, %b" % (f"{file}::{name}", _parameters(node))
            entered = b"_fixhunt_pass_('entered', %b)" % given if seeds else b""
            watch = b"_fixhunt_watch_(%b)" % given if f"{file}::{name}" in subjects else b""
            texts += _opened(node, spans, depths, entered, watch)
    in_strings = _lines_in_strings(tree) if depths else set()
    tabs = [
        (spans.line_start(line), b"\t" * count) for line, count in depths.items() if line not in in_strings
    ]
    result = insert(source, [*texts, *tabs, (len(source), b"\n\n_fixhunt_pass_('end', 0, None)\n")])
    return result if parse(result) else source


def _opened(
    node: FunctionNode, spans: Spans, depths: dict[int, int], entered: bytes, watch: bytes
) -> list[tuple[int, bytes]]:
    """What makes the function start with the call `entered`, and then run under `with watch`."""
    first = next((each for each in node.body if not is_text(each)), None)
    if first is None or not (entered or watch):
        return []
    start = spans.start(first)
    indent = spans.indent(start)
    first_line = min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))
    outer = b"\t" * depths.get(first_line, 0)
    lines = [line for line in (entered, watch and b"with %b:" % watch) if line]
    if not indent.strip():
        texts = [(start - len(indent), b"".join(outer + indent + line + b"\n" for line in lines))]
        for number in range(first_line, (node.end_lineno or 0) + 1) if watch else ():
            depths[number] = depths.get(number, 0) + 1
    elif first is node.body[0] and watch:  # all on the line of `def`
        margin = b"\n\t" + outer + spans.indent(spans.start(node))
        texts = [(start, b"".join(margin + line for line in lines))]
    else:
        return [(start, entered + b"; ")] if entered else []
    if not watch:
        return texts
    closings = []
    for each in _own_nodes(node):
        if isinstance(each, ast.Return | ast.Yield | ast.YieldFrom) and each.value:
            texts.append((spans.start(each.value), b" _fixhunt_pass_(%a, 0, (" % type(each).__name__.lower()))
            closings.append((spans.end(each.value), b"))"))
    return texts + closings


def _parameters(node: FunctionNode) -> bytes:
    """A tuple of them, in the order of the code object's names."""
    given = node.args
    every = [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
    return ("(" + "".join(f"{each.arg}, " for each in every if each) + ")").encode()


def _own_nodes(function: FunctionNode) -> Iterator[ast.AST]:
    pending: list[ast.AST] = list(function.body)
    while pending:
        node = pending.pop()
        if not isinstance(node, Definition | ast.Lambda | ast.JoinedStr):
            yield node
            pending += ast.iter_child_nodes(node)


def _lines_in_strings(tree: ast.Module) -> set[int]:
    strings = (node for node in ast.walk(tree) if isinstance(node, ast.Constant | ast.JoinedStr))
    return {line for node in strings for line in range(node.lineno + 1, (node.end_lineno or 0) + 1)}
