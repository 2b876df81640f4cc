"""Hazards that give a program other values, operators and arguments."""

import re

from tree_sitter import Node

from fixhunt.languages.nodes import TextEdit, after, before, code, field, is_field, replace, text
from fixhunt.languages.ruby.hunting.fix_site import RubyFixSite
from fixhunt.languages.ruby.hunting.tree import LITERALS, is_printing, is_statement

_OF_EACH_TYPE = (
    *("nil", "nil", "false", "false", "true", "0", "1.5", '"a"', ":a", "[]", "[1, 2]", "{ a: 1 }", "(1..3)"),
    *("/a/", "[[1, 2], [3, 4]]", "Integer", "3r"),
)
_EDGES = {
    "integer": ("0", "1", "-1", "-7", "2", "10", "100000", "-12345", "0x1F", "010", "1_0", "2**64"),
    "float": ("0.0", "-0.0", "-1.5", "1e3", "12345.678", "1.0e-5", "Float::NAN", "Float::INFINITY"),
    "string": ('""', "''", '" "', '"é"', '"1"', '"a b"', '"a\\n"', '"/"', '"."', '"../a"', '"\\0a\\0"'),
    "simple_symbol": (":+", ":a?", ":a=", ":[]", ":A", ":@a", ":if", ":nil", ':"a b"', ':"1"', ':""', ":!"),
    "array": ("[]", "[nil]", "[false, nil]", "[1]", "[1, 1]", "[[]]", "[[1, 2], [3]]", "[*1..2]", "[a: 1]"),
    "hash": ("{}", "{ a: nil }", "{ a: false }", '{ "a" => 1 }', "{ 1 => [2] }", "{ **{ a: 1 } }"),
    "range": ("1..0", "1...1", "0..0", "-2..2", "2...5", "3..1", "1.0..2.0", '"a".."c"'),
    "regex": ("//", "/ /", "/=/", "/a b/x", "/A/i", "/(?<a>.)/", "/(a)|(b)/", "%r{/}", "/\\//"),
    "true": ("false",),
    "false": ("true", "nil"),
    "nil": ("false",),
}
_FAMILIES = (
    ("&&", "||", "and", "or"),
    ("==", "!=", "===", "=~", "!~", "<", "<=", ">", ">=", "<=>"),
    ("+", "-", "*", "/", "%", "**", "<<", "&", "|"),
    ("=", "+=", "||=", "&&=", "<<="),
    ("if", "unless"),
    ("while", "until"),
    ("..", "..."),
    (".", "&.", "&.", "::"),
    ("!", "not ", "!!", "-"),
)
_OPERATORS = {word: family for family in _FAMILIES for word in family if word != "-"}
_MORE_ARGUMENTS = ("1", "nil", '"b"', "*[]", "*[1, 2]", "key: 1", "**{}", '"k" => 1', "&:to_s", "&nil", "{}")
_NOTE = "def note(value)\n  p [:note, value]\n  value\nend\n"
_OWN_METHODS = (
    "def ==(_other) = true",
    "def nil? = true",
    'def to_s = "text"',
    "def to_a = [1, 2]",
    "def to_ary = [1, 2]",
    "def call(*) = 1",
)


def another_type(site: RubyFixSite) -> str:
    node = site.rng.choice(site.literals if site.rng.random() < 0.6 else _leaves(site))
    return site.with_edits(replace(node, site.rng.choice(_OF_EACH_TYPE)))


def edge_value(site: RubyFixSite) -> str:
    node = site.rng.choice([each for each in site.literals if each.type in _EDGES])
    return site.with_edits(replace(node, site.rng.choice(_EDGES[node.type])))


def frozen(site: RubyFixSite) -> str:
    """Freezes values, or shows whether one is frozen."""
    if site.rng.random() < 0.3:
        return "# frozen_string_literal: true\n" + site.with_edits()
    return site.with_edits(
        after(site.value(), site.rng.choice([".freeze", ".frozen?", ".frozen?", " << 'z'"]))
    )


def side_effects(site: RubyFixSite) -> str:
    """Shows whether operands are evaluated, how often, and in which order."""
    leaves = _leaves(site)
    chosen = site.rng.choice([leaves, [site.value()], site.rng.sample(leaves, min(len(leaves), 2))])
    edits = (replace(node, f"note({text(node)})") for node in chosen)
    return site.with_edits(*edits, prelude=_NOTE)


def overridden_method(site: RubyFixSite) -> str:
    """An object of the program's own class, which answers the method that is called on it, or one more."""
    node = site.rng.choice(_leaves(site))
    method = site.rng.choice(_OWN_METHODS)
    if node.parent and is_field(node, "receiver", "call"):
        method = f"def {field(node.parent, 'method') or 'call'}(*values) = values"
    prelude = f'class Own\n  {method}\n  def inspect = "own"\nend\n'
    return site.with_edits(replace(node, "Own.new"), prelude=prelude)


def same_operand(site: RubyFixSite) -> str:
    """One operand where there were two different ones."""
    leaves = _leaves(site)
    return site.with_edits(replace(site.rng.choice(leaves), text(site.rng.choice(leaves))))


def operator(site: RubyFixSite) -> str:
    token = site.rng.choice([token for gap in site.gaps for token in gap if token.type in _OPERATORS])
    return site.with_edits(replace(token, site.rng.choice(_OPERATORS[token.type])))


def arguments(site: RubyFixSite) -> str:
    """More, fewer or other kinds of arguments and elements."""
    lists = [each for each in site.nodes if each.type in ("argument_list", "array", "right_assignment_list")]
    items = code(site.rng.choice([each for each in lists if each.parent and not is_printing(each.parent)]))
    item, more = site.rng.choice(items), site.rng.choice(_MORE_ARGUMENTS)
    edits = [
        after(items[-1], f", {more}"),
        after(items[-1], f", {more}"),
        before(items[0], f"{more}, "),
        after(items[-1], ","),
        replace(item, f"*[{text(item)}]"),
        replace(item, f"*{text(item)}"),
        TextEdit(items[0].start_byte, items[-1].end_byte, site.rng.choice(["", text(item)])),
    ]
    return site.with_edits(site.rng.choice(edits))


def call_form(site: RubyFixSite) -> str:
    """A call with or without parentheses, a block, or a receiver."""
    call = site.one("call")
    listed, method = call.child_by_field_name("arguments"), call.child_by_field_name("method")
    edits = [after(call, block) for block in (" { 1 }", " do 1 end", " { |item| item }")]
    if listed and text(listed).startswith("("):
        edits += [replace(listed, f" {text(listed)[1:-1]}"), before(listed, " ")] * 2
    elif listed and method:
        edits += [TextEdit(method.end_byte, listed.end_byte, f"({text(listed)})")] * 2
    elif method:
        edits += [after(method, "()"), after(method, "(1)"), after(method, "(&:to_s)")]
    if method:
        edits.append(TextEdit(call.start_byte, method.start_byte, "" if field(call, "receiver") else "self."))
    return site.with_edits(site.rng.choice(edits))


def keyword_argument(site: RubyFixSite) -> str:
    """Another spelling of a pair, such as one that takes its value from a variable of the same name."""
    pair = site.one("pair")
    key, value = field(pair, "key").lstrip(":"), field(pair, "value")
    if site.rng.random() < 0.5 and re.fullmatch(r"[a-z]\w*", key) and value:
        new = site.rng.choice([f"{key}:", f"{key}: {key}"])
        return site.with_edits(site.above(site.statement(), f"{key} = {value}"), replace(pair, new))
    forms = [f'"{key}": {value}', f":{key} => {value}", f':"{key}" => {value}', f"**{{ {text(pair)} }}"]
    return site.with_edits(replace(pair, site.rng.choice(forms)))


def _leaves(site: RubyFixSite) -> list[Node]:
    kinds = (*LITERALS, "identifier", "instance_variable")
    return [node for node in site.values if node.type in kinds and not is_statement(node)]
