"""Hazards in how code is written: precedence, blocks, comments and layout."""

import re

from fixhunt.languages.nodes import TextEdit, after, around, before, code, field, replace, text
from fixhunt.languages.ruby.hunting.fix_site import RubyFixSite
from fixhunt.languages.ruby.hunting.tree import BLOCKS, BRANCHES, DEFINITIONS, MODIFIERS

_SAME = "def same(value = nil)\n  block_given? ? yield : value\nend\n"
# Each binds loosely, and most keep the value of the operand at @.
_LOOSE = (
    *("@ || nil", "nil || @", "1 && @", "@ && 1", "@ or nil", "nil or @", "1 and @", "@ and nil", "not @"),
    *("!@", "true ? @ : 0", "@ ? 1 : nil", "kept = @", "kept ||= @", "@ rescue 0", "@ if true", "defined? @"),
    *("same @", "same @", "same do @ end", "same { @ }", "@ + 1", "@ * 1", "@ == 1", "-@", "@..9", "@ in 1"),
    *("if true then @ end", "begin @ end", "1; @", "@&.itself"),
)
# Each binds tightly, or takes only some kinds of expression.
_TIGHT = (
    *("@.inspect", "@&.inspect", "!@", "-@", "@ == 1", "1 == @", "@ ** 2", "2 * @", "@ + 1", "@[0]", "[@]"),
    *("[*@]", "[@, 1]", "{ key: @ }", '"#{@}"', "same @", "same(@)", "same same @", "@ ? 1 : 2", "nil || @"),
    *("@ && 1", "true ? @ : 0", "defined?(@)", "@..", "same { @ }"),
)
_USES = (
    *(
        "kept = @\np kept",
        "kept = @\np kept",
        "p(@)",
        "p((@))",
        "p @",
        "p [@]",
        "kept = @ or p 0",
        "p(key: @)",
    ),
    *("@ if true", "@ unless true", "@ and p 1", "p 1 and @", "@ rescue p 0", "p(@.inspect)", "p same { @ }"),
    *("first, second = @\np first, second", 'puts "#{@}"', "if @ then p 1 else p 2 end"),
)
_BRANCH_FIELDS = ("consequence", "alternative")
_BREAKS_AFTER = re.compile(r"[-+*/%,(\[{|&=<>?:.]+|and|or|not|do|then|else|if|unless|while|when|rescue")


def loose_operand(site: RubyFixSite) -> str:
    node = site.value()
    form = site.rng.choice(_LOOSE)
    form = f"({form})" if site.rng.random() < 0.3 else form
    return _filled(site, replace(node, form.replace("@", text(node))))


def tight_context(site: RubyFixSite) -> str:
    node = site.value()
    return _filled(site, replace(node, site.rng.choice(_TIGHT).replace("@", text(node))))


def value_used(site: RubyFixSite) -> str:
    """Every statement of Ruby has a value, which a fix may forget."""
    node = site.statement()
    form = site.rng.choice(_USES).replace("\n", "\n" + site.tree.indent(node))
    return _filled(site, replace(node, form.replace("@", text(node))))


def _filled(site: RubyFixSite, edit: TextEdit) -> str:
    return site.with_edits(edit, prelude=_SAME if "same" in edit.text else "")


def block_form(site: RubyFixSite) -> str:
    """Braces bind to the nearest call and `do` to the farthest, and only `do` takes a `rescue`."""
    block = site.one(*BLOCKS)
    indent, names, body = site.tree.indent(block), field(block, "parameters"), field(block, "body")
    lines = f"{names}\n{indent}  {body}\n{indent}"
    forms = [f"{{ {names} {body} }}", f"do {names} {body} end", f"{{ {lines}}}", f"do {lines}end"]
    forms += [f"do {lines}rescue\n{indent}  0\n{indent}end", f"do {lines}ensure\n{indent}  p 0\n{indent}end"]
    forms.append(f"{{ {names} }}")
    if first := re.match(r"\|(\w+)", names):
        forms.append("{ " + re.sub(rf"\b{first[1]}\b", "_1", body) + " }")
    return site.with_edits(replace(block, site.rng.choice(forms)))


def parentheses(site: RubyFixSite) -> str:
    node = site.value()
    form = site.rng.choice(["(@)", "(@)", "((@))", "( @ )", "(\n@\n)", "(@ # why\n)"])
    return site.with_edits(replace(node, form.replace("@", text(node))))


def comment(site: RubyFixSite) -> str:
    node = site.inner_statement()
    end = site.tree.line_end(site.rng.choice(site.nodes).end_byte)
    start = site.tree.line_start(node)
    edits = [TextEdit(end, end, " # why")] * 4 + [site.above(node, "# why"), site.below(node, "# why")]
    return site.with_edits(site.rng.choice([*edits, TextEdit(start, start, "=begin\nwhy\n=end\n")]))


def line_break(site: RubyFixSite) -> str:
    left, right = site.rng.choice(site.gaps)
    is_open = _BREAKS_AFTER.fullmatch(text(left)) or text(right) in (".", "&.", ")", "]", "}", "end")
    ending = site.rng.choice(["\n", "\n", " # why\n", "\n\n"]) if is_open else " \\\n"
    indent = site.tree.indent(left) + site.rng.choice(["  ", "  ", "", "     "])
    return site.with_edits(TextEdit(left.end_byte, right.start_byte, ending + indent))


def glued_tokens(site: RubyFixSite) -> str:
    """Spaces decide much in Ruby: `a -1`, `a ?b : c`, `a [1]` and `if(a)b`."""
    left, right = site.rng.choice(site.gaps)
    if left.end_byte == right.start_byte:
        return site.with_edits(after(left, " "))
    edits = [TextEdit(left.end_byte, right.start_byte, "")]
    if text(left)[-1:].isalnum() and text(right)[:1].isalnum():
        operand = site.rng.choice([node for node in site.values if node.start_byte == right.start_byte])
        edits += [before(operand, "("), after(operand, ")")]
    return site.with_edits(*edits)


def layout(site: RubyFixSite) -> str:
    """Several lines as one, or something else on the statement's line."""
    node = site.statement()
    old = text(node)
    joined = re.sub(r"\s*\n\s*", "; ", old)
    left, right = site.rng.choice(site.gaps)
    edits = [
        replace(node, joined),
        replace(node, re.sub(r"; (else|end|when|elsif)\b", r" \1", joined.replace("; ", " then ", 1))),
        replace(node, old.replace("\n", " then\n", 1)),
        replace(node, re.sub(r"\n *", "\n", old)),
        replace(node, old.replace("\n", "\n   ")),
        TextEdit(left.end_byte, right.start_byte, site.rng.choice([" ", "; "])),
        before(node, "p 0; "),
        after(node, site.rng.choice(["; p 0", ";"])),
    ]
    return site.with_edits(site.rng.choice(edits))


def statement_form(site: RubyFixSite) -> str:
    """The same branch or method in another of its spellings."""
    node = site.one("if", "unless", "conditional", "method", *MODIFIERS[:4])
    condition, word = field(node, "condition"), node.type.removesuffix("_modifier")
    if node.type == "method":
        new = f"def {field(node, 'name')}{field(node, 'parameters')} = {field(node, 'body')}"
    elif node.type in MODIFIERS:
        new = f"{word} {condition}\n  {field(node, 'body')}\nend"
    elif node.type == "conditional":
        new = f"if {condition}\n  {field(node, 'consequence')}\nelse\n  {field(node, 'alternative')}\nend"
    else:
        yes, no = ("".join(map(text, code(node.child_by_field_name(part))[:1])) for part in _BRANCH_FIELDS)
        new = f"{condition} ? {yes} : {no}" if no else f"{yes} {word} {condition}"
    return site.with_edits(replace(node, new.replace("\n", "\n" + site.tree.indent(node))))


def extra_statement(site: RubyFixSite) -> str:
    """A body with one statement more or less, or with one that leaves it."""
    node = site.inner_statement()
    line = site.rng.choice(["p 0", "p 0", "kept = 0", "return", "return 1, 2", "next", "break", "nil"])
    edits = [site.above(node, "p 0"), site.below(node, line), replace(node, line), replace(node, "")]
    return site.with_edits(site.rng.choice(edits))


def extra_clause(site: RubyFixSite) -> str:
    """One more `else`, `rescue` or the like, in or around a changed statement."""
    kinds = (*BRANCHES, *DEFINITIONS, "do_block")
    outer = around(site.statement(), *kinds)
    near = [node for node in (*site.nodes, outer) if node and node.type in kinds]
    node = site.rng.choice([each for each in near if each.children[-1].type == "end"])
    is_branch = node.type in ("if", "unless", "case")
    clauses = ["else", "else", "elsif true", "when 9"] if is_branch else ["rescue", "ensure", "rescue => e"]
    indent = site.tree.indent(node)
    body = site.rng.choice([f"\n{indent}  p 0", f"\n{indent}  0", ""])
    return site.with_edits(before(node.children[-1], f"{site.rng.choice(clauses)}{body}\n{indent}"))
