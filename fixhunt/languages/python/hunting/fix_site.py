"""The parts of a program at and around its fix, which are the ones worth bending."""

import ast
import keyword
import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from random import Random

from fixhunt.languages.python.hunting.source import FUNCTIONS, PythonProgram, with_prelude
from fixhunt.languages.python.hunting.values import imports_for

_TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
_TYPE = re.compile(
    r"(?:\w+\.)?[A-Z][a-z]\w*\[|\w+: (?:\w+\.)?TypeAlias\b"
)  # a value in one of these is nonsense
_WORD = re.compile(r"(?<![\w.\"'])[A-Za-z_]\w*")


@dataclass(frozen=True)
class PythonFixSite:
    """Each list may be empty, in which case a hazard that draws from it raises IndexError."""

    source: PythonProgram
    fixed: str
    rng: Random

    @cached_property
    def changed(self) -> list[tuple[int, int]]:
        old, new = (
            _TOKEN.findall(text) for text in (self.source.spans.source, self.fixed.encode(errors="replace"))
        )
        starts = [0]
        for token in old:
            starts.append(starts[-1] + len(token))
        differences = [
            op for op in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if op[0] != "equal"
        ]
        in_code = [op for op in differences if op[0] != "insert" or b"import" not in new[op[3] : op[4]]]
        return [(starts[op[1]], starts[op[2]]) for op in in_code or differences]

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """Those whose own text changes, not just a statement's inside them."""
        found: dict[ast.stmt, None] = {}
        for start, end in self.changed:
            touched = [
                s
                for s in self.source.statements
                if self.source.span(s)[0] <= end and start <= self.source.span(s)[1]
            ]
            around = [s for s in touched if self.source.span(s)[0] <= start and end <= self.source.span(s)[1]]
            found |= dict.fromkeys(s for s in touched if s not in around[:-1])
        return list(found) or self.source.statements

    @cached_property
    def expressions(self) -> list[ast.expr]:
        """Those of the changed statements, and of the statements directly inside a changed loop or branch."""
        statements = set(self.statements)
        statements |= {s for s in self.source.statements if self.source.parents[s] in statements}
        loaded = (e for e in self.source.expressions if isinstance(getattr(e, "ctx", ast.Load()), ast.Load))
        return [
            e
            for e in loaded
            if self.statement_of(e) in statements and not _is_print(e) and not isinstance(e, ast.Slice)
        ]

    @cached_property
    def operands(self) -> list[ast.expr]:
        """Those that stand for a value: no callee, module or annotation."""
        return [e for e in self.expressions if self._is_value(e)]

    @cached_property
    def leaves(self) -> list[ast.expr]:
        kinds = (ast.Name, ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Set)
        return [operand for operand in self.operands if isinstance(operand, kinds)]

    @cached_property
    def inputs(self) -> list[ast.expr]:
        """Literals elsewhere, whose values may reach the fix."""
        literals = (ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Set)
        takers = (ast.Assign, ast.Return, ast.Call, ast.keyword)
        found = (e for e in self.source.expressions if isinstance(e, literals) and self._is_value(e))
        return [
            e
            for e in found
            if isinstance(self.source.parents[e], takers) and not _is_print(self.source.parents[e])
        ]

    @cached_property
    def sites(self) -> list[ast.expr]:
        """The expressions that hold a change."""
        spans = {e: self.source.span(e) for e in self.expressions}
        holding = [
            e for e, (a, b) in spans.items() if any(a <= start and end <= b for start, end in self.changed)
        ]
        return [e for e in holding if self._is_value(e)] or self.operands

    @cached_property
    def names(self) -> list[str]:
        """Variables that the changed statements read or bind."""
        nodes = [node for statement in self.statements for node in ast.walk(statement)]
        bound = {
            n.id for n in self.source.expressions if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        }
        bound |= {node.arg for node in self.source.parents if isinstance(node, ast.arg)}
        found = {node.id for node in nodes if isinstance(node, ast.Name) and node.id in bound}
        found |= {node.name for node in nodes if isinstance(node, ast.ExceptHandler) and node.name}
        return sorted(found | {node.arg for node in nodes if isinstance(node, ast.arg)})

    @cached_property
    def introduced(self) -> list[str]:
        """Names that the fix writes."""
        old, new = (_WORD.findall(text) for text in (self.source.text, self.fixed))
        return sorted(
            word for word in set(new) if new.count(word) > old.count(word) and not keyword.iskeyword(word)
        )

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(ancestor for ancestor in self.source.ancestors(node) if isinstance(ancestor, ast.stmt))

    def outermost(self, statement: ast.stmt) -> ast.stmt:
        """The statement around this one that lies directly in its function, class or module."""
        while not isinstance(
            parent := self.source.parents[statement], (ast.Module, ast.ClassDef, *FUNCTIONS)
        ):
            statement = parent if isinstance(parent, ast.stmt) else self.statement_of(parent)
        return statement

    def rewrite(self, node: ast.expr, text: str, prelude: str = "") -> str:
        """Mostly in every identical expression at once, since many rules look for a repeated one."""
        code = self.source.code(node)
        peers = next((each for each in (self.operands, self.expressions) if node in each), [])
        twins = [peer for peer in peers if self.source.code(peer) == code]
        return self.needing(
            self.source.replaced(twins if twins and self.rng.random() < 0.7 else [node], text), text, prelude
        )

    def needing(self, program: str, code: str, prelude: str = "") -> str:
        """With the imports that the code needs, and the prelude, unless it has them."""
        parts = [imports_for(f"{code}\n{prelude}", program), "" if prelude in program else prelude]
        return with_prelude(program, "\n".join(filter(None, parts)))

    def _is_value(self, node: ast.expr) -> bool:
        parent = self.source.parents[node]
        if isinstance(node, ast.Starred) or getattr(parent, "func", None) is node or _is_print(node):
            return False
        if (
            isinstance(parent, ast.Attribute)
            and f"import {self.source.code(node).split('.')[0]}" in self.source.text
        ):
            return False
        if (
            isinstance(parent, ast.Call)
            and parent.args[:1] == [node]
            and self.source.code(parent.func).endswith("cast")
        ):
            return False
        chain = [node, *self.source.ancestors(node)]
        if any(
            _TYPE.match(self.source.code(link))
            for link in chain
            if isinstance(link, ast.Subscript | ast.AnnAssign)
        ):
            return False
        return not any(
            c is getattr(p, "annotation", None) or c is getattr(p, "returns", None)
            for c, p in pairwise(chain)
        )


def _is_print(node: ast.AST) -> bool:
    callee = node.func if isinstance(node, ast.Call) else node
    return isinstance(callee, ast.Name) and callee.id == "print"
