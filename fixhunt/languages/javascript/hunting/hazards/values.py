"""Other values in the same place: other types, edge cases, and odd text."""

import re

from tree_sitter import Node

from fixhunt.languages.javascript.hunting.fix_site import JavaScriptFixSite
from fixhunt.languages.javascript.hunting.templates import fill, listed
from fixhunt.languages.javascript.hunting.tree import LITERALS, below, inside, is_value, plays
from fixhunt.languages.nodes import TextEdit, parent_type, replace, text

_EDGES = {"number": "number", "string": "string", "template_string": "string", "array": "array"}
_CHARACTER = re.compile(r"\\(?:u\{\w+\}|u\w{4}|x\w\w|.)|\$\{[^}]*\}|.", re.DOTALL)


def another_type(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    places = _places(fix_site)
    template = fix_site.pick(listed("conversions" if fix_site.chance(0.3) else "types"))
    return _put(fix_site, places, fill(template, text(places[0])))


def edge_value(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    places = _places(fix_site)
    kind = "object" if places[0].type == "object" else _EDGES.get(places[0].type)
    kind = kind or fix_site.pick(["any", "number", "string", "array"])
    return _put(fix_site, places, fix_site.pick(listed(f"edge {'any' if fix_site.chance(0.2) else kind}")))


def odd_key(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    key = fix_site.near(
        lambda node: (
            plays(node, "key")
            or (plays(node, "name", "property") and parent_type(node).endswith("_definition"))
        )
    )
    return [replace(key, fill(fix_site.pick(listed("keys")), text(key).strip("[]\"'")))]


def odd_member(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    holder = fix_site.of_kind(("object", "array", "class_body"))
    known = [text(node) for node in below(holder) if node.type == "property_identifier"]
    member = fill(fix_site.pick(listed(f"members of {holder.type}")), fix_site.pick(known or ["a"]))
    separator = "" if holder.type == "class_body" else ","
    if holder.named_children and fix_site.chance(0.5):
        end = fix_site.pick(holder.named_children).end_byte
        return [TextEdit(end, end, f"{separator} {member}")]
    return [inside(holder, f" {member}{separator}")]


def string_content(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    string = fix_site.of_kind(("string", "template_string"))
    quote, content = text(string)[0], text(string)[1:-1]
    if fix_site.chance(0.15):
        quote = fix_site.pick("'\"`")
    content = _with_piece(fix_site, "" if fix_site.chance(0.1) else content, "string pieces")
    return [replace(string, f"{quote}{content}{quote}")]


def regex_content(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    regex = fix_site.of_kind(("regex",))
    pattern, _, flags = text(regex)[1:].rpartition("/")
    if fix_site.chance(0.3):
        return [replace(regex, f"/{pattern}/{fix_site.pick(listed('regex flags')).strip()}")]
    return [replace(regex, f"/{_with_piece(fix_site, pattern, 'regex pieces')}/{flags}")]


def comment_content(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    comment = fix_site.of_kind(("comment",))
    return [replace(comment, text(comment)[:2] + _with_piece(fix_site, text(comment)[2:], "comment pieces"))]


def _with_piece(fix_site: JavaScriptFixSite, content: str, pieces: str) -> str:
    characters = _CHARACTER.findall(content)
    position = fix_site.pick([0, len(characters), fix_site.rng.randint(0, len(characters))])
    return "".join([*characters[:position], fix_site.pick(listed(pieces)), *characters[position:]])


def _places(fix_site: JavaScriptFixSite) -> list[Node]:
    """An operand, or where its value comes from."""
    operand = fix_site.of_kind(LITERALS) if fix_site.chance(0.35) else fix_site.operand()
    if operand.type == "identifier" and fix_site.chance(0.75):
        return [fix_site.pick(_sources(fix_site, text(operand)) or [operand])]
    return fix_site.twins(operand) if fix_site.chance(0.5) else [operand]


def _sources(fix_site: JavaScriptFixSite, name: str) -> list[Node]:
    """A variable's initial value. For a parameter, any literal that is passed."""
    declarators = (node for node in fix_site.tree.nodes if node.type == "variable_declarator")
    initial = [d.child_by_field_name("value") for d in declarators if text(d.named_children[0]) == name]
    passed = [
        node for node in fix_site.tree.nodes if node.type in LITERALS and parent_type(node) == "arguments"
    ]
    return [node for node in initial if node] or passed


def _put(fix_site: JavaScriptFixSite, places: list[Node], value: str) -> list[TextEdit]:
    if (
        all(map(is_value, places))
        and parent_type(places[0]) != "variable_declarator"
        and fix_site.chance(0.2)
    ):
        # Behind a name, the linter can't see what it is.
        name = fix_site.fresh("value")
        return [fix_site.on_top(f"const {name} = {value};"), *(replace(place, name) for place in places)]
    is_receiver = plays(places[0], "object") and not re.match(r"""[\["'`A-Za-z]""", value)
    return [replace(place, f"({value})" if is_receiver else value) for place in places]
