"""JSX with other text, attributes, children and tags."""

from fixhunt.languages.javascript.hunting.fix_site import JavaScriptFixSite
from fixhunt.languages.javascript.hunting.templates import fill, listed
from fixhunt.languages.javascript.hunting.tree import below
from fixhunt.languages.nodes import TextEdit, after, replace, text

_TAGS = ("jsx_opening_element", "jsx_self_closing_element")


def markup_text(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """JSX has entities and no escapes, and drops the space around a line break."""
    node = fix_site.of_kind(("jsx_text", "string_fragment"))
    piece = fix_site.pick(listed("markup pieces"))
    return [replace(node, fix_site.pick([piece + text(node), text(node) + piece, piece]))]


def another_attribute(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    tag = fix_site.of_kind(_TAGS)
    known = [text(node.children[0]) for node in below(tag) if node.type == "jsx_attribute"]
    attribute = fill(fix_site.pick(listed("attributes")), fix_site.pick(known or ["id"]))
    return [after(fix_site.pick(tag.named_children), f" {attribute} ")]


def another_child(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    element = fix_site.of_kind(("jsx_element",))
    return [after(fix_site.pick(element.named_children[:-1]), fix_site.pick(listed("children")))]


def another_parent(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    element = fix_site.of_kind(("jsx_element", "jsx_self_closing_element"))
    return [replace(element, fill(fix_site.pick(listed("parents")), text(element)))]
