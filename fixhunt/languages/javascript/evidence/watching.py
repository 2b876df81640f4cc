"""Wraps the bodies of functions, so that hooks/evidence/values.cjs can record their calls under the tests.

The code goes inside each function, which keeps its name, its length and its depth on the stack.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import takewhile

from tree_sitter import Node

from fixhunt.domain.fix import insert
from fixhunt.languages.javascript.evidence import nodes
from fixhunt.languages.javascript.evidence.functions import Function
from fixhunt.languages.javascript.evidence.modules import Module, parse
from fixhunt.languages.javascript.evidence.nodes import field, text
from fixhunt.languages.javascript.syntax import code_in, is_directive
from fixhunt.languages.test_files import is_test_file

_ENTER = "var {call}=Object(globalThis)._fixhunt_;{call}={call}&&{call}.enter({given});"
_TRY = "var _result_;try{"
_FINALLY = (
    "}catch(_error_){_call_&&_call_.threw(_error_);throw _error_}finally{_call_&&_call_.left(_result_)}"
)
_MARK = re.compile(r"_fixhunt_\)(?:\[|\.(fork|right)\|\|function\(n,v\)\{return v\}\)\()(\d+)")

# An offset, a rank among the insertions at that offset, and the text.
Insertion = tuple[int, int, str]
# By subject, the variables from outside whose values count as part of its outcome, each with the marks
# that an equal value stands for.
Watched = Mapping[str, Mapping[str, Collection[int]]]


def watched(file: str, source: bytes, subjects: Watched) -> bytes:
    """`source` may have marks already. The file itself, as a subject, stands for its top level."""
    module = parse(file, source)
    if module is None or not code_in(module.root):
        return source
    # The marks and the wrappers hide from a type checker what a condition narrows.
    insertions: list[Insertion] = [(code_in(module.root)[0].start_byte, -len(source), "// @ts-nocheck\n")]
    if file in subjects:
        insertions += _top_level(module, subjects[file])
    for function in module.functions.values():
        if function.subject in subjects and not _declares_twice(function.body):
            insertions += _wrapping(function, subjects[function.subject], is_test_file(file))
    return insert(source, [(offset, code.encode()) for offset, _, code in sorted(insertions)])


def _top_level(module: Module, variables: Mapping[str, Collection[int]]) -> Iterator[Insertion]:
    about = json.dumps([module.file, "module", is_test_file(module.file), _marks_in(module.root)])
    statements = code_in(module.root)
    directives = list(takewhile(is_directive, statements))
    start = directives[-1].end_byte if directives else statements[0].start_byte
    yield start, 0, ";" + _ENTER.format(call="_module_", given=f"{about},0,[]")
    readers = [f'["{name}",function(){{return {name}}},{sorted(marks)}]' for name, marks in variables.items()]
    yield len(module.source), 1, f"\n;_module_&&_module_.loaded([{','.join(readers)}]);\n"


def _wrapping(function: Function, state: Collection[str], is_test: bool) -> Iterator[Insertion]:
    node, body = function.node, function.body
    kind = "generator" if nodes.has_token(node, "*") else "async" if nodes.has_token(node, "async") else ""
    about = json.dumps([function.subject, kind, is_test, _marks_in(node) if kind else []])
    is_arrow = node.type == "arrow_function"
    arguments = _rebuilt_list(function.parameters) if is_arrow else "arguments"
    # `this` is read late, since a derived class's constructor has none at first.
    read = ",".join(["this"] * (function.uses_this and not is_test) + sorted(state))
    reader = f"()=>[{read}]" if read else "0"
    opening = _ENTER.format(call="_call_", given=f"{about},{reader},{arguments}") + _TRY
    if body.type == "statement_block":
        directives = list(takewhile(is_directive, code_in(body)))
        yield directives[-1].end_byte if directives else body.start_byte + 1, -_size(body), ";" + opening
        yield body.end_byte - 1, _size(body), _FINALLY
    else:
        yield from _around(body, f"{{{opening}return _result_=(", f"){_FINALLY}}}")
    for inner in nodes.walk(node, into_functions=False):
        value = next(iter(code_in(inner)), None)
        if inner.type == "return_statement" and value:
            yield from _around(value, " _result_=(", ")")
        elif inner.type == "yield_expression" and value and not nodes.has_token(inner, "*"):
            yield from _around(value, " (_call_?_call_.yielded:function(v){return v})((", "))")


def _around(node: Node, before: str, after: str) -> Iterator[Insertion]:
    """At one offset, the narrowest wrapper ends first and the widest starts first."""
    yield node.start_byte, -_size(node), before
    yield node.end_byte, _size(node), after


def _size(node: Node) -> int:
    return node.end_byte - node.start_byte


def _marks_in(node: Node) -> list[int]:
    found = _MARK.findall(text(node))
    return sorted({int(number) + step for kind, number in found for step in range(1 + (kind == "fork"))})


def _declares_twice(body: Node) -> bool:
    """A function's body may do that, and the block of a `try` may not."""
    names = [
        text(field(each, "name")) for each in code_in(body) if each.type.endswith("function_declaration")
    ]
    if not names:
        return False
    inner = nodes.walk(body, into_functions=False)
    variables = {
        name for each in inner if each.type == "variable_declaration" for name in nodes.bound_names(each)
    }
    return len(set(names)) < len(names) or not variables.isdisjoint(names)


def _rebuilt_list(patterns: Sequence[Node]) -> str:
    return f"[{','.join(map(_rebuilt, patterns))}]"


def _rebuilt(pattern: Node) -> str:
    """An expression for the value that a pattern took apart, since an arrow function has no `arguments`."""
    inner = field(pattern, "pattern") or field(pattern, "left")
    if inner:
        return _rebuilt(inner)
    parts = code_in(pattern)
    match pattern.type:
        case "array_pattern":
            return _rebuilt_list(parts)
        case "object_pattern":
            return f"{{{','.join(map(_rebuilt, parts))}}}"
        case "rest_pattern":
            return f"...{_rebuilt(parts[0])}"
        case "pair_pattern":
            key = '"computed"' if parts[0].type == "computed_property_name" else text(parts[0])
            return f"{key}:{_rebuilt(parts[1])}"
    return text(pattern)
