"""Variants of a program, each with one hazard near the fix."""

from collections.abc import Callable
from contextlib import suppress
from random import Random

from fixhunt.languages.dialect import Mutant
from fixhunt.languages.javascript.hunting.fix_site import JavaScriptFixSite, NoFixSiteError, sites
from fixhunt.languages.javascript.hunting.hazards import calls, effects, layout, operators, scopes, values
from fixhunt.languages.javascript.hunting.tree import parse, parses
from fixhunt.languages.nodes import TextEdit

_TRIES_PER_MUTANT = 4

# The weight grows with how many different programs a hazard can make, and how often they pay off.
HAZARDS: list[tuple[str, Callable[[JavaScriptFixSite], list[TextEdit]], int]] = [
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


def mutants(program: str, fixed: str, rng: Random, count: int) -> list[Mutant]:
    tree = parse(program)
    if not tree:
        return []
    places = sites(tree, fixed)
    found: dict[str, Mutant] = {}
    for name, hazard, _ in rng.choices(HAZARDS, [row[2] for row in HAZARDS], k=count * _TRIES_PER_MUTANT):
        if len(found) == count:
            break
        with suppress(NoFixSiteError):
            variant = tree.edited(hazard(JavaScriptFixSite(tree, fixed, rng.choice(places), rng)))
            if variant != program and variant not in found and parses(variant):
                found[variant] = Mutant(variant, name)
    return list(found.values())
