"""Variants of a program, with the hazards taking turns."""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from random import Random

from fixhunt.languages.cpp.hunting import definitions, expressions, statements, types
from fixhunt.languages.cpp.hunting.fix_site import CppFixSite
from fixhunt.languages.cpp.hunting.source import is_heavy
from fixhunt.languages.dialect import Mutant

HEAVY_COST = 5  # how many plain programs one with a large header is worth

HAZARDS: dict[Callable[[CppFixSite], Iterator[str]], str] = {
    types.other_types: "another type",
    types.other_types_throughout: "another type",
    types.mixed_types: "another type",
    types.class_types: "another type",
    types.qualifiers: "another type",
    types.other_spellings: "another type",
    types.other_declarators: "another type",
    types.overloads: "another type",
    types.overloaded_operators: "operator",
    expressions.loose_operands: "precedence",
    expressions.tight_contexts: "precedence",
    expressions.loose_operands_in_tight_contexts: "precedence",
    expressions.parentheses: "parentheses and comments",
    expressions.comments: "parentheses and comments",
    expressions.glued_tokens: "glued tokens",
    expressions.side_effects: "side effects",
    expressions.temporaries: "aliasing",
    expressions.through_pointers: "precedence",
    expressions.edge_values: "edge value",
    expressions.other_operators: "operator",
    expressions.macros: "macro",
    statements.surroundings: "scope",
    statements.other_shapes: "scope",
    statements.directives: "macro",
    statements.extra_statements: "extra statement",
    statements.changes_from_afar: "aliasing",
    statements.other_variables: "aliasing",
    statements.name_clashes: "name clash",
    definitions.templates: "scope",
    definitions.other_homes: "scope",
    definitions.member_functions: "scope",
    definitions.other_uses: "arguments",
    definitions.overriding: "overridden method",
    definitions.extra_constructors: "overridden method",
    definitions.extra_members: "operator",
}


def mutants(program: str, fixed: str, rng: Random, count: int) -> list[Mutant]:
    fix_site = CppFixSite(program, fixed)
    piles = [
        [Mutant(variant, hazard) for variant in dict.fromkeys(mutate(fix_site)) if variant != program]
        for mutate, hazard in HAZARDS.items()
    ]
    rng.shuffle(piles)
    for pile in piles:
        rng.shuffle(pile)
    in_turn = {mutant.program: mutant for turn in zip_longest(*piles) for mutant in turn if mutant}
    return list(in_turn.values())[: -(-count // HEAVY_COST) if is_heavy(program) else count]
