"""Hazards in names: where they are defined, what else has the same one, and who reads them."""

import re

from fixhunt.languages.nodes import after, around, before, code, field, is_field, replace, text
from fixhunt.languages.ruby.hunting.fix_site import RubyFixSite
from fixhunt.languages.ruby.hunting.tree import BLOCKS, PARAMETER_LISTS, indented

_SCOPES = (
    "def wrapper\n@\nend\np wrapper",
    "p(lambda do\n@\nend.call)",
    "p([1, 2].map do |round|\n@\nend)",
    "p(begin\n@\nend)",
    "p(if true\n@\nend)",
    "class Wrapper\n@\nend",
    "Class.new do\n@\nend",
    "for round in 1..2\n@\nend",
)
_MORE_PARAMETERS = ("extra", "extra = 1", "*rest", "*", "key: 1", "**options", "&block", "(left, right)", "_")
_ODD_NAMES = ("_", "_name", "é", "e", "it", "p", "format", "other", "block", "a" * 70)


def scope(site: RubyFixSite) -> str:
    node = site.statement()
    indent = site.tree.indent(node)
    inner = indented(indent + text(node))
    new = site.rng.choice(_SCOPES).replace("\n", f"\n{indent}").replace(f"{indent}@", inner)
    return site.with_edits(replace(node, new))


def read_elsewhere(site: RubyFixSite) -> str:
    """A later statement reads a variable of the changed one, or what Ruby sets along the way."""
    statement = site.rng.choice([site.statement(), site.inner_statement()])
    name = site.rng.choice([*site.variables, *site.variables, "$~", "$!"])
    reading = site.rng.choice(
        [f"p {name}", f"p {name}", f"p({name}:)", f"p binding.local_variable_get(:{name})"]
    )
    return site.with_edits(site.below(statement, reading))


def assigned_within(site: RubyFixSite) -> str:
    """Ruby learns of a variable where it reads its first assignment, so their order in the text matters."""
    first, second = sorted((site.value(), site.value()), key=lambda node: node.start_byte)
    if first.end_byte > second.start_byte:
        raise IndexError
    return site.with_edits(replace(first, f"(found = {text(first)})"), replace(second, "found"))


def name_clash(site: RubyFixSite) -> str:
    """A variable or method has a name that the statement calls, or that the fix brings in."""
    called = [text(node) for node in site.nodes if is_field(node, "method", "call")]
    name = site.rng.choice([*called, *site.new_words() * 3])
    if site.rng.random() < 0.2:
        return site.with_edits(prelude=f"def {name}(*) = :own\n")
    statement = site.statement()
    outer = around(statement, "begin", *BLOCKS)
    statement = outer if outer and outer.type == "begin" else statement
    edits = [site.above(statement, f"{name} = :own"), site.below(statement, f"p {name}")]
    return site.with_edits(*edits[: site.rng.randint(1, 2)])


def method_for_variable(site: RubyFixSite) -> str:
    """A name that was a variable is a method, after which `/`, `-`, `[` and `{` may begin an argument."""
    node = site.rng.choice([each for each in site.literals if each in site.values])
    name = site.rng.choice(["given", "given?", "self.given"])
    return site.with_edits(
        replace(node, name), prelude=f"def {name.removeprefix('self.')}(*) = {text(node)}\n"
    )


def odd_name(site: RubyFixSite) -> str:
    old, new = site.rng.choice(site.variables), site.rng.choice([*_ODD_NAMES, *site.new_words()])
    return re.sub(rf"(?<![\w.]){re.escape(old)}\b", new, site.with_edits())


def signature(site: RubyFixSite) -> str:
    """Other kinds of parameters, for a method or block at or around the fix."""
    outer = around(site.statement(), "method", *BLOCKS)
    lists = [node for node in (*site.nodes, *code(outer)) if node.type in PARAMETER_LISTS]
    names = code(site.rng.choice(lists))
    name, more = site.rng.choice(names), site.rng.choice(_MORE_PARAMETERS)
    bare = field(name, "name") or text(name)
    edits = [after(names[-1], f", {more}")] * 3 + [before(names[0], f"{more}, ")]
    edits += [after(names[-1], ","), after(names[-1], "; own")]
    edits += [replace(name, form) for form in (f"*{bare}", f"{bare} = 1", f"{bare}: 1", f"({bare}, _)")]
    return site.with_edits(site.rng.choice(edits))
