"""Smaller versions of a program."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from fixhunt.languages.python.hunting.source import PythonProgram

_SHORT = 12


def reductions(program: str) -> list[str]:
    source = PythonProgram.of(program)
    if not source:
        return []
    coarse = sorted(_without_statements(source), key=len)
    tidied = [re.sub(r"[ \t]*#.*", "", program), re.sub(r"\n\s*\n", "\n", program).lstrip("\n")]
    fine = sorted(_simpler_expressions(source), key=len)
    return [_at_once(source), *coarse, *tidied, *_without_annotations(source), *fine]


def _at_once(source: PythonProgram) -> str:
    """Without everything at the top that binds a name which nothing else mentions."""
    words = re.findall(r"\w+", source.text)
    bindings = (
        (s, re.match(r"(?:def|class|import|from \S+ import) (\w+)|(\w+) = ", source.code(s)))
        for s in source.tree.body
    )
    unused = [s for s, match in bindings if match and words.count(match[1] or match[2]) == 1]
    return source.edited(_removal(source, statement) for statement in unused)


def _removal(source: PythonProgram, statement: ast.stmt) -> tuple[int, int, str]:
    start, end = source.span(statement)
    margin = source.spans.indent(start)
    if margin.strip():
        return start - (len(margin) - len(margin.rstrip(b"; "))), end, ""
    return start - len(margin), source.spans.line_start((statement.end_lineno or 0) + 1), ""


def _without_statements(source: PythonProgram) -> Iterator[str]:
    for statement in source.statements:
        yield source.edited([_removal(source, statement)])
        if not isinstance(statement, ast.Pass) and source.parents[statement] is not source.tree:
            yield source.replaced([statement], "pass")
        for block in filter(
            None, (getattr(statement, name, None) for name in ("body", "orelse", "finalbody"))
        ):
            inner = source.between(source.spans.start(block[0]), source.spans.end(block[-1]))
            hoisted = inner.replace(f"\n{source.margin(block[0])}", f"\n{source.margin(statement)}")
            yield source.replaced([statement], hoisted)
            # A wrapper goes with the line that calls it.
            yield source.replaced([statement], hoisted).rstrip("\n").rpartition("\n")[0] + "\n"
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            target = statement.targets[0]
            uses = [
                e
                for e in source.expressions
                if isinstance(e, ast.Name) and e.id == target.id and e is not target
            ]
            yield source.edited(
                [
                    _removal(source, statement),
                    *((*source.span(e), source.code(statement.value)) for e in uses),
                ]
            )


def _without_annotations(source: PythonProgram) -> Iterator[str]:
    removals = []
    for annotation in source.annotations:
        start, end = source.span(annotation)
        sign = re.search(r"(?::| ?->) ?$", source.between(max(start - 4, 0), start))
        removals += [(start - len(sign[0]), end, "")] if sign else []
    yield source.edited(removals)
    yield from (source.edited([removal]) for removal in removals)


def _simpler_expressions(source: PythonProgram) -> Iterator[str]:
    whole_types = source.annotations  # `0` in its place would read as nonsense
    for node in source.expressions:
        code = source.code(node)
        if node in whole_types or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            continue
        twins = [other for other in source.expressions if source.code(other) == code]
        children = [
            child
            for child in ast.iter_child_nodes(node)
            if child in source.expressions and isinstance(child, ast.expr)
        ]
        simpler = [source.code(child) for child in children if child is not getattr(node, "func", None)]
        if code.startswith("print(") and len(simpler) == 1:
            continue  # a program reads better for printing its result
        is_statement = isinstance(source.parents[node], ast.Expr)
        # A short value reads no better as another, and is often what makes the program make sense.
        for text in simpler + (["0", "[1]", '"a"'] if len(code) > _SHORT and not is_statement else []):
            yield source.replaced([node], text)
            yield source.replaced(twins, text)
        items = (
            [*getattr(node, "args", []), *getattr(node, "keywords", [])]
            if isinstance(node, ast.Call)
            else getattr(node, "elts", [])
        )
        for first, second in pairwise(items):
            yield source.edited([(source.spans.start(first), source.spans.start(second), "")])
            yield source.edited([(source.spans.end(first), source.spans.end(second), "")])
        start, end = source.span(node)
        if source.between(start - 1, start) + source.between(end, end + 1) == "()":
            yield source.edited([(start - 1, end + 1, code)])
