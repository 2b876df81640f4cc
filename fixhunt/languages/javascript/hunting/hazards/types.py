"""TypeScript's own syntax: types around values, other types, and declarations that leave code behind."""

from tree_sitter import Node

from fixhunt.languages.javascript.hunting.fix_site import JavaScriptFixSite
from fixhunt.languages.javascript.hunting.templates import fill, listed
from fixhunt.languages.javascript.hunting.tree import CALLS, below, inside, is_type
from fixhunt.languages.javascript.marks import FUNCTIONS
from fixhunt.languages.nodes import TextEdit, after, before, parent_type, replace, text

_BODIES = {"enum_body": ",", "interface_body": ";", "object_type": ";"}  # with what parts their members
_NAMED = ("interface_declaration", "type_alias_declaration", "enum_declaration", "class_declaration")


def asserted_value(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    node = fix_site.expression() if fix_site.chance(0.3) else fix_site.operand()
    template = fix_site.pick(listed("type assertions"))
    places = fix_site.twins(node) if fix_site.chance(0.5) else [node]
    return [replace(place, fill(template, text(node))) for place in places]


def type_arguments(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    call = fix_site.of_kind(CALLS)
    listing = fix_site.pick([node for node in call.children if node.type == "arguments"])
    return [before(listing, fix_site.pick(["<any>", "<number>", "<string>", "<any, any>"]))]


def typed_function(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    function = fix_site.of_kind(FUNCTIONS)
    listing = fix_site.pick([node for node in function.children if node.type == "formal_parameters"])
    return [replace(listing, fill(fix_site.pick(listed("signatures")), text(listing)[1:-1]))]


def annotated_variable(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    declarator = fix_site.of_kind(("variable_declarator",))
    if fix_site.chance(0.3) and declarator.parent:
        return [before(declarator.parent, fix_site.pick(["export ", "declare "]))]
    return [after(declarator.children[0], fix_site.pick(listed("annotations")))]


def another_type_syntax(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """In place, where the values must still fit it, or in a copy that no value has."""
    node = fix_site.near(is_type)
    edit = replace(node, fill(fix_site.pick(listed("type contexts")), text(node)))
    if fix_site.chance(0.5):
        return [edit]
    whole = node
    while whole.parent and (is_type(whole.parent) or whole.parent.type == "type_arguments"):
        whole = whole.parent
    code = fix_site.tree.excerpt(whole.start_byte, whole.end_byte, [edit])
    return [fix_site.at_the_end(f"type {fix_site.fresh('Other')} = {code};")]


def type_member(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    body = fix_site.of_kind((*_BODIES, "class_body"))
    kind = {"enum_body": "an enum", "class_body": "a typed class"}.get(body.type, "an interface")
    member = fix_site.pick(listed(f"members of {kind}"))
    return [inside(body, f" {member}{_BODIES.get(body.type, '')}")]


def modified_declaration(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    declaration = fix_site.of_kind((*_NAMED, "internal_module"))
    name = fix_site.pick([node for node in [declaration.child_by_field_name("name")] if node])
    if fix_site.chance(0.4):
        return [after(name, fix_site.pick(listed("type parameters")))]
    return [replace(declaration, fill(fix_site.pick(listed("declaration contexts")), text(declaration)))]


def merged_declaration(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """A type's name can also be a value or a namespace, and be declared a second time."""
    line = fill(fix_site.pick(listed("uses of a type")), _type_name(fix_site))
    return [fix_site.on_top(line) if fix_site.chance(0.3) else fix_site.at_the_end(line)]


def introduced_type(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """The program already has a type by a name that the fix writes."""
    name = fix_site.pick(fix_site.new_names(("type_identifier",)))
    return [fix_site.on_top(fill(fix_site.pick(listed("own types")), name))]


def decorator_metadata(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """The compiler writes the types of what is decorated into the program, where frameworks read them."""
    kind = text(fix_site.near(is_type)) if fix_site.chance(0.5) else _type_name(fix_site)
    decorated = fill(fix_site.pick(listed("decorated")), kind, name=fix_site.fresh("Decorated"))
    return [fix_site.at_the_end("\n".join([*listed("metadata reader"), decorated]))]


def _type_name(fix_site: JavaScriptFixSite) -> str:
    def is_name(node: Node) -> bool:
        declares = parent_type(node) in ("enum_declaration", "internal_module", "import_specifier")
        return node.type == "type_identifier" or (declares and node.type == "identifier")

    in_statement = [node for node in below(fix_site.statement()) if is_name(node)]
    return text(fix_site.pick(in_statement) if in_statement else fix_site.near(is_name))
