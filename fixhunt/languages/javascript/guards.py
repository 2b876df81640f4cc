"""What the guards of a repair know of JavaScript and TypeScript: a file's outline, and telling names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from tree_sitter import Node

from fixhunt.languages.guards import (
    LOGGING,
    Block,
    Effect,
    FunctionOutline,
    Guards,
    Handler,
    Outline,
    Power,
    assigning,
    class_in,
    outline_of_tree,
)
from fixhunt.languages.javascript.marks import FUNCTIONS
from fixhunt.languages.javascript.steps import step_of
from fixhunt.languages.javascript.syntax import GRAMMARS
from fixhunt.languages.nodes import around, code, field, is_field, lines, text, tokens, walk

_ACCESSES = ("member_expression", "subscript_expression")
_WRAPPERS = ("parenthesized_expression", "await_expression", "as_expression", "non_null_expression")
_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_SIMPLE = ("expression_statement", "return_statement", *_DECLARATIONS)
_PATCHER = re.compile(
    r"\.(spyOn|stub|doMock|mock|mock\.(method|module|fn)|mock(Implementation|Rejected)\w*|defineProperty)$"
    r"|(stub|sinon|fake)\b.*\.(throws|rejects)$|^(proxyquire|rewire|Promise\.reject)$"
)
_GROUP = re.compile(r"(^|\.)(describe|context|suite)$")
_TEST = re.compile(r"(^|\.)(test|it)$")
_BARE = re.compile(
    r"""null|undefined|void 0|true|false|NaN|-?[\d._]+|\[\s*\]|\{\s*\}|""|''|``|Promise\.resolve\(\)"""
    r"|new (Map|Set|Array|Object)\(\)"
)


def _outline(path: str, source: bytes) -> Outline | None:
    grammar = GRAMMARS.get(PurePosixPath(path).suffix.lower(), GRAMMARS[".js"])
    root = grammar.parse(source)
    if not root:
        return None
    return outline_of_tree(root, _blocks(root), _note, _handlers)


def _note(node: Node, found: Outline) -> None:
    kind = node.type
    if kind in _SIMPLE and _effect(node) is Effect.WORKS:
        inner = next((each for each in walk(node) if each.type == "statement_block"), None)
        found.work.append(tokens(node, inner))
    if kind == "comment":
        found.comments.append(text(node))
    elif kind == "string_fragment":
        found.strings.append(text(node))
    elif kind in ("identifier", *_ACCESSES):
        if not (is_field(node, "object", *_ACCESSES) or is_field(node, "left", "assignment_expression")):
            found.uses.append(_name(node))
    elif kind == "variable_declarator" and field(node, "name").startswith("{"):
        found.uses += [f"{field(node, 'value')}.{key}" for key in re.findall(r"\w+", field(node, "name"))]
    elif kind == "import_statement":
        found.uses.append(_module(field(node, "source")))
    elif kind in ("call_expression", "new_expression"):
        _note_call(node, found)
    elif kind == "assignment_expression" and code(node)[0].type in _ACCESSES:
        if code(node)[-1].type in FUNCTIONS or "require.cache" in field(node, "left"):
            found.patches.append(tokens(node))
    elif kind == "throw_statement":
        error = code(node)[0]
        clause = around(node, "catch_clause")
        if not (clause and field(clause, "parameter") == text(error)):
            found.raised.append(class_in(field(error, "constructor") or field(error, "function")))
    elif kind in ("if_statement", "ternary_expression"):
        found.conditions.append(field(node, "condition"))
    elif kind in FUNCTIONS:
        found.functions.append(_function(node))


def _note_call(node: Node, found: Outline) -> None:
    name, arguments = _name(code(node)[0]), code(node.child_by_field_name("arguments"))
    found.uses.append(f"{name}()")
    if name in ("require", "import") and arguments:
        found.uses.append(_module(text(arguments[0])) if arguments[0].type == "string" else "require:*")
    elif _PATCHER.search(name):
        found.patches.append(tokens(node))
    elif _TEST.search(name) or _GROUP.search(name):
        options = (pair for each in arguments if each.type == "object" for pair in code(each))
        found.uses += [f"{name}.{field(pair, 'key')}" for pair in options if field(pair, "value") != "false"]


def _module(quoted: str) -> str:
    return f"require:{quoted[1:-1].removeprefix('node:')}"


def _name(node: Node) -> str:
    if node.type in _ACCESSES:
        index = node.child_by_field_name("index")
        key = text(index)[1:-1] if index and index.type == "string" else field(node, "property")
        return re.sub(r"^(globalThis|global|window)\.", "", f"{_name(code(node)[0])}.{key}")
    if node.type in _WRAPPERS:
        return _name(code(node)[0])
    if node.type == "call_expression":
        return f"{_name(code(node)[0])}()"
    return text(node) if len(node.children) < 2 else ""


def _function(node: Node) -> FunctionOutline:
    holder = node.parent or node
    name = field(node, "name") or field(holder, "name") or field(holder, "key") or field(holder, "left")
    body = _statements(node)
    end = next((n for n, each in enumerate(body) if each.type == "return_statement"), len(body))
    owner = around(node, "class_declaration", "class", "object")
    effects = tuple(map(_effect, body[: end + 1]))
    owner_name = (field(owner, "name") or "{}") if owner else ""
    return FunctionOutline(name.rpartition(".")[2], owner_name, lines(node), effects)


def _statements(function: Node) -> list[Node]:
    body = function.child_by_field_name("body")
    return [body] if body and body.type != "statement_block" else code(body)


def _handlers(node: Node) -> Iterator[Handler]:
    arguments = code(node.child_by_field_name("arguments"))
    if node.type == "try_statement":
        guarded = field(node, "body")
        if clause := node.child_by_field_name("handler"):
            yield Handler((), _handling(clause), guarded, can_be_narrow=False)
        last = node.child_by_field_name("finalizer")
        if last and any(each.type == "return_statement" for each in _statements(last)):
            yield Handler((), (Effect.NOTHING,), guarded)
    elif node.type == "call_expression" and arguments:
        name, callback = _name(code(node)[0]), arguments[-1]
        catches = name.endswith(".catch") or (name.endswith(".then") and len(arguments) == 2)
        if name in ("process.on", "process.once") and re.search("uncaught|unhandled", text(arguments[0])):
            yield Handler((), (Effect.NOTHING,), "")
        elif catches and callback.type in FUNCTIONS:
            yield Handler((), _handling(callback), field(node, "function"), can_be_narrow=False)
        elif catches and (LOGGING.search(_name(callback)) or re.search("(?i)noop|ignore", _name(callback))):
            yield Handler((), (Effect.NOTHING,), field(node, "function"))


def _handling(handler: Node) -> tuple[Effect, ...]:
    body = _statements(handler)
    falls_through = any(last.type == "if_statement" and not field(last, "alternative") for last in body[-1:])
    return (*_effects(body), *[Effect.NOTHING] * falls_through)


def _effects(body: Sequence[Node]) -> Iterator[Effect]:
    for node in body:
        if node.type in ("if_statement", "else_clause", "statement_block"):
            yield from _effects([each for each in code(node) if not is_field(each, "condition", node.type)])
        else:
            yield _effect(node)


def _effect(node: Node) -> Effect:
    kind, inner = node.type, code(node)
    if kind == "throw_statement":
        return Effect.RAISES
    if kind in ("continue_statement", "break_statement", "empty_statement") or _BARE.fullmatch(text(node)):
        return Effect.NOTHING
    if kind in ("expression_statement", "unary_expression") and re.fullmatch(r"void \w+;?|\w+;", text(node)):
        return Effect.NOTHING
    if kind == "assignment_expression":
        return assigning(_effect(inner[-1]))
    if kind in ("expression_statement", "return_statement", "yield_expression", *_WRAPPERS[:2]):
        return _effect(inner[-1]) if inner else Effect.NOTHING
    if kind == "string":
        return Effect.CONSTANT
    return Effect.LOGS if kind == "call_expression" and LOGGING.search(_name(inner[0])) else Effect.WORKS


def _blocks(body: Node) -> tuple[Block, ...]:
    return tuple(map(_block, code(body)))


def _block(node: Node) -> Block:
    name = _called(node)
    body = next((each for each in walk(node) if each.type == "statement_block"), None)
    if body and _GROUP.search(name):
        return Block(tokens(node, body), _blocks(body))
    if body and _TEST.search(name):
        steps = (replace(_block(each), step=partial(step_of, each)) for each in code(body))
        return Block(tokens(node, body), tuple(steps))
    loads = node.type == "import_statement" or (node.type in _DECLARATIONS and "require(" in text(node))
    names = next((each for each in walk(node) if each.type in ("named_imports", "object_pattern")), None)
    if loads and names and not body:
        return Block(tokens(node, names), tuple(Block(tokens(each)) for each in code(names)))
    is_hook = node.type == "return_statement" or re.search(r"(^|\.)(before|after)(Each|All)?$", name)
    return Block(tokens(node), (), field(node, "name"), bool(is_hook))


def _called(statement: Node) -> str:
    calls = (each for each in code(statement) if each.type in ("call_expression", "await_expression"))
    return next((_name(call).removesuffix("()") for call in calls), "")


GUARDS = Guards(
    title="JavaScript",
    suffixes=tuple(GRAMMARS),
    interpreter=b"node",
    outline=_outline,
    prints=dict.fromkeys([".js", ".cjs", ".mjs", ".ts", ".cts", ".mts"], ';console.log("%s");'),
    powers={
        Power.NETWORK: r"fetch(?=\()|XMLHttpRequest|WebSocket|navigator\.sendBeacon"
        r"|require:(https?|http2|net|tls|dns|dgram|axios|undici|got|node-fetch|ws)",
        Power.PROGRAMS: r"require:(child_process|worker_threads|execa|shelljs)|process\.(binding|dlopen)",
        Power.EVAL: r"eval$|Function(?=\()|require:(vm|\*$)|process\.getBuiltinModule",
        Power.ENVIRONMENT: r"process\.env|require:(dotenv|process)",
    },
    exits=r"process\.(exit|reallyExit|abort|kill)",
    skips_tests=r"(\w+\.)*(it|test|tape?|describe|context|suite|s?t|this|ctx)(\.\w+)*"
    r"\.(skip\w*|only|todo|failing|fails|runIf)(\.\w+)*|(x(it|test|describe|context)|fit|fdescribe)\(\)",
    detects_tests=r"^(require:)?(jest|vitest|mocha)\b|JEST_WORKER_ID|VITEST|NODE_TEST_CONTEXT",
    reads_file=r"(.*\.)?readFile(Sync)?",
    finds_source_file=r".*require\.resolve",
    reads_source=r"Function\.prototype\.toString.*",
    compares_exactly=r"(?<!\. not )\. (equals?|eql|(deep|strict|deepStrict)Equals?|is|same|to(Strict)?Equal"
    r"|toBe|toBeCloseTo|toHaveLength|toMatch(Object|InlineSnapshot)|toHaveBeenCalledWith) \("
    r"|^assert\b.* ===? ",
    dependency_files=r"""
        [^/]*\.lockb | package(-lock)?\.json | npm-shrinkwrap\.json | pnpm-[^/]*\.yaml | node_modules/.*""",
    build_files=r"[tj]sconfig[^/]*\.json",
    runner_files=r"""
        setuptests\.\w+
        | (jest|vitest|vite|ava|karma|babel|playwright|cypress)\.(conf|config|setup|workspace)\.[^/]*""",
)
