"""Variants of a program, each with one hazard near the fix."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random

from fixhunt.languages.dialect import Mutant
from fixhunt.languages.javascript.hunting.fix_site import JavaScriptFixSite, NoFixSiteError, sites
from fixhunt.languages.javascript.hunting.hazards import (
    calls,
    effects,
    files,
    layout,
    markup,
    operators,
    scopes,
    types,
    values,
)
from fixhunt.languages.javascript.hunting.tree import Tree, parse, parses
from fixhunt.languages.nodes import TextEdit
from fixhunt.languages.program_files import ProgramFiles

_TRIES_PER_MUTANT = 4

_Hazard = tuple[str, Callable[[JavaScriptFixSite], list[TextEdit]], int]

# The weight grows with how many different programs a hazard can make, and how often they pay off.
HAZARDS: list[_Hazard] = [
    ("another type", values.another_type, 9),
    ("edge value", values.edge_value, 8),
    ("edge value", values.odd_key, 3),
    ("edge value", values.odd_member, 3),
    ("string content", values.string_content, 9),
    ("string content", values.regex_content, 3),
    ("string content", values.comment_content, 1),
    ("precedence", operators.loose_operand, 9),
    ("precedence", operators.tight_context, 10),
    ("operator", operators.another_operator, 4),
    ("operator", operators.optional_chain, 3),
    ("parentheses and comments", layout.parentheses, 3),
    ("parentheses and comments", layout.comment_between_tokens, 7),
    ("parentheses and comments", layout.break_after_return, 2),
    ("glued tokens", layout.glued_context, 5),
    ("glued tokens", layout.squeezed, 2),
    ("semicolon insertion", layout.at_statement_start, 4),
    ("semicolon insertion", layout.open_neighbour, 4),
    ("statement layout", layout.nested_statement, 5),
    ("statement layout", layout.as_directive, 1),
    ("statement layout", layout.without_braces, 1),
    ("side effects", effects.traced_twins, 3),
    ("side effects", effects.traced_order, 2),
    ("side effects", effects.changing_operand, 2),
    ("overridden method", effects.converted_object, 2),
    ("overridden method", effects.subclassed, 1),
    ("aliasing", effects.identity, 1),
    ("extra statement", effects.result_used, 1),
    ("extra statement", effects.extra_statement, 4),
    ("arguments", calls.other_arguments, 6),
    ("arguments", calls.other_parameters, 2),
    ("scope", calls.own_bindings, 3),
    ("scope", calls.other_function_kind, 2),
    ("scope", scopes.used_elsewhere, 4),
    ("scope", scopes.enclosed, 3),
    ("scope", scopes.declared_within, 3),
    ("name clash", scopes.shadowed_global, 3),
    ("name clash", scopes.introduced_name, 2),
    ("name clash", scopes.odd_name, 2),
]
# These fit any program, and make a plain one TypeScript.
TYPING_HAZARDS: list[_Hazard] = [
    ("type syntax", types.asserted_value, 12),
    ("type syntax", types.type_arguments, 2),
    ("type syntax", types.typed_function, 3),
    ("type syntax", types.annotated_variable, 2),
]
TYPE_HAZARDS: list[_Hazard] = [
    ("type syntax", types.another_type_syntax, 50),
    ("type syntax", types.type_member, 14),
    ("type syntax", types.modified_declaration, 12),
    ("name read elsewhere", types.merged_declaration, 20),
    ("name clash", types.introduced_type, 4),
    ("code that reads code", types.decorator_metadata, 8),
]
MARKUP_HAZARDS: list[_Hazard] = [
    ("string content", markup.markup_text, 25),
    ("markup", markup.another_attribute, 20),
    ("markup", markup.another_child, 15),
    ("markup", markup.another_parent, 6),
]
FILE_HAZARDS = [files.import_with_an_effect, files.cycle, files.exports_read_elsewhere]


def mutants(program: str, fixed: str, rng: Random, count: int) -> list[Mutant]:
    tree = parse(program)
    if not tree:
        return []
    typed = [*TYPING_HAZARDS, *TYPE_HAZARDS] if tree.has_types else []
    hazards = [*HAZARDS, *typed, *(MARKUP_HAZARDS if tree.has_jsx else [])]
    return _variants(tree, fixed, rng, count, hazards, tree.extension)


def whole_mutants(program: ProgramFiles, fixed: str, rng: Random, count: int) -> list[Mutant]:
    """Mostly the program as TypeScript, if it is not that already, and otherwise with further files."""
    tree = parse(program.source)
    if not tree:
        return []
    found = []
    if program.file.endswith(".js") and not program.companions:
        renamed = program.named(program.file.removesuffix(".js") + ".ts")
        typed = _variants(tree, fixed, rng, count * 3 // 4, TYPING_HAZARDS, ".ts")
        found += [Mutant(renamed.text(each.program), each.hazard) for each in typed]
    places = sites(tree, fixed)
    for hazard in rng.choices(FILE_HAZARDS, k=count - len(found)):
        with suppress(NoFixSiteError):
            variant = hazard(JavaScriptFixSite(tree, fixed, rng.choice(places), rng), program)
            found.append(Mutant(variant.text(), "another file"))
    return list(dict.fromkeys(found))


def _variants(
    tree: Tree, fixed: str, rng: Random, count: int, hazards: Sequence[_Hazard], extension: str
) -> list[Mutant]:
    places = sites(tree, fixed)
    found: dict[str, Mutant] = {}
    for name, hazard, _ in rng.choices(hazards, [row[2] for row in hazards], k=count * _TRIES_PER_MUTANT):
        if len(found) == count:
            break
        with suppress(NoFixSiteError):
            variant = tree.edited(hazard(JavaScriptFixSite(tree, fixed, rng.choice(places), rng)))
            if variant.encode() != tree.source and variant not in found and parses(variant, extension):
                found[variant] = Mutant(variant, name)
    return list(found.values())
