"""How the statements of a region differ, and which places must run to try that."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import pairwise, zip_longest

from fixhunt.languages.python.evidence.regions import Region
from fixhunt.languages.python.marks import FUNCTIONS, blocks_of, is_text, optional_parts

Parents = tuple[ast.stmt, ...]
_BLOCK_FIELDS = ("body", "orelse", "finalbody")
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_BY_VALUE = (*_ORDERINGS, ast.Eq, ast.NotEq)


class Part(Enum):
    DOCSTRING = auto()
    ANNOTATION = auto()
    HEADER = auto()  # of a function or a class
    EXPRESSION = auto()
    REWRITTEN = auto()  # or removed
    ADDED_BEFORE = auto()
    ADDED_AFTER = auto()


@dataclass(frozen=True, slots=True)
class Difference:
    part: Part
    parents: Parents
    statement: ast.stmt | None  # of the original; None in an empty file
    old: ast.AST | None = None
    new: ast.AST | None = None
    path: tuple[ast.AST, ...] = ()  # from the statement down to `old`


def dump(node: object) -> str:
    # The prefix in u"…" is recorded, but means nothing.
    return ast.dump(node).replace(", kind='u')", ")") if isinstance(node, ast.AST) else repr(node)


def differences(region: Region) -> Iterator[Difference]:
    if region.new is None:
        touched = region.block[region.first : region.last] or region.block[:1]
        yield from (Difference(Part.REWRITTEN, region.parents, each) for each in touched)
    else:
        yield from _in_block(region.parents, region.block, region.first, region.last, region.new)


def _in_block(
    parents: Parents, block: Sequence[ast.stmt], first: int, last: int, new: Sequence[ast.stmt]
) -> Iterator[Difference]:
    texts = ([each for each in side if is_text(each)] for side in (block[first:last], new))
    for before, after in zip_longest(*texts):
        if dump(before) != dump(after):
            yield Difference(Part.DOCSTRING, parents, before, before, after)
    old = [each for each in block[first:last] if not _does_nothing(each)]
    new = [each for each in new if not _does_nothing(each)]
    matcher = SequenceMatcher(None, list(map(dump, old)), list(map(dump, new)), autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag == "equal":
            continue
        removed, added = old[start:end], list(new[new_start:new_end])
        paired = False
        for statement in removed:
            twin = next((each for each in added if _is_twin(statement, each)), None)
            if twin and (len(removed) == new_end - new_start or hasattr(statement, "name")):
                added.remove(twin)
                paired = True
                yield from _in_statement(parents, statement, twin)
            else:
                yield from _rewritten(parents, statement, new[new_start:new_end])
        for statement in added:
            if paired or not removed or hasattr(statement, "name") or is_import(statement):
                following = [*old[start : start + 1], *block[last : last + 1]]
                part = Part.ADDED_BEFORE if following else Part.ADDED_AFTER
                yield Difference(part, parents, next(iter([*following, *block[-1:]]), None), new=statement)


def is_import(statement: ast.AST | None) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _does_nothing(statement: ast.stmt) -> bool:
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)


def _is_twin(old: ast.stmt, new: ast.stmt) -> bool:
    """Whether they can be compared part by part."""
    shapes = [(type(each), getattr(each, "name", ""), len(blocks_of(each))) for each in (old, new)]
    return shapes[0] == shapes[1] and not is_import(old)


def _rewritten(parents: Parents, old: ast.stmt, new: Sequence[ast.stmt]) -> Iterator[Difference]:
    """The statement, and those in it that did not merely move."""
    moved = {dump(node) for each in new for node in ast.walk(each) if isinstance(node, ast.stmt)}

    def visit(parents: Parents, statement: ast.stmt) -> Iterator[Difference]:
        yield Difference(Part.REWRITTEN, parents, statement)
        # A function's body may live on elsewhere, among other names, so it must all run to be compared.
        for block in blocks_of(statement):
            for inner in block:
                if not _does_nothing(inner) and dump(inner) not in moved:
                    yield from visit((*parents, statement), inner)

    return visit(parents, old)


def _in_statement(parents: Parents, old: ast.stmt, new: ast.stmt) -> Iterator[Difference]:
    for path, before, after, is_annotation in _in_fields((), old, new):
        is_header = isinstance(old, (*FUNCTIONS, ast.ClassDef))
        part = Part.ANNOTATION if is_annotation else Part.HEADER if is_header else Part.EXPRESSION
        yield Difference(part, parents, old, before, after, path)
    for block, new_block in zip(blocks_of(old), blocks_of(new), strict=True):
        yield from _in_block((*parents, old), block, 0, len(block), new_block)


def _in_fields(
    path: tuple[ast.AST, ...], old: ast.AST, new: ast.AST
) -> Iterator[tuple[tuple[ast.AST, ...], ast.AST | None, ast.AST | None, bool]]:
    """The smallest nodes that differ, outside blocks, and whether each is an annotation."""
    path = (*path, old)
    if type(old) is not type(new):
        yield path, old, new, False
        return
    children = []
    for field, before in ast.iter_fields(old):
        after = getattr(new, field, None)
        if field == "kind" or (field in _BLOCK_FIELDS and isinstance(before, list)):
            continue
        if field in ("annotation", "returns"):
            if dump(before) != dump(after):
                yield path, before, after, True
            continue
        for one, other in zip_longest(
            *(each if isinstance(each, list) else [each] for each in (before, after))
        ):
            if isinstance(one, ast.AST) and isinstance(other, ast.AST) and one._fields:
                children.append((one, other))
            elif dump(one) != dump(other):
                yield path, old, new, False
                return
    for one, other in children:
        yield from _in_fields(path, one, other)


def skippable_part(difference: Difference) -> ast.expr | None:
    """The innermost part around the difference that its statement may skip, as one arm of a conditional."""
    path = _markable(difference.path)
    found = None
    for index, node in enumerate(path):
        if isinstance(node, ast.expr) and any(node in optional_parts(outer) for outer in path[:index]):
            found = node
    return found


def conditions(difference: Difference) -> list[ast.expr]:
    """What must come out both true and false."""
    if difference.part is Part.REWRITTEN:
        return [difference.statement.test] if isinstance(difference.statement, ast.If) else []
    path = _markable(difference.path)
    if isinstance(difference.statement, ast.Assert):
        return []
    match difference.old, difference.new:
        case ast.BoolOp(op=op, values=values), ast.BoolOp(op=other) if type(op) is not type(other):
            return values if difference.old in path else []
        case ast.IfExp(test=test), _ if difference.old in path:
            return [test]
    for outer, node in reversed(list(pairwise(path))):
        is_test = node is getattr(outer, "test", None) or node in getattr(outer, "ifs", ())
        if isinstance(node, ast.expr) and (is_test or isinstance(node, ast.Compare)):
            return [] if isinstance(node, ast.Constant) else [node]
    return []


def boundary(difference: Difference) -> ast.Compare | None:
    """A comparison whose operator changes, so that its two sides must also be tried equal."""
    match difference.old, difference.new:
        case ast.Compare(ops=[op]) as old, ast.Compare(ops=[other]) if old in _markable(difference.path):
            is_same_order = dump(old.left) == dump(getattr(difference.new, "left", None))
            if is_same_order and isinstance(op, _ORDERINGS) and isinstance(other, _ORDERINGS):
                return old
    return None


def computes_otherwise(difference: Difference) -> bool:
    """Whether a number or an operator gives way to another, with all else left as it is."""
    match difference.old, difference.new:
        case ast.Constant(value=int() | float() as old), ast.Constant(value=int() | float() as new):
            return old != new
        case ast.BoolOp(values=old_operands), ast.BoolOp(values=new_operands):
            return list(map(dump, old_operands)) == list(map(dump, new_operands))
        case ast.Compare(left=a, ops=[op], comparators=[b]), ast.Compare(
            left=c, ops=[other], comparators=[d]
        ):
            is_by_value = isinstance(op, _BY_VALUE) and isinstance(other, _BY_VALUE)
            return is_by_value and (dump(a), dump(b)) == (dump(c), dump(d))
    return False


def _markable(path: Sequence[ast.AST]) -> Sequence[ast.AST]:
    """Nothing can be put into an f-string or a pattern."""
    ends = (index + 1 for index, node in enumerate(path) if isinstance(node, ast.JoinedStr | ast.pattern))
    return path[: next(ends, len(path))]
