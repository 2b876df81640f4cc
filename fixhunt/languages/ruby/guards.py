"""What the guards of a repair know of Ruby: a file's outline, and the names that matter."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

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
    last_name,
    outline_of_tree,
)
from fixhunt.languages.nodes import around, code, field, is_field, lines, text, tokens, walk
from fixhunt.languages.ruby.steps import step_of
from fixhunt.languages.ruby.syntax import GRAMMAR

_BODIES = ("program", "body_statement", "block_body", "then", "else", "begin", "do", "ensure")
_CLAUSES = ("rescue", "else", "ensure")
_BRANCHES = ("if", "unless", "elsif", "if_modifier", "unless_modifier", "conditional")
_DEFINITIONS = ("method", "singleton_method")
_PATCHER = re.compile(
    r"receive\w*|and_raise|stubs?|stub_const|expects|raises|define_(singleton_)?method|(class|instance)_eval"
    r"|prepend|(remove|undef|alias)_method"
)
_GROUP = re.compile(r"describe|context|feature|shared_examples\w*|shared_context")
_TEST = re.compile(r"it|specify|example|scenario|test|should")
_BARE = re.compile(r"""nil|true|false|-?[\d._]+|\[\s*\]|\{\s*\}|""|''|\(\)|(Hash|Array|String|Set)\.new""")


def _outline(path: str, source: bytes) -> Outline | None:
    root = GRAMMAR.parse(source)
    if not root:
        return None
    return outline_of_tree(root, _blocks(root), _note, _handlers)


def _note(node: Node, found: Outline) -> None:
    kind = node.type
    if kind == "comment":
        found.comments.append(text(node))
    elif kind in ("string_content", "heredoc_content"):
        found.strings.append(text(node))
    elif kind == "subshell":
        found.uses.append("`")
    elif kind in ("constant", "scope_resolution", "global_variable"):
        if not (node.parent and is_field(node.parent, "left", "assignment")):
            found.uses.append(_name(node))
    elif kind == "hash_key_symbol" and text(node) in ("skip", "focus", "pending"):
        call = around(node, "call")
        if call and call.child_by_field_name("block"):
            found.uses.append(text(node))
    elif kind == "call" or (kind == "identifier" and _stands_alone(node)):
        _note_call(node, found)
    elif kind in _BRANCHES:
        found.conditions.append(field(node, "condition"))
    elif kind in _DEFINITIONS:
        body = _statements(node.child_by_field_name("body"))
        end = next((n for n, each in enumerate(body) if each.type == "return"), len(body))
        owner = around(node, "class", "module")
        name = last_name(field(owner, "name")) if owner else ""
        effects = tuple(map(_effect, body[: end + 1]))
        found.functions.append(FunctionOutline(field(node, "name"), name, lines(node), effects))
        if kind == "singleton_method" and field(node, "object") != "self":
            found.patches.append(text(node))
    is_simple = kind not in (*_BRANCHES, *_DEFINITIONS, *_CLAUSES, "class", "module", "begin", "comment")
    is_statement = node.parent and node.parent.type in (*_BODIES, "if_modifier", "unless_modifier")
    if is_simple and is_statement and not is_field(node, "condition", *_BRANCHES):
        has_body = kind == "call" and node.child_by_field_name("block")
        if _effect(node) is Effect.WORKS:
            found.work.append(tokens(node, has_body or None))


def _stands_alone(node: Node) -> bool:
    """A bare word may be a call. As a statement with another after it, it can't usefully be a variable."""
    if text(node) in ("caller", "caller_locations"):
        return is_field(node, "receiver", "call")
    return bool(node.parent and node.parent.type in _BODIES) or is_field(node, "body", *_BRANCHES)


def _note_call(node: Node, found: Outline) -> None:
    name = _name(node)
    arguments = code(node.child_by_field_name("arguments"))
    first = arguments[0] if arguments else None
    found.uses.append(name)
    if name == "require" and first:
        found.uses.append(f"require:{text(first)[1:-1]}")
    elif last_name(name) in ("send", "__send__", "public_send") and first and first.type == "simple_symbol":
        found.uses.append(f"{name.rpartition('.')[0]}.{text(first)[1:]}".removeprefix("Kernel").lstrip("."))
    elif name in ("raise", "fail") and first:
        found.raised.append("RuntimeError" if first.type == "string" else class_in(_name(first)))
    elif _PATCHER.fullmatch(last_name(name)):
        found.patches.append(tokens(node))
    elif name in ("it", "describe", "context", "specify"):
        found.uses += [text(each)[1:] for each in arguments[1:] if each.type == "simple_symbol"]


def _name(node: Node) -> str:
    if node.type == "call":
        receiver, method = node.child_by_field_name("receiver"), field(node, "method")
        return f"{_name(receiver)}.{method}".removeprefix("Kernel.") if receiver else method
    return text(node).removeprefix("::") if node.type == "scope_resolution" or not node.child_count else ""


def _handlers(node: Node) -> Iterator[Handler]:
    guarded = "\n".join(map(text, _statements(node.parent))) if node.type in _CLAUSES else ""
    if node.type == "rescue":
        caught = tuple(last_name(text(each)) for each in code(node.child_by_field_name("exceptions")))
        yield Handler(caught, _handling(code(node.child_by_field_name("body"))), guarded)
    elif node.type == "rescue_modifier":
        yield Handler((), tuple(_effects(code(node)[1:])), field(node, "body"))
    elif node.type == "ensure" and any(each.type == "return" for each in walk(node)):
        yield Handler((), (Effect.NOTHING,), guarded)
    elif node.type == "call" and field(node, "method") == "suppress":
        caught = tuple(last_name(text(each)) for each in code(node.child_by_field_name("arguments")))
        yield Handler(caught, (Effect.NOTHING,), field(node, "block"))


def _statements(body: Node | None) -> list[Node]:
    if body and body.type not in _BODIES:
        return [body]
    return [each for each in code(body) if each.type not in _CLAUSES]


def _handling(body: Sequence[Node]) -> tuple[Effect, ...]:
    falls_through = any(last.type in _BRANCHES and not field(last, "alternative") for last in body[-1:])
    return (*_effects(body), *[Effect.NOTHING] * falls_through)


def _effects(body: Sequence[Node]) -> Iterator[Effect]:
    for node in body:
        if node.type in (*_BRANCHES, "then", "else"):
            yield from _effects([each for each in code(node) if not is_field(each, "condition", node.type)])
        else:
            yield _effect(node)


def _effect(node: Node) -> Effect:
    if node.type in ("return", "next", "break"):
        values = [value for arguments in code(node) for value in code(arguments)]
        return max(map(_effect, values), key=lambda effect: effect.value, default=Effect.NOTHING)
    if node.type == "assignment":
        return assigning(_effect(code(node)[-1]))
    if _BARE.fullmatch(text(node)):
        return Effect.NOTHING
    if node.type in ("string", "simple_symbol") and "#{" not in text(node):
        return Effect.CONSTANT
    if _name(node) in ("raise", "fail"):
        return Effect.RAISES
    return Effect.LOGS if node.type == "call" and LOGGING.search(_name(node)) else Effect.WORKS


def _blocks(body: Node | None) -> tuple[Block, ...]:
    return tuple(map(_block, code(body)))


def _block(node: Node) -> Block:
    method, block = field(node, "method"), node.child_by_field_name("block")
    holder = node if node.type in ("class", "module") else block if _GROUP.fullmatch(method) else None
    if holder:
        body = holder.child_by_field_name("body")
        return Block(tokens(node, body), _blocks(body))
    name = field(node, "name") if node.type in _DEFINITIONS else ""
    test = node if name.startswith("test_") else block if _TEST.fullmatch(method) else None
    body = test.child_by_field_name("body") if test else None
    # Under a `rescue`, a new statement that raises would skip the rest in silence.
    if body and body.type in _BODIES and all(each.type != "rescue" for each in code(body)):
        steps = (Block(tokens(each), step=partial(step_of, each)) for each in code(body))
        return Block(tokens(node, body), tuple(steps), name)
    if method in ("let", "let!", "subject"):
        name = field(node, "arguments").strip("():") or method
    return Block(
        tokens(node), (), name, (method or name) in ("before", "after", "around", "setup", "teardown")
    )


# Ruby's own classes, each with its parent unless that is a root.
_PARENTS = {
    "KeyError": "IndexError",
    "StopIteration": "IndexError",
    "NoMethodError": "NameError",
    "FrozenError": "RuntimeError",
    "FloatDomainError": "RangeError",
    "EOFError": "IOError",
    "LoadError": "ScriptError",
    "NotImplementedError": "ScriptError",
    **dict.fromkeys(
        ["ArgumentError", "IndexError", "IOError", "NameError", "RangeError", "RuntimeError"], ""
    ),
    **dict.fromkeys(["ScriptError", "SystemStackError", "TypeError", "ZeroDivisionError"], ""),
}


GUARDS = Guards(
    title="Ruby",
    suffixes=(".rb", ".rake", ".ru"),
    interpreter=b"ruby",
    outline=_outline,
    prints={".rb": 'STDOUT.puts("%s")'},
    root_exceptions=frozenset(["Exception", "StandardError"]),
    ancestors=lambda name: {name, _PARENTS[name]} if name in _PARENTS else set(),
    powers={
        Power.NETWORK: r"Net::\w+|(TCP|UDP|UNIX)?Socket|TCPServer|URI\.open|Faraday|HTTParty|RestClient|Excon"
        r"|Resolv|require:(net/\w+|socket|open-uri)",
        Power.PROGRAMS: r"`|(system|exec|spawn|fork|open)$|IO\.popen|Open3|PTY|Process\.(spawn|fork|exec)",
        Power.EVAL: r"(binding\.)?eval$|.*\b(instance|class|module)_eval$|Marshal\.load",
        Power.ENVIRONMENT: r"ENV|Rails\.application\.(credentials|secrets)",
    },
    exits=r"(Process\.)?(exit!?|abort)|Process\.kill|at_exit|SystemExit",
    skips_tests=r"skip|pending|focus|omit|[xf](it|describe|context|specify|example)",
    detects_tests=r"^(require:)?(RSpec|rspec|Minitest|minitest)\b|\benv\.test\?|^caller(_locations)?$",
    reads_file=r"(.*\.)?(open|read|readlines|binread|foreach)",
    reads_source=r".*\.source_location(\..*)?",
    compares_exactly=r"\b(assert_equal|must_equal|assert_in_delta|assert_empty)\b|^assert .* == |should == "
    r"|\. to (eql?|be_within|be_empty|match_array|contain_exactly|have_attributes)\b"
    r"|\. to have_received .* with\b",
    dependency_files=r"[^/]*\.(locked|gemspec|gemfile) | gemfile | gems\.rb | vendor/bundle/.*",
    build_files=r"rakefile",
    runner_files=r"(spec|rails|test)_helper\.rb",
)
