"""Making an example run: defining what it leaves undefined, and printing what it computes."""

import re
from collections.abc import Iterator
from random import Random

from tree_sitter import Node

from fixhunt.languages.nodes import around, code, field, is_field, parent_type, text
from fixhunt.languages.ruby.hunting.tree import (
    DEFINITIONS,
    Tree,
    indented,
    is_printing,
    is_statement,
    parse,
    statements_in,
)

# Each variant gives the names that nothing else explains values from one of these.
_PLAIN = (("2", "3", "1"), ("nil", "1"), ('"a"', '"b"'), ("[1, 2]", "[3]"), ("{ a: 1 }",))
# A receiver's value, by the methods that it has to answer.
_BY_METHOD = {
    "[3, 1, 2]": r"each\w*|map|collect|select|reject|inject|reduce|sort\w*|shuffle|m(in|ax)|first|last|size"
    r"|length|count|join|compact|flatten|empty\?|any\?|all\?|include\?|push|find|reverse|to_a",
    '" a b "': r"[lr]?strip|upcase|downcase|g?sub|match\??|split|unpack|chars|to_s|to_sym|start_with\?",
    "{ a: 1, b: 2 }": r"keys|values|fetch|key\?|merge|dig|to_h",
    "3": r"times|zero\?|even\?|odd\?|succ|to_[if]|upto|abs",
    "->(*values) { values }": r"call",
}
_OF_EVERY_OBJECT = re.compile(
    r"nil\?|class|is_a\?|kind_of\?|instance_of\?|respond_to\?|(?:public_)?send|object_id|equal\?|eql\?|tap"
    r"|then|yield_self|freeze|frozen\?|dup|inspect|new|name"
)
_KNOWN_CONSTANTS = re.compile(
    r"Array|Hash|String|Symbol|Integer|Float|Numeric|Rational|Range|Regexp|Proc|Object|BasicObject|Class|Module"
    r"|Kernel|Comparable|Enumerable|Struct|Time|File|Dir|IO|Math|Random|Encoding|Process|Thread|Gem|Exception"
    r"|(?:Standard|Argument|Type|Runtime|Name|NoMethod|Key|Index|IO|ZeroDivision|Load)Error|ENV|ARGV"
    r"|STD(?:IN|OUT|ERR)|(?:Nil|True|False)Class|Fixnum|Bignum"
)
_LIBRARIES = {"BigDecimal": "bigdecimal", "ERB": "erb", "JSON": "json", "Set": "set", "URI": "uri"}
_LIBRARIES |= {"OpenSSL": "openssl", "Pathname": "pathname", "Date": "date"}
_LEADING_COMMENTS = re.compile(r"(?:#.*\n|\n)*")


def runnable(example: str, rng: Random) -> list[str]:
    example = re.sub(r"(?m)^( *)\.\.\.$", r"\1work", example)
    tree = parse(example)
    if not tree:
        return [example]
    if not tree.free and any(map(is_printing, tree.nodes)):
        return [example]
    # Magic comments count only at the top.
    head = example[: len(_LEADING_COMMENTS.findall(example)[0])]
    body = example.removeprefix(head).removesuffix("\n") + "\n"
    programs = [] if tree.free else [example]
    for values in _PLAIN:
        variables, definitions = _missing(tree, values)
        uses = "".join(_uses(tree, values))
        if any(node.type in DEFINITIONS or _sets_a_constant(node) for node in tree.nodes):
            programs.append(f"{head}{definitions}{variables}{body}{uses}")
        else:
            # A method gives `return` a meaning, and shows the value of the last statement.
            method = f"def example\n{indented(variables + body + uses)}end\n"
            programs.append(f"{head}{definitions}{method}p(example{' { 7 }' * ('yield' in body)})\n")
    return list(dict.fromkeys(programs))


def _sets_a_constant(node: Node) -> bool:
    return node.type == "constant" and is_field(node, "left", "assignment")


def _missing(tree: Tree, values: tuple[str, ...]) -> tuple[str, str]:
    """Assignments to the variables that the example lacks, and definitions of all else that it lacks."""
    uses: dict[str, list[Node]] = {}
    for node in tree.free:
        uses.setdefault(text(node), []).append(node)
    variables, definitions = [], list(_constants(tree, values[0]))
    asked_of_things = set()
    for number, (name, nodes) in enumerate(uses.items()):
        asked = [method for node in nodes for method in _methods_called_on(node)]
        value = _value_answering(asked) or values[number % len(values)]
        if value == "Thing.new":
            asked_of_things |= set(asked)
        if any(map(_has_to_be_a_method, nodes)):
            definitions.append(_method(name, value))
        else:
            variables.append(f"{name} = {value}\n")
    if asked_of_things:
        methods = [_method(name, "self") for name in sorted(asked_of_things) if name[0].isalpha()]
        definitions.append(f'class Thing\n{indented("".join(methods))}  def inspect() = "thing"\nend\n')
    return "".join(variables), "".join(definitions)


def _has_to_be_a_method(name: Node) -> bool:
    return is_field(name, "method", "call") or is_statement(name) or bool(around(name, *DEFINITIONS))


def _method(name: str, value: str) -> str:
    return f"def {name}(*values)\n  p [:{name}, *values]\n  p(yield 1, 2) if block_given?\n  {value}\nend\n"


def _methods_called_on(node: Node) -> Iterator[str]:
    """Along its whole chain of calls."""
    if node.parent and is_field(node, "method", "call"):
        node = node.parent
    while node.parent and is_field(node, "receiver", "call"):
        node = node.parent
        if not _OF_EVERY_OBJECT.fullmatch(field(node, "method")):
            yield field(node, "method") or "call"


def _value_answering(methods: list[str]) -> str | None:
    if not methods:
        return None
    return next((value for value, has in _BY_METHOD.items() if re.fullmatch(has, methods[0])), "Thing.new")


def _constants(tree: Tree, value: str) -> Iterator[str]:
    constants = (node for node in tree.nodes if node.type == "constant")
    used = (node for node in constants if not is_field(node, "name", "scope_resolution"))
    for name, node in {text(node): node for node in used}.items():
        call = around(node, "call")
        if name in tree.bound or _KNOWN_CONSTANTS.fullmatch(name):
            continue
        if name in _LIBRARIES:
            yield f'require "{_LIBRARIES[name]}"\n'
        elif name.endswith(("Error", "Exception")) or parent_type(node) == "exceptions":
            yield f"class {name} < StandardError; end\n"
        elif call and re.search("include|extend|prepend", text(call)):
            yield f"module {name}; end\n"
        else:
            yield f"{name} = {value}\n" if name.isupper() else f"class {name}; end\n"


def _uses(tree: Tree, values: tuple[str, ...]) -> Iterator[str]:
    """Statements that call the example's methods, and print its variables."""
    for method in statements_in(tree.root):
        if method.type == "method" and field(method, "name")[0].isalpha():
            needed = [each for each in code(method.child_by_field_name("parameters")) if not each.child_count]
            arguments = ", ".join(values[number % len(values)] for number in range(len(needed)))
            yield f"p({field(method, 'name')}({arguments}) {{ 7 }})\n"
    targets = (node for node in tree.nodes if is_field(node, "left", "assignment", "operator_assignment"))
    outermost = (node for node in targets if not around(node, "block", "do_block", *DEFINITIONS))
    names = dict.fromkeys(text(node) for node in outermost if not node.child_count)
    if names:
        yield f"p({', '.join(names)})\n"
