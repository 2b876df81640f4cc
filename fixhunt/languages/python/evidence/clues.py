"""What the source tells of a function's inputs: call sites, doctests, constants, and how each is used."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from fixhunt.languages.python.evidence.instrument import FunctionNode
from fixhunt.languages.python.evidence.modules import Function, Modules, definitions, dotted
from fixhunt.languages.python.evidence.readers import examples_in
from fixhunt.languages.python.marks import FUNCTIONS, is_text
from fixhunt.languages.python.syntax import parse

Seed = dict[str, Any]

_SEEDS_OF_A_FUNCTION = 12
_SAMPLES = {"str": "'a'", "int": "1", "float": "1.5", "bool": "True", "bytes": "b'a'"}
_SAMPLES |= {"list": "[1, 2]", "tuple": "(1, 2)", "set": "{1, 2}", "dict": "{'a': 1}"}
# Each method that only one of these types has.
_BY_METHOD = {
    name: _SAMPLES[kind.__name__]
    for kind in (str, list, set, dict)
    for name in dir(kind)
    if sum(hasattr(other, name) for other in (str, list, set, dict)) == 1 and name != "keys"
}
_BY_CALLEE = [
    (re.compile(r"os\.path\.\w+|open|(?:pathlib\.)?Path|json\.loads|re\.\w+"), "'a'"),
    (re.compile(r"range|abs|round|divmod|math\.\w+"), "2"),
    (re.compile(r"sum|sorted|len|enumerate|zip|reversed|min|max|list|set|any|all"), "[1, 2]"),
    (re.compile(r"\.join"), "['a', 'b']"),
    (re.compile(r"(?:functools\.)?wraps"), "callable"),
]
_TOPICS = {
    "path": re.compile(
        r"\bos\.path\b|\bPath\b|\bpathlib\b|\bopen\(|\bshutil\b|\bglob\b|\bos\.(?!environ|getenv)\w+\("
    ),
    "json": re.compile(r"\b(?:loads|literal_eval|safe_load)\("),
    "number": re.compile(r"\b(?:int|float|Decimal|Fraction|isdigit)\("),
}
_COMMON_METHODS = frozenset(name for kind in (str, bytes, list, set, dict, int) for name in dir(kind))


class Clues:
    """Read from the whole project, in one pass."""

    def __init__(self, modules: Modules) -> None:
        self.seeds: dict[str, list[Seed]] = {}  # by subject
        self.guesses: dict[str, dict[str, list[str]]] = {}  # by subject and parameter
        self.typing_imports: dict[str, list[str]] = {}  # by module
        self.constants: dict[str, list[object]] = {}  # by subject, and by "file::name" of a variable
        self.topics: dict[str, set[str]] = {}  # by subject
        parameters: dict[str, list[str]] = {}
        sites: dict[str, list[ast.Call]] = {}
        for module in modules.by_file.values():
            tree = modules.tree(module.file)
            for call in _calls_with_literals(tree):
                own = sites.setdefault(dotted(call).rpartition(".")[2], [])
                own += [call] if len(own) < _SEEDS_OF_A_FUNCTION else []
            if module.functions or module.name in modules.by_name:
                parameters |= self._read(module.file, tree)
                self.typing_imports[module.name] = list(_typing_imports(tree))
        # A call site tells of a function only if no other has its name.
        counts = Counter(function.name for function in modules.functions.values())
        for subject, function in modules.functions.items():
            if counts[function.name] == 1 and function.name not in _COMMON_METHODS:
                calls = sites.get(function.name, ())
                seeds = (_seed(call, parameters.get(subject, [])) for call in calls)
                self.seeds.setdefault(subject, []).extend(seeds)

    def _read(self, file: str, tree: ast.Module) -> dict[str, list[str]]:
        parameters = {}
        blocks = [tree.body]
        for name, node in definitions(tree.body):
            subject = f"{file}::{name}"
            if isinstance(node, FUNCTIONS):
                names = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
                parameters[subject] = names[1:] if names[:1] in (["self"], ["cls"]) else names
                self.constants[subject] = list(constants_in(node))
                # In a function's own doctests, its name means no other.
                examples = _calls_with_literals(node.body[0]) if is_text(node.body[0]) else ()
                own = (call for call in examples if dotted(call).rpartition(".")[2] == node.name)
                self.seeds[subject] = [_seed(call, parameters[subject]) for call in own]
                self.topics[subject] = topics_in(" ".join(_uses(node)))
                if guesses := _guesses(node):
                    self.guesses[subject] = guesses
            else:
                blocks.append(node.body)
        for statement in (each for block in blocks for each in block):
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                    self.constants[f"{file}::{name}"] = list(constants_in(statement))[:20]
        return parameters

    def near(self, functions: Iterable[Function]) -> list[object]:
        """The constants in these functions, and in the variables of their files that they mention."""
        found: list[object] = []
        for function in functions:
            found += self.constants.get(function.subject, ())
            for name in sorted(function.mentions):
                found += self.constants.get(f"{function.file}::{name}", ())
        return found


def topics_in(text: str) -> set[str]:
    return {topic for topic, pattern in _TOPICS.items() if pattern.search(text)}


def _uses(node: ast.AST) -> Iterator[str]:
    for each in ast.walk(node):
        if isinstance(each, ast.Call | ast.Name | ast.Attribute):
            yield dotted(each) + "(" * isinstance(each, ast.Call)


def constants_in(node: ast.AST) -> Iterator[object]:
    """Numbers and short texts. Of a longer text, such as a docstring, the numbers and what it quotes."""
    for each in ast.walk(node):
        match each:
            case ast.Constant(value=str(text)) if len(text) > 30:
                yield from map(int, re.findall(r"\b[0-9]{1,9}\b", text)[:4])
                yield from re.findall(r"""(?<!\w)['"`]+([^'"`\s]{1,30})['"`]""", text)[:4]
            case ast.Constant(value=bytes(data)) if len(data) <= 30:
                yield data.decode("latin-1")
            case ast.Constant(value=str() | int() | float() as value) if type(value) is not bool:
                if isinstance(value, str) or abs(value) < 1e10:
                    yield value
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number))) if number < 1e10:
                yield -number


def _calls_with_literals(tree: ast.AST) -> Iterator[ast.Call]:
    """Also those in doctests, but none that a test expects to raise."""
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.With) and "aises" in dotted(node.items[0].context_expr):
            continue
        if isinstance(node, ast.Expr) and is_text(node):
            examples = (source for source, wanted in examples_in(node) if "Traceback" not in wanted)
            pending += filter(None, (parse(source.encode("utf-8", "replace")) for source in examples))
        if isinstance(node, ast.Call) and any(map(_literal, [*node.args, *(k.value for k in node.keywords)])):
            yield node
        pending += reversed(list(ast.iter_child_nodes(node)))


def _literal(node: ast.AST) -> str:
    """Its source, if it is a short literal."""
    if isinstance(node, ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.UnaryOp):
        with suppress(ValueError, TypeError, RecursionError):
            text = repr(ast.literal_eval(node))
            return text if len(text) < 600 and "Ellipsis" not in text else ""
    return ""


def _seed(call: ast.Call, parameters: list[str]) -> Seed:
    has_star = any(isinstance(each, ast.Starred) for each in call.args)
    given = [
        *zip(() if has_star else parameters, call.args, strict=False),
        *((k.arg, k.value) for k in call.keywords),
    ]
    return {"arguments": {name: _literal(value) for name, value in given if name and _literal(value)}}


def _guesses(function: FunctionNode) -> dict[str, list[str]]:
    """For each parameter without an annotation, values of the kind that the function treats it as."""
    given = function.args
    bare = [each.arg for each in (*given.posonlyargs, *given.args, *given.kwonlyargs) if not each.annotation]
    if not set(bare) - {"self", "cls"}:
        return {}
    uses: dict[str, list[str]] = {}
    for node in ast.walk(function):
        for operand, sample in _samples(node):
            if isinstance(operand, ast.Name) and sample:
                uses.setdefault(operand.id, []).append(sample)
    loops: Mapping[str, str] = {
        node.iter.id: dotted(node.target)
        for node in ast.walk(function)
        if isinstance(node, ast.For | ast.comprehension) and isinstance(node.iter, ast.Name)
    }
    used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    found = {name: ["unused"] for name in bare if not used & {name, "locals", "vars"}}
    for name in (each for each in bare if each not in found):
        documented = re.search(
            rf"(?m)(?::type {name}:|^\s*{name} ?[(:]|:param(?= \w+ {name}:))\s*({'|'.join(_SAMPLES)})\b",
            ast.get_docstring(function) or "",
        )
        samples = [_SAMPLES[documented[1]]] if documented else uses.get(name, [])
        if name in loops and not documented and "{'a': 1}" not in samples and "'a'" not in samples:
            samples = [f"[{item}]" for item in uses.get(loops[name], ["1"]) if item != "callable"]
        # That a value has a length says less than any other use of it.
        samples = [each for each in samples if each != "[1, 2]"] or samples
        if samples:
            found[name] = ["callable"] if "callable" in samples else list(dict.fromkeys(samples))[:8]
    return found


def _samples(node: ast.AST) -> Iterator[tuple[ast.AST, str]]:
    """Operands of this node, each with a value that would suit it."""
    match node:
        case ast.Attribute(value=operand, attr=name):
            yield operand, _BY_METHOD.get(name, "")
        case ast.Call(func=ast.Name(id="isinstance"), args=[operand, kinds]):
            yield from ((operand, _SAMPLES.get(dotted(each), "")) for each in ast.walk(kinds))
        case ast.Call(func=callee, args=arguments):
            yield callee, "callable"
            for pattern, sample in _BY_CALLEE:
                if pattern.fullmatch(dotted(callee)) and (len(arguments) == 1 or sample != "[1, 2]"):
                    yield from ((operand, sample) for operand in arguments[:2])
        case ast.Compare(left=operand, ops=[ast.In() | ast.NotIn()], comparators=[others]):
            yield from ((operand, _sample(each)) for each in getattr(others, "elts", ()))
        case ast.Compare(left=one, comparators=[other, *_]) | ast.BinOp(left=one, right=other):
            if not isinstance(getattr(node, "op", None), ast.Mod | ast.Mult) or not _sample(one).startswith(
                "'"
            ):
                yield from ((one, _sample(other)), (other, _sample(one)))
        case ast.Subscript(value=operand, slice=ast.Constant(value=key)):
            yield operand, "[1, 2]" if isinstance(key, int) else repr({key: 1})


def _sample(node: ast.AST) -> str:
    """Anything may be compared with None or True."""
    return "" if _literal(node) in ("None", "True", "False") else _literal(node)


def _typing_imports(tree: ast.Module) -> Iterator[str]:
    for statement in tree.body:
        if isinstance(statement, ast.If) and dotted(statement.test).endswith("TYPE_CHECKING"):
            yield from map(ast.unparse, statement.body)
