"""Hazards in quoted text: what it holds, and how it is spelled."""

from fixhunt.languages.nodes import TextEdit, code, replace, text
from fixhunt.languages.ruby.hunting.fix_site import RubyFixSite

_IN_A_STRING = (
    *("'", '"', "\\'", '\\"', "\\\\", "\\\\\\\\", "\\n", "\\t", "\\s", "\\e", "\\d", "\\u00e9", "\\0", "\\ "),
    *("#", "\\#", "#{1}", "\\#{1}", "#\\{1}", "\\#$a", "#\\@a", "#$;", "#@a", '#{"b"}', "#{}", "#{nil}"),
    *(" ", "  ", "\n", "\n  ", " \n", "\n\n\n", "\t", "\\\n", "%", "%%", "%s", "é", "-", ":", ",", ";", "="),
    *("(", ")", "[", "]", "{", "}", "()", "[]", "/", "`"),
)
_IN_A_PATTERN = (
    *(
        "\\/",
        "/",
        "\\-",
        "-",
        "^",
        "\\^",
        "\\ ",
        " ",
        "\\#",
        "#",
        "\\\\",
        "\\.",
        "\\b",
        "\\{",
        "\\}",
        "{",
        "}",
    ),
    *(
        "[a]",
        "[.]",
        "[ ]",
        "[\\b]",
        "[\\1]",
        "[a-]",
        "[\\]]",
        "[+\\-9]",
        "[a&&b]",
        "[#]",
        "{1}",
        "?",
        "*",
        "1",
    ),
    *("#{1}", "\\#{1}", "\\#@a", "#\\$a", "(?#a)", "\n", "=", "é", "|"),
)
_QUOTES = ("''", '""', "%q()", "%Q()", "%()", "%q[]", "%Q{}", "%q||", "%<>")
_BRACKETS = ("()", "[]", "{}", "<>", "||", "!!", "//")
_HEREDOC_LINES = (
    "a",
    "a",
    "a",
    "  a\nb",
    "a  ",
    "a\n\n\nb",
    "\ta",
    "a \\\nb",
    "# a",
    "#{1}\n  b",
    "a\n   \nb",
)


def string_content(site: RubyFixSite) -> str:
    contents = [node for node in site.nodes if node.type in ("string_content", "heredoc_content")]
    contents += [part for node in site.literals for part in code(node) if part.type == "string_content"]
    content = site.rng.choice(contents)
    is_pattern = content.parent is not None and content.parent.type == "regex"
    new = site.rng.choice(_IN_A_PATTERN if is_pattern else _IN_A_STRING)
    old = text(content)
    # A heredoc's text starts and ends with a line break that has to stay.
    margin = int(content.type == "heredoc_content")
    position = site.rng.choice([margin, len(old) - margin, site.rng.randint(0, len(old))])
    return site.with_edits(replace(content, old[:position] + new + old[position:]))


def string_form(site: RubyFixSite) -> str:
    node = site.one("string", "regex", "string_array", "symbol_array", "simple_symbol")
    if node.type == "simple_symbol":
        name = text(node)[1:]
        return site.with_edits(replace(node, site.rng.choice([f':"{name}"', f":'{name}'", f"%s({name})"])))
    opening, closing = node.children[0], node.children[-1]
    inner = site.tree.source[opening.end_byte : closing.start_byte].decode(errors="replace")
    if node.type == "string":
        forms = [f"{quotes[:-1]}{inner}{quotes[-1]}" for quotes in _QUOTES]
        forms += [f'{text(node)} "b"', f"{text(node)} \\\n  'b'", f"?{inner[:1] or 'a'}"]
    else:
        letters = {"regex": "r", "string_array": "wW", "symbol_array": "iI"}[node.type]
        forms = [
            f"%{letter}{left}{inner}{right}" for letter in letters for left, right in map(tuple, _BRACKETS)
        ]
        forms += [text(node) + flag for flag in "xim" if node.type == "regex"]
    return site.with_edits(replace(node, site.rng.choice(forms)))


def multiline_string(site: RubyFixSite) -> str:
    """A value whose own lines must neither move nor be joined."""
    forms = ['"a\n  b"', "'a \nb'", "%w[a\n  b]", "%q(a\n\n\nb)", '"a#{1}\n    b"', ':"a\n b"']
    return site.with_edits(replace(site.value(), site.rng.choice(forms)))


def heredoc(site: RubyFixSite) -> str:
    """A value whose text lies below the line that it is in."""
    strings = [node for node in site.values if node.type == "string"]
    node = site.rng.choice(strings) if strings and site.rng.random() < 0.5 else site.value()
    tag = "MORE" if b"TEXT" in site.tree.source else "TEXT"
    opening = site.rng.choice([f"<<~{tag}", f"<<~{tag}", f"<<-{tag}", f"<<~'{tag}'", f"<<~{tag}.chomp"])
    if node.type not in ("string", "identifier", "integer") and site.rng.random() < 0.7:
        opening = f"[{text(node)}, {opening}].first"  # keeps the value, so that the program still runs
    indent = site.tree.indent(node)
    lines = site.rng.choice(_HEREDOC_LINES).replace("\n", f"\n{indent}  ")
    end = site.tree.line_end(node.end_byte)
    return site.with_edits(replace(node, opening), TextEdit(end, end, f"\n{indent}  {lines}\n{indent}{tag}"))
