"""Other values in the same place: other types, edge cases, and odd text."""

import re

from tree_sitter import Node

from fixhunt.hunting.dialects.javascript.spot import Spot
from fixhunt.hunting.dialects.javascript.templates import fill, listed
from fixhunt.hunting.dialects.javascript.tree import (
    LITERALS,
    TextEdit,
    below,
    inside,
    is_value,
    parent_kind,
    plays,
    replace,
    text,
)

_EDGES = {"number": "number", "string": "string", "template_string": "string", "array": "array"}
_CHARACTER = re.compile(r"\\(?:u\{\w+\}|u\w{4}|x\w\w|.)|\$\{[^}]*\}|.", re.DOTALL)


def another_type(spot: Spot) -> list[TextEdit]:
    places = _places(spot)
    template = spot.pick(listed("conversions" if spot.chance(0.3) else "types"))
    return _put(spot, places, fill(template, text(places[0])))


def edge_value(spot: Spot) -> list[TextEdit]:
    places = _places(spot)
    kind = "object" if places[0].type == "object" else _EDGES.get(places[0].type)
    kind = kind or spot.pick(["any", "number", "string", "array"])
    return _put(spot, places, spot.pick(listed(f"edge {'any' if spot.chance(0.2) else kind}")))


def odd_key(spot: Spot) -> list[TextEdit]:
    key = spot.near(
        lambda node: (
            plays(node, "key")
            or (plays(node, "name", "property") and parent_kind(node).endswith("_definition"))
        )
    )
    return [replace(key, fill(spot.pick(listed("keys")), text(key).strip("[]\"'")))]


def odd_member(spot: Spot) -> list[TextEdit]:
    holder = spot.of_kind(("object", "array", "class_body"))
    known = [text(node) for node in below(holder) if node.type == "property_identifier"]
    member = fill(spot.pick(listed(f"members of {holder.type}")), spot.pick(known or ["a"]))
    separator = "" if holder.type == "class_body" else ","
    if holder.named_children and spot.chance(0.5):
        end = spot.pick(holder.named_children).end_byte
        return [TextEdit(end, end, f"{separator} {member}")]
    return [inside(holder, f" {member}{separator}")]


def string_content(spot: Spot) -> list[TextEdit]:
    string = spot.of_kind(("string", "template_string"))
    quote, content = text(string)[0], text(string)[1:-1]
    if spot.chance(0.15):
        quote = spot.pick("'\"`")
    content = _with_piece(spot, "" if spot.chance(0.1) else content, "string pieces")
    return [replace(string, f"{quote}{content}{quote}")]


def regex_content(spot: Spot) -> list[TextEdit]:
    regex = spot.of_kind(("regex",))
    pattern, _, flags = text(regex)[1:].rpartition("/")
    if spot.chance(0.3):
        return [replace(regex, f"/{pattern}/{spot.pick(listed('regex flags')).strip()}")]
    return [replace(regex, f"/{_with_piece(spot, pattern, 'regex pieces')}/{flags}")]


def comment_content(spot: Spot) -> list[TextEdit]:
    comment = spot.of_kind(("comment",))
    return [replace(comment, text(comment)[:2] + _with_piece(spot, text(comment)[2:], "comment pieces"))]


def _with_piece(spot: Spot, content: str, pieces: str) -> str:
    characters = _CHARACTER.findall(content)
    position = spot.pick([0, len(characters), spot.rng.randint(0, len(characters))])
    return "".join([*characters[:position], spot.pick(listed(pieces)), *characters[position:]])


def _places(spot: Spot) -> list[Node]:
    """An operand, or where its value comes from."""
    operand = spot.of_kind(LITERALS) if spot.chance(0.35) else spot.operand()
    if operand.type == "identifier" and spot.chance(0.75):
        return [spot.pick(_sources(spot, text(operand)) or [operand])]
    return spot.twins(operand) if spot.chance(0.5) else [operand]


def _sources(spot: Spot, name: str) -> list[Node]:
    """A variable's initial value. For a parameter, any literal that is passed."""
    declarators = (node for node in spot.tree.nodes if node.type == "variable_declarator")
    initial = [d.child_by_field_name("value") for d in declarators if text(d.named_children[0]) == name]
    passed = [node for node in spot.tree.nodes if node.type in LITERALS and parent_kind(node) == "arguments"]
    return [node for node in initial if node] or passed


def _put(spot: Spot, places: list[Node], value: str) -> list[TextEdit]:
    if all(map(is_value, places)) and parent_kind(places[0]) != "variable_declarator" and spot.chance(0.2):
        # Behind a name, the linter can't see what it is.
        name = spot.fresh("value")
        return [spot.on_top(f"const {name} = {value};"), *(replace(place, name) for place in places)]
    is_receiver = plays(places[0], "object") and not re.match(r"""[\["'`A-Za-z]""", value)
    return [replace(place, f"({value})" if is_receiver else value) for place in places]
